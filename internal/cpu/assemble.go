package cpu

import (
	"github.com/spargo-la/spargo/internal/elem"
	"github.com/spargo-la/spargo/internal/store"
)

func (k kernels[T]) Assemble(m *store.Matrix) *store.Matrix { return k.sortTriplets(m, sumDuplicates) }

// sortTriplets turns COO into CSR a bucket at a time, so that only one pass over
// the triplets leaves the cache. keep is as in buckets.sort.
func (k mover[T]) sortTriplets(m *store.Matrix, keep func(to, sorted []triplet[T]) int) *store.Matrix {
	var s scratch
	defer s.release()
	b := newBuckets[T](&s, m)
	starts := b.sort(m.Rows, keep)
	c := newCSR(m.Rows, m.Cols, m.Type)
	addEntries(c, starts[len(starts)-1])
	ptr, idx, val := k.arrays(c)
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
	if isHollow(8*len(ends), len(sorted)) {
		done := 0
		for _, t := range sorted {
			setAll(ends[done:int(t.row)-r0], out)
			*idx.at(out), *val.at(out) = t.col, t.val
			done, out = int(t.row)-r0, out+1
		}
		setAll(ends[done:], out)
		return
	}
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
