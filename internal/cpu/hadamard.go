package cpu

import (
	"github.com/spargo-la/spargo/internal/elem"
	"github.com/spargo-la/spargo/internal/par"
	"github.com/spargo-la/spargo/internal/step"
	"github.com/spargo-la/spargo/internal/store"
)

func (k kernels[T]) Hadamard(a, b *store.Matrix) *store.Matrix {
	if b.Kind == store.Dense {
		return k.timesDense(a, b)
	}
	if (Device{}).SamePattern(a, b) {
		return k.Zip(step.Times, a, b)
	}
	c := newMerged[T](a, b, isRegular(a) && isRegular(b), false)
	x, y, z := compressedOf[T](a), compressedOf[T](b), compressedOf[T](c)
	par.Weighted(a.Rows, mergeWork(a, b), func(lo, hi int) { multiplyCommon(z, x, y, lo, hi) })
	return c
}

// multiplyCommon writes at every step, and moves on only where the columns agree.
func multiplyCommon[T elem.Number](c, a, b *compressed[T], lo, hi int) {
	aIdx, aVal, bIdx, bVal, idx, val := a.idx, a.val, b.idx, b.val, c.idx, c.val
	for i := lo; i < hi; i++ {
		p, q := *a.ptr.at(i), *b.ptr.at(i)
		for out, end := c.row(i); out < end; {
			x, y := *aIdx.at(p), *bIdx.at(q)
			*idx.at(out), *val.at(out) = x, *aVal.at(p)**bVal.at(q)
			out, p, q = out+oneIf(x == y), p+oneIf(x <= y), q+oneIf(x >= y)
		}
	}
}

func (k kernels[T]) timesDense(a, b *store.Matrix) *store.Matrix {
	c := Device{}.NewValues(a, a.Type)
	ptr, idx, val := k.arrays(a)
	out, cells := store.View[T](c.Val), store.View[T](b.Val)
	par.Rows(ptr, func(lo, hi int) {
		for i := lo; i < hi; i++ {
			for e := ptr[i]; e < ptr[i+1]; e++ {
				out[e] = val[e] * cells[i*a.Cols+int(idx[e])]
			}
		}
	})
	return c
}
