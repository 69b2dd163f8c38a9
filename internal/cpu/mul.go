package cpu

import (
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
	p := newProduct[T](c, a, b)
	defer p.release()
	if isSmall(p.work[c.Rows]) {
		writeUncounted(c, p.workBefore, p.write)
	} else {
		p.count(c)
		writeCounted(c, p.workBefore, p.write)
	}
	return c
}

func (p *product[T]) write(idx []int32, val []T, lengths []int, lo, hi int) {
	w := p.take()
	defer p.put(w)
	for i, out, n := lo, 0, 0; i < hi; i, out = i+1, out+n {
		if p.misses {
			p.touch(i, hi, &w.sums)
		}
		switch shift := p.shifts[i]; {
		case p.multiplications(i) == 0:
			n = 0
		case shift != unlike && i > lo:
			sumRow(w.sums, p.a, p.b, i)
			takeSums(idx[out:], rawOf(val[out:]), w.sums, idx[out-n:out], int32(shift))
		default:
			sumRow(w.sums, p.a, p.b, i)
			p.reach(w.set, i)
			n = drainSums(rawOf(idx[out:]), rawOf(val[out:]), w.sums, w.set)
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
