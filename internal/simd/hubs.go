package simd

import (
	"slices"

	"github.com/spargo-la/spargo/internal/store"
)

// mostHubs is the most columns that get slots of their own. More are a wide band.
const mostHubs = 64

// hubs is the few rows and columns of a CSR matrix that are far fuller than the
// rest, as a constraint's are. Each of their entries would take a diagonal.
type hubs struct {
	longest int // of the other rows
	columns []int32
	table   [16 * mostHubs]uint8 // 1 + a position in columns, by its hash
}

// find returns a column's position among the hubs, or −1.
func (h *hubs) find(j int32) int {
	for cell := hash(j); ; cell++ {
		if at := int(h.table[cell%uint32(len(h.table))]) - 1; at < 0 || h.columns[at] == j {
			return at
		}
	}
}

func (h *hubs) add(j int32) {
	cell := hash(j)
	for h.table[cell%uint32(len(h.table))] != 0 {
		cell++
	}
	h.columns = append(h.columns, j)
	h.table[cell%uint32(len(h.table))] = uint8(len(h.columns))
}

// findHubs takes those columns for hubs that a tenth of a sample of rows have.
func findHubs(m *store.Matrix) *hubs {
	const samples, leastHits, leastRows = 64, 6, 2048
	h := &hubs{longest: 64 + 8*m.Len/max(1, m.Rows)}
	if m.Rows < leastRows {
		return h
	}
	ptr, idx, stride := store.View[int](m.Ptr), store.View[int32](m.Idx), m.Rows/samples
	var seen []int32
	for s := range samples {
		i := s*stride + int(hash(int32(s))>>1)%stride // uneven, since patterns have periods
		if needIntact(0 <= ptr[i] && ptr[i] <= ptr[i+1] && ptr[i+1] <= m.Len); ptr[i+1]-ptr[i] <= h.longest {
			seen = append(seen, idx[ptr[i]:ptr[i+1]]...)
		}
	}
	slices.Sort(seen)
	for e := leastHits - 1; e < len(seen); e++ {
		if j := seen[e]; j == seen[e+1-leastHits] && h.find(j) < 0 {
			if len(h.columns) == mostHubs {
				return &hubs{longest: h.longest}
			}
			h.add(j)
		}
	}
	return h
}

// withoutLongRows returns m with its long rows emptied, and those rows.
func (h *hubs) withoutLongRows(m *store.Matrix) (rest *store.Matrix, long []int32) {
	ptr, left := store.View[int](m.Ptr), m.Len
	for i, end := range ptr[1:] {
		if n := end - ptr[i]; n > h.longest {
			long, left = append(long, int32(i)), left-n
		}
	}
	if long == nil {
		return m, nil
	}
	needIntact(ptr[0] == 0 && ptr[m.Rows] == m.Len && slices.IsSorted(ptr))
	without := func(a store.Array) store.Array {
		from, size, first := store.View[byte](a), len(store.View[byte](a))/m.Len, 0
		to := store.Unwritten[byte](left * size)[:0]
		for _, i := range long {
			to, first = append(to, from[first:ptr[i]*size]...), ptr[i+1]*size
		}
		return store.Host(append(to, from[first:]...))
	}
	starts := store.Unwritten[int](len(ptr))
	starts[0] = 0
	for i, end := range ptr[1:] {
		if starts[i+1] = starts[i]; end-ptr[i] <= h.longest {
			starts[i+1] += end - ptr[i]
		}
	}
	rest = m.Clone()
	rest.Len, rest.Ptr, rest.Idx, rest.Val = left, store.Host(starts), without(m.Idx), without(m.Val)
	return rest, long
}
