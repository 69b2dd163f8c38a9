package simd

import (
	"slices"
	"sort"

	"github.com/spargo-la/spargo/internal/store"
)

// isHopeless samples the entries of a CSR matrix. It reports whether one lies in a
// slice with too many diagonals, or most in slices with well over their share of the slots.
func isHopeless(m *store.Matrix, h *hubs, mostSlots int) bool {
	const mostSamples, leastEntries = 16, 1 << 13
	if m.Len < leastEntries {
		return false
	}
	ptr, idx := store.View[int](m.Ptr), store.View[int32](m.Idx)
	samples, crowded := min(mostSamples, m.Rows/SliceRows+1), 0
	for s := range samples {
		entry := (2*s + 1) * m.Len / (2 * samples)
		top := sort.Search(m.Rows-1, func(i int) bool { return ptr[i+1] > entry }) / SliceRows * SliceRows
		rows := ptr[top:min(top+SliceRows+1, len(ptr))]
		needIntact(rows[0] >= 0 && rows[len(rows)-1] <= m.Len && slices.IsSorted(rows))
		n, entries := h.fewestSlots(rows, idx)
		if n > mostDiagonals {
			return true
		}
		if share := float64(entries) / float64(m.Len); float64(n) > 1.5*share*float64(mostSlots) {
			crowded++
		}
	}
	return 4*crowded > 3*samples
}

// fewestSlots counts the hashes of a slice's slots until they are too many, and their entries.
func (h *hubs) fewestSlots(ptr []int, idx []int32) (n, entries int) {
	var seen [1 << 16 / 64]uint64
	for r, end := range ptr[1:] {
		if end-ptr[r] > h.longest {
			continue
		}
		for _, j := range idx[ptr[r]:end] {
			if h.find(j) < 0 {
				j -= int32(r)
			}
			at := hash(j) >> 16
			n, entries = n+int(^seen[at/64]>>(at%64)&1), entries+1
			if seen[at/64] |= 1 << (at % 64); n > mostDiagonals {
				return n, entries
			}
		}
	}
	return n, entries
}
