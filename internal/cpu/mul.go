package cpu

import (
	"github.com/spargo-la/spargo/internal/elem"
	"github.com/spargo-la/spargo/internal/par"
	"github.com/spargo-la/spargo/internal/store"
)

// Mul is Gustavson's product: one pass counts each row, and a second sums it in
// an accumulator that suits its length. A row with the columns of the one before, in
// place or moved by one, is neither counted nor sorted.
func (k kernels[T]) Mul(a, b *store.Matrix) *store.Matrix {
	switch {
	case isHollow(a.Rows, a.Len):
		filled, rows := squeeze(a)
		return spreadRows(k.Mul(filled, b), rows, a.Rows)
	case meetsFewRows(a, b):
		return k.mulFewRows(a, b)
	case isWide(b):
		return k.mulWide(a, b)
	}
	c := newCSR(a.Rows, b.Cols, a.Type)
	p := newProduct[T](c, a, b)
	defer p.release()
	switch {
	case isSmall(p.work[c.Rows]):
		writeUncounted(c, p.workBefore, p.write)
	case isSmall(c.Rows * c.Cols):
		p.writeRoomy(c)
	default:
		p.count(c)
		writeCounted(c, p.workBefore, p.write)
	}
	return c
}

// writeRoomy fills c by way of scratch with room for every cell, which spares long
// operands the pass that counts.
func (p *product[T]) writeRoomy(c *store.Matrix) {
	idx, val := borrow[int32](&p.scratch, c.Rows*c.Cols), borrow[T](&p.scratch, c.Rows*c.Cols)
	ptr, ends := store.View[int](c.Ptr), make([]int, c.Rows) // of each run of rows, by its first
	par.Weighted(c.Rows, p.workBefore, func(lo, hi int) {
		p.write(idx[lo*c.Cols:], val[lo*c.Cols:], ptr[1:], lo, hi)
		ends[lo] = hi
	})
	sumCounts(c)
	for lo := 0; lo < c.Rows; lo = ends[lo] {
		copy(store.View[int32](c.Idx)[ptr[lo]:ptr[ends[lo]]], idx[lo*c.Cols:])
		copy(store.View[T](c.Val)[ptr[lo]:ptr[ends[lo]]], val[lo*c.Cols:])
	}
}

func (p *product[T]) write(idx []int32, val []T, lengths []int, lo, hi int) {
	w := p.take()
	defer p.put(w)
	for i, out, n := lo, 0, 0; i < hi; i, out = i+1, out+n {
		if p.misses {
			p.touch(i, hi, true)
		}
		switch cols, sums := rawOf(idx[out:]), rawOf(val[out:]); p.methodFor(i, lo) {
		case emptyRow:
			n = 0
		case repeatedRow:
			sumRow(w.allSums(), p.a, p.b, i)
			takeSums(idx[out:], sums, w.allSums(), idx[out-n:out], int32(p.shifts[i]))
		case narrowRow:
			n = w.short.drain(cols, sums, w.short.sumNarrow(p.a, p.b, i))
		case cachedRow:
			sumAndAdd(w.allSums(), w.columns(), p.a, p.b, i)
			n = drainSums(cols, sums, w.allSums(), w.set)
		case rankedRow:
			n = w.short.drain(cols, sums, w.short.sumRanked(p.a, p.b, i))
		case crowdedRow:
			sumAndMark(w.allSums(), w.allMarks(), p.a, p.b, i)
			n = drainMarked(cols, sums, w.allSums(), w.marks)
		case sparseRow:
			sumRow(w.allSums(), p.a, p.b, i)
			p.reach(w.columns(), i)
			n = drainSums(cols, sums, w.allSums(), w.set)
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
		q, end := *ptr.at(r), *ptr.at(r + 1)
		for ; q+2 < end; q += 3 { // a row's columns differ, so their sums do too
			s0, s1, s2 := sums.at(int(*idx.at(q))), sums.at(int(*idx.at(q + 1))), sums.at(int(*idx.at(q + 2)))
			*s0, *s1, *s2 = *s0+times(scale, *val.at(q)), *s1+times(scale, *val.at(q + 1)), *s2+times(scale, *val.at(q + 2))
		}
		for ; q < end; q++ {
			*sums.at(int(*idx.at(q))) += times(scale, *val.at(q))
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
