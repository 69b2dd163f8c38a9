package cpu

import (
	"sort"

	"github.com/spargo-la/spargo/internal/elem"
	"github.com/spargo-la/spargo/internal/par"
	"github.com/spargo-la/spargo/internal/store"
)

// Mul is Gustavson's product: one pass counts each row, and a second sums it in
// an accumulator as wide as b. A row with the columns of the one before, in
// place or moved by one, is neither counted nor sorted.
func (k kernels[T]) Mul(a, b *store.Matrix) *store.Matrix {
	if isWide(b) {
		return k.mulWide(a, b)
	}
	c := newCSR(a.Rows, b.Cols, a.Type)
	var s scratch
	defer s.release()
	p := newProduct[T](&s, c, a, b)
	ptr := store.View[int](c.Ptr)
	if p.work[c.Rows] > 16*CacheEntries {
		p.count(c)
		sumCounts(c)
		_, idx, val := k.arrays(c)
		par.WithState(c.Rows, p.workBefore, func() func(lo, hi int) {
			sums, set := rawOf(store.Make[T](b.Cols)), newColumnSet(b.Cols)
			return func(lo, hi int) { p.form(idx[ptr[lo]:], val[ptr[lo]:], nil, sums, set, lo, hi) }
		})
		return c
	}
	// A small product has room for every term, and is copied instead of counted.
	idx, val := borrow[int32](&s, p.work[c.Rows]), borrow[T](&s, p.work[c.Rows])
	workers := par.Workers(2 * p.work[c.Rows])
	rows := func(w int) (lo, hi int) {
		lo, hi = par.Share(len(idx), workers, w)
		return sort.SearchInts(p.work, lo), sort.SearchInts(p.work, hi)
	}
	par.Each(workers, func(w int) {
		var s scratch
		defer s.release()
		lo, hi := rows(w)
		p.form(idx[p.work[lo]:], val[p.work[lo]:], ptr[1:], rawOf(borrowZeros[T](&s, b.Cols)), newColumnSet(b.Cols), lo, hi)
	})
	sumCounts(c)
	_, outIdx, outVal := k.arrays(c)
	par.Each(workers, func(w int) {
		lo, hi := rows(w)
		copy(outIdx[ptr[lo]:ptr[hi]], idx[p.work[lo]:])
		copy(outVal[ptr[lo]:ptr[hi]], val[p.work[lo]:])
	})
	return c
}

// form writes rows lo to hi, and their lengths unless that is nil.
func (p *product[T]) form(idx []int32, val []T, lengths []int, sums raw[T], set *columnSet, lo, hi int) {
	for i, out, n := lo, 0, 0; i < hi; i, out = i+1, out+n {
		sumRow(sums, p.a, p.b, i)
		if shift := p.shifts[i]; shift != unlike && i > lo {
			takeSums(idx[out:], rawOf(val[out:]), sums, idx[out-n:out], int32(shift))
		} else {
			p.reach(set, i)
			n = drainSums(rawOf(idx[out:]), rawOf(val[out:]), sums, set)
		}
		if lengths != nil {
			lengths[i] = n
		}
	}
}

func (k kernels[T]) MulValues(pattern, a, b *store.Matrix) *store.Matrix {
	c := Device{}.NewValues(pattern, a.Type)
	if isWide(b) {
		c.Val = k.mulWide(a, b).Val
		return c
	}
	x, y, aPtr := compressedOf[T](a), compressedOf[T](b), store.View[int](a.Ptr)
	ptr, idx, val := k.arrays(c)
	par.WithState(c.Rows, func(i int) int { return ptr[i] + aPtr[i] + i }, func() func(lo, hi int) {
		sums := rawOf(store.Make[T](b.Cols))
		return func(lo, hi int) {
			for i := lo; i < hi; i++ {
				sumRow(sums, x, y, i)
				out := rawOf(val[ptr[i]:])
				for e, j := range idx[ptr[i]:ptr[i+1]] {
					sum := sums.at(int(j))
					*out.at(e), *sum = *sum, 0
				}
			}
		}
	})
	return c
}

// sumRow adds row i of a·b to sums.
//
//go:noinline
func sumRow[T elem.Number](sums raw[T], a, b *compressed[T], i int) {
	aIdx, aVal, ptr, idx, val := a.idx, a.val, b.ptr, b.idx, b.val
	for p, pEnd := a.row(i); p < pEnd; p++ {
		r, scale := int(*aIdx.at(p)), *aVal.at(p)
		for q, end := *ptr.at(r), *ptr.at(r + 1); q < end; q++ {
			*sums.at(int(*idx.at(q))) += T(scale * *val.at(q))
		}
	}
}

// takeSums writes a row whose columns are those of like plus shift, and clears its sums.
//
//go:noinline
func takeSums[T elem.Number](cols []int32, val, sums raw[T], like []int32, shift int32) {
	cols = cols[:len(like)]
	for e, j := range like {
		sum := sums.at(int(j + shift))
		cols[e], *val.at(e), *sum = j+shift, *sum, 0
	}
}
