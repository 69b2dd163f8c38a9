package simd

import (
	"bytes"
	"hash/crc32"
	"math"
	"math/bits"
	"sort"
	"sync/atomic"

	"github.com/spargo-la/spargo/internal/elem"
	"github.com/spargo-la/spargo/internal/fault"
	"github.com/spargo-la/spargo/internal/par"
	"github.com/spargo-la/spargo/internal/store"
)

// Pack returns a CSR matrix as Sliced, or nil if that takes more than the given
// number of slots. The answer depends only on the pattern.
func Pack(m *store.Matrix, mostSlots int) *store.Matrix {
	switch mostSlots = min(mostSlots, math.MaxUint32/SliceRows); elem.Size(m.Type) {
	case 2:
		return pack[uint16](m, mostSlots)
	case 4:
		return pack[uint32](m, mostSlots)
	case 8:
		return pack[uint64](m, mostSlots)
	}
	return pack[[2]uint64](m, mostSlots)
}

// packer packs a run of slices. V is a value's bits, so that == tells −0 from 0
// and finds NaNs equal.
type packer[V comparable] struct {
	ptr  []int
	idx  []int32
	val  []V
	cols int

	heads  []head
	slots  []slot
	values []V
	broken bool // an index is out of range
}

func pack[V comparable](m *store.Matrix, mostSlots int) *store.Matrix {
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
		p := packer[V]{ptr: ptr, idx: store.View[int32](m.Idx), val: store.View[V](m.Val), cols: m.Cols,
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

// run packs the slices from first on, until all parts together have spent too many slots.
func (p *packer[V]) run(first int, spent *atomic.Int64, mostSlots int) {
	const reportEvery = 1 << 10 // slots, since the count is shared between cores
	var seenSlots, seenValues repeats
	unreported, room := 0, mostSlots
	for s := range p.heads {
		slots, values := len(p.slots), len(p.values)
		p.slice((first+s)*SliceRows, room)
		count := len(p.slots) - slots
		if unreported, room = unreported+count, room-count; unreported >= reportEvery {
			unreported, room = 0, mostSlots-int(spent.Add(int64(unreported)))
		}
		if room < 0 || p.broken {
			break
		}
		slots, values = intern(&seenSlots, &p.slots, slots), intern(&seenValues, &p.values, values)
		p.heads[s] = head{uint32(slots), uint32(slots + count), int64(values)}
	}
	spent.Add(int64(unreported))
}

// slice appends the slots and values of the slice that starts at a row, by
// merging its rows. It gives up one slot past room.
func (p *packer[V]) slice(top, room int) {
	const none = math.MaxInt32 // more than any column − row
	var offsets [SliceRows]int32
	var next, ends [SliceRows]int
	idx, val, lowest := p.idx, p.val[:len(p.idx)], int32(none)
	for r := range offsets {
		if offsets[r] = none; top+r+1 < len(p.ptr) {
			next[r], ends[r] = p.ptr[top+r], p.ptr[top+r+1]
		}
		if next[r] < 0 || next[r] > ends[r] || ends[r] > len(idx) {
			p.broken = true
			return
		}
		if next[r] < ends[r] {
			offsets[r] = idx[next[r]] - int32(top+r)
		}
		lowest = min(lowest, offsets[r])
	}
	for first := len(p.values); lowest != none && room >= 0; room-- {
		s := slot{offset: lowest, value: uint32(len(p.values) - first)}
		for _, offset := range &offsets {
			s.rows = s.rows>>1 | bit(offset == s.offset)<<(SliceRows-1)
		}
		var taken [SliceRows]V
		n, differs := 0, false
		for rows := s.rows; rows != 0; rows &= rows - 1 {
			r := bits.TrailingZeros32(rows) % SliceRows
			e, offset := next[r]+1, int32(none)
			taken[n%SliceRows] = val[e-1]
			differs = differs || val[e-1] != taken[0]
			if e < ends[r] {
				offset = idx[e] - int32(top+r)
			}
			next[r], offsets[r], n = e, offset, n+1
		}
		if left := top + int(s.offset); left+bits.TrailingZeros32(s.rows) < 0 || left+bits.Len32(s.rows) > p.cols {
			p.broken = true
			return
		}
		if differs {
			s.owners = s.rows
		} else {
			n = 1
		}
		p.slots, p.values, lowest = append(p.slots, s), append(p.values, taken[:n]...), none
		for _, offset := range &offsets {
			lowest = min(lowest, offset)
		}
	}
}

func bit(b bool) uint32 {
	if b {
		return 1
	}
	return 0
}

// repeats remembers, by their hashes, where some runs of a list start.
type repeats [1 << 10]uint32

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

// intern drops a list's items from start on, if it remembers an equal run before
// them. It returns where they are now. Slices of a regular grid differ little, so
// this leaves such a matrix small enough for the cache.
func intern[T any](seen *repeats, list *[]T, start int) int {
	const longest = 1 << 10 // bytes; longer runs seldom repeat
	run := store.View[byte](store.Host((*list)[start:]))
	if len(run) > longest {
		return start
	}
	known := &seen[crc32.Checksum(run, castagnoli)%uint32(len(seen))]
	if bytes.HasPrefix(store.View[byte](store.Host((*list)[*known:start])), run) {
		*list = (*list)[:start]
		return int(*known)
	}
	*known = uint32(start)
	return start
}
