package cpu

import (
	"github.com/spargo-la/spargo/internal/elem"
	"github.com/spargo-la/spargo/internal/store"
)

// Assemble sorts the triplets a bucket at a time, so that only one pass over
// them leaves the cache.
func (k kernels[T]) Assemble(m *store.Matrix) *store.Matrix {
	c := newCSR(m.Rows, m.Cols, m.Type)
	var s scratch
	defer s.release()
	b, ptr := newBuckets[T](&s, m), store.View[int](c.Ptr)
	starts := b.sort(m.Rows, sumDuplicates)
	addEntries(c, starts[len(starts)-1])
	_, idx, val := k.arrays(c)
	b.each(func(lo, hi int) {
		for g := lo; g < hi; g++ {
			bucket, r0, r1 := b.at(g, m.Rows)
			unpack(ptr[r0+1:r1+1], rawOf(idx), rawOf(val), bucket[:starts[g+1]-starts[g]], r0, starts[g])
		}
	})
	return c
}

// sumDuplicates copies sorted triplets, perhaps onto themselves, with equal
// neighbours merged. It returns how many remain.
func sumDuplicates[T elem.Number](to, sorted []triplet[T]) int {
	if len(sorted) == 0 {
		return 0
	}
	n, out, last := 0, rawOf(to), sorted[0]
	for _, t := range sorted[1:] {
		if t.isAt(last) {
			last.val += t.val
			continue
		}
		*out.at(n), last = last, t
		n++
	}
	*out.at(n) = last
	return n + 1
}

// unpack writes sorted triplets as entries from out on, and the ends of their
// rows from r0 on.
func unpack[V any](ends []int, idx raw[int32], val raw[V], sorted []triplet[V], r0, out int) {
	clear(ends)
	end, rowEnds := out, rawOf(ends)
	for _, t := range sorted {
		*idx.at(out), *val.at(out) = t.col, t.val
		out++
		*rowEnds.at(int(t.row) - r0) = out
	}
	for i, e := range ends { // an empty row ends with the one before
		end = max(end, e)
		ends[i] = end
	}
}
