package cpu

import (
	"github.com/spargo-la/spargo/internal/par"
	"github.com/spargo-la/spargo/internal/step"
	"github.com/spargo-la/spargo/internal/store"
)

func (k kernels[T]) Add(a, b *store.Matrix) *store.Matrix {
	switch {
	case Device{}.SamePattern(a, b):
		return k.Zip(step.Plus, a, b)
	case isHollow(a.Rows, a.Len+b.Len):
		return onFilledRows(a, b, k.Add)
	case isFew(b, a):
		return k.addFew(a, b)
	case isFew(a, b):
		return k.addFew(b, a)
	}
	return merge[T](a, b, step.Plus)
}

// isFew reports whether searching a for each of b's entries beats merging.
func isFew(b, a *store.Matrix) bool { return b.Len <= max(a.Len/8, min(a.Rows, a.Len/2)) }

// addFew copies a in long runs, between the entries that only b has. If there
// are none, the sum shares a's pattern.
func (k kernels[T]) addFew(a, b *store.Matrix) *store.Matrix {
	x, y, work := compressedOf[T](a), compressedOf[T](b), mergeWork(a, b)
	var s scratch
	defer s.release()
	c, places := newCSR(a.Rows, a.Cols, a.Type), borrow[int](&s, b.Len)
	ptr := store.View[int](c.Ptr)
	par.Weighted(a.Rows, work, func(lo, hi int) { locate(rawOf(ptr[1:]), rawOf(places), x, y, lo, hi) })
	total := accumulate(ptr)
	if total == a.Len {
		c = Device{}.NewValues(a, a.Type)
	} else {
		addEntries(c, total)
	}
	aPtr, aIdx, aVal := k.arrays(a)
	bPtr, bIdx, bVal := k.arrays(b)
	_, idx, val := k.arrays(c)
	par.Weighted(a.Rows, work, func(lo, hi int) {
		const rowsAtOnce = 128 // so that the copies are in the cache when they are added to
		for ; lo < hi; lo += rowsAtOnce {
			end := min(lo+rowsAtOnce, hi)
			first, p, shift := bPtr[lo], aPtr[lo], ptr[lo]-aPtr[lo]
			block := places[first:bPtr[end]]
			for q, place := range block {
				if place >= 0 {
					block[q] += shift
					continue
				}
				place = ^place
				copy(idx[p+shift:], aIdx[p:place])
				copy(val[p+shift:], aVal[p:place])
				idx[place+shift], val[place+shift] = bIdx[first+q], bVal[first+q]
				p, shift = place, shift+1
			}
			if total > a.Len {
				copy(idx[p+shift:], aIdx[p:aPtr[end]])
			}
			copy(val[p+shift:], aVal[p:aPtr[end]])
			for q, place := range block {
				if place >= 0 {
					val[place] += bVal[first+q]
				}
			}
		}
	})
	return c
}

// locate finds the position in a of each entry of b, or the complement of where
// it would go, and the lengths of the rows of the sum.
func locate[T any](lengths, places raw[int], a, b *compressed[T], lo, hi int) {
	var f finder
	for i := lo; i < hi; i++ {
		first, end := a.row(i)
		n := end - first
		for q, qEnd := b.row(i); q < qEnd; q++ {
			j := int(*b.idx.at(q))
			place := f.find(a.idx, first, end, j)
			if !isAt(a.idx, place, end, j) {
				place, n = ^place, n+1
			}
			*places.at(q) = place
		}
		*lengths.at(i) = n
	}
}
