package cpu

import (
	"github.com/spargo-la/spargo/internal/par"
	"github.com/spargo-la/spargo/internal/step"
	"github.com/spargo-la/spargo/internal/store"
)

func (k kernels[T]) Hadamard(a, b *store.Matrix) *store.Matrix {
	switch {
	case b.Kind == store.Dense:
		return k.timesDense(a, b)
	case Device{}.SamePattern(a, b):
		return k.Zip(step.Times, a, b)
	case isHollow(a.Rows, a.Len+b.Len):
		return onFilledRows(a, b, k.Hadamard)
	}
	return merge[T](a, b, step.Times)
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
