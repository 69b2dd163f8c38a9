package simd

import (
	"math"
	"sort"
	"sync/atomic"

	"github.com/spargo-la/spargo/internal/elem"
	"github.com/spargo-la/spargo/internal/fault"
	"github.com/spargo-la/spargo/internal/par"
	"github.com/spargo-la/spargo/internal/store"
)

// Pack returns a CSR matrix as Sliced, or nil if that takes more than the given
// number of slots, or very many in one slice, or if a sample shows that it would
// take far more. Long rows give up their share of that number. Values count only where
// rows repeat: those keep a hub's entries on diagonals.
func Pack(m *store.Matrix, mostSlots int) *store.Matrix {
	h := findHubs(m)
	if mostSlots = min(mostSlots, math.MaxUint32/SliceRows); isHopeless(m, h, mostSlots) {
		return nil
	}
	rest, long := h.withoutLongRows(m)
	if long != nil {
		mostSlots = int(float64(mostSlots) * float64(rest.Len) / float64(m.Len))
	}
	s := packers[elem.Size(m.Type)](rest, h, mostSlots)
	if s != nil && long != nil {
		s.Len, s.Row, s.ForBlocks = m.Len, store.Host(long), m
	}
	return s
}

// packers are by the size of a value.
var packers = [...]func(*store.Matrix, *hubs, int) *store.Matrix{2: pack[uint16], 4: pack[uint32], 8: pack[uint64], 16: pack[[2]uint64]}

func pack[V comparable](m *store.Matrix, h *hubs, mostSlots int) *store.Matrix {
	ptr, size := store.View[int](m.Ptr), elem.Size(m.Type)
	heads, values := make([]head, (m.Rows+SliceRows-1)/SliceRows), store.Unwritten[V](m.Len+overhang/size)
	parts := make([]packer[V], min(par.Workers(4*m.Len), len(heads)))
	firsts, spent := make([]int, len(parts)+1), new(atomic.Int64)
	for i := range parts {
		entries, _ := par.Share(m.Len, len(parts), i)
		firsts[i] = sort.Search(len(heads), func(s int) bool { return ptr[s*SliceRows] >= entries })
	}
	firsts[len(parts)] = len(heads)
	start := func(part int) int { return ptr[min(firsts[part]*SliceRows, m.Rows)] }
	needIntact(ptr[0] == 0 && ptr[m.Rows] == m.Len)
	for i := range parts {
		needIntact(0 <= start(i) && start(i) <= start(i+1) && start(i+1) <= m.Len && firsts[i] <= firsts[i+1])
	}
	par.Each(len(parts), func(i int) {
		// A part has at most as many values as entries, so it has room where those are.
		p := packer[V]{ptr: ptr, idx: store.View[int32](m.Idx), val: store.View[V](m.Val), cols: m.Cols, hubs: h,
			heads: heads[firsts[i]:firsts[i+1]], values: values[start(i):start(i):start(i+1)]}
		p.run(firsts[i], spent, mostSlots)
		parts[i] = p
	})
	slotCount, valueCount := 0, 0
	for _, p := range parts {
		needIntact(!p.broken)
		slotCount, valueCount = slotCount+len(p.slots), valueCount+len(p.values)
	}
	if int(spent.Load()) > mostSlots {
		return nil
	}
	slots, compact := make([]slot, 0, slotCount), valueCount < m.Len-m.Len/8
	if compact {
		values = store.Unwritten[V](valueCount + overhang/size)
	}
	position := 0
	for i, p := range parts {
		if compact {
			copy(values[position:], p.values)
		} else {
			position = start(i)
		}
		for s, h := range p.heads {
			p.heads[s] = head{h.first + uint32(len(slots)), h.end + uint32(len(slots)), h.values + int64(position)}
		}
		slots, position = append(slots, p.slots...), position+len(p.values)
	}
	return &store.Matrix{Kind: store.Sliced, Type: m.Type, Rows: m.Rows, Cols: m.Cols, Len: m.Len, Ptr: store.Host(heads), Idx: store.Host(slots), Val: store.Host(values)}
}

func needIntact(intact bool) {
	if !intact {
		fault.Check(ErrChanged)
	}
}

// ErrChanged is the error for an index that was valid when its matrix was made.
var ErrChanged = fault.New(fault.ErrData, "the offsets or indices that a matrix borrows were changed")
