package cpu

import (
	"github.com/spargo-la/spargo/internal/elem"
	"github.com/spargo-la/spargo/internal/par"
	"github.com/spargo-la/spargo/internal/step"
	"github.com/spargo-la/spargo/internal/store"
	"github.com/spargo-la/spargo/promote"
)

// ApplyKronSum sees x and y as matrices with a row for each column and row of the
// left factors. A left entry then adds a multiple of a row of x, after the right
// factor has acted on it, to a row of y.
func (kernels[T]) ApplyKronSum(y *store.Matrix, alpha complex128, s step.KronSum, x *store.Matrix, beta complex128) {
	inner := kernelsOf(promote.Result(y.Type.Real(), s.Left.Type))
	out, k, leftRows := store.View[T](y.Val), y.Cols, s.Left.Rows/s.Terms
	rowsAtOnce := max(1, strip/k/step.SliceRows) * step.SliceRows
	strips := (s.RightRows + rowsAtOnce - 1) / rowsAtOnce
	work := min(rowsAtOnce, s.RightRows) * k * (s.Left.Len/leftRows + s.Right.Len/s.RightRows + 1)
	par.For(leftRows*strips, work, func(first, end int) {
		buffer := make([]T, 2*min(rowsAtOnce, s.RightRows)*k)
		for task := first; task < end; task++ {
			i, lo := task/strips, task%strips*rowsAtOnce
			hi := min(lo+rowsAtOnce, s.RightRows)
			sums, scratch := buffer[:(hi-lo)*k], buffer[len(buffer)/2:][:(hi-lo)*k]
			inner.sumKronRows(store.Host(sums), store.Host(scratch), s, x.Val, i, lo, hi)
			axpby(out[(i*s.RightRows+lo)*k:][:len(sums)], alpha, sums, beta)
		}
	})
}

// sumKronRows sets sums to rows lo to hi of block i of s·x.
func (kern kernels[T]) sumKronRows(sumArray, scratch store.Array, s step.KronSum, xArray store.Array, i, lo, hi int) {
	sums, x := store.View[T](sumArray), store.View[T](xArray)
	ptr, idx, val := kern.arrays(s.Left)
	k, leftRows := len(sums)/(hi-lo), s.Left.Rows/s.Terms
	clear(sums)
	for t := range s.Terms {
		for p := ptr[t*leftRows+i]; p < ptr[t*leftRows+i+1]; p++ {
			row := x[int(idx[p])*s.Right.Cols*k:]
			if t == s.LeftOnly {
				row = row[lo*k:]
			} else {
				kern.sumRows(scratch, s.Right, store.Host(row), t*s.RightStride+lo, t*s.RightStride+hi)
				row = store.View[T](scratch)
			}
			for c, v := range row[:len(sums)] {
				sums[c] += val[p] * v
			}
		}
	}
}

func (kernels[T]) SetEach(y *store.Matrix, values []complex128) {
	for i, v := range values {
		store.View[T](y.Val)[i] = elem.Narrow[T](v)
	}
}

// Slice returns m.
func (Device) Slice(m *store.Matrix, _ bool) *store.Matrix { return m }

// Reslice returns m.
func (Device) Reslice(_, m *store.Matrix) *store.Matrix { return m }
