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
	x, y := compressedOf[T](a), compressedOf[T](b)
	return merge(a, b, isRegular(a) && isRegular(b), false, func(idx []int32, val []T, lengths []int, lo, hi int) {
		multiplyCommon(idx, rawOf(val), lengths, x, y, lo, hi)
	})
}

// multiplyCommon writes at every step, and moves on only where the columns agree.
func multiplyCommon[T elem.Number](idx []int32, val raw[T], lengths []int, a, b *compressed[T], lo, hi int) {
	aIdx, aVal, bIdx, bVal, out := a.idx, a.val, b.idx, b.val, 0
	for i := lo; i < hi; i++ {
		p, pEnd := a.row(i)
		q, qEnd := b.row(i)
		first := out
		for p < pEnd && q < qEnd && out < len(idx) {
			x, y := *aIdx.at(p), *bIdx.at(q)
			idx[out], *val.at(out) = x, *aVal.at(p)**bVal.at(q)
			out, p, q = out+oneIf(x == y), p+oneIf(x <= y), q+oneIf(x >= y)
		}
		if lengths != nil {
			lengths[i] = out - first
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
