package cpu

import (
	"github.com/spargo-la/spargo/internal/par"
	"github.com/spargo-la/spargo/internal/store"
)

func (k kernels[T]) Transpose(m *store.Matrix) *store.Matrix {
	if m.Kind == store.CSR {
		return k.groupByRow(k.Expand(m).T())
	}
	c := Device{}.NewValues(m, m.Type)
	c.Rows, c.Cols = m.Cols, m.Rows
	in, out := store.View[T](m.Val), store.View[T](c.Val)
	const tile = 16 // reads and writes both stay within a few cache lines
	across := (c.Cols + tile - 1) / tile
	par.For((c.Rows+tile-1)/tile*across, tile*tile, func(lo, hi int) {
		for t := lo; t < hi; t++ {
			i0, j0 := t/across*tile, t%across*tile
			for i := i0; i < min(i0+tile, c.Rows); i++ {
				for j := j0; j < min(j0+tile, c.Cols); j++ {
					out[i*c.Cols+j] = in[j*m.Cols+i]
				}
			}
		}
	})
	return c
}
