package cpu

import (
	"github.com/spargo-la/spargo/internal/elem"
	"github.com/spargo-la/spargo/internal/par"
	"github.com/spargo-la/spargo/internal/step"
	"github.com/spargo-la/spargo/internal/store"
)

func (kernels[T]) Set(y *store.Matrix, c complex128) {
	operands{y: y, alpha: c}.run(y.Len, y.Len, (*operands).set)
}

func (o *operands) set(piece, pieces int) bool {
	kernelsOf(o.y.Type).setArray(valuesOf(o.y).slice(par.Share(o.y.Len, pieces, piece)).Array, o.alpha)
	return true
}

func (kernels[T]) setArray(y store.Array, c complex128) { setAll(store.View[T](y), elem.Narrow[T](c)) }

func setAll[T any](s []T, v T) {
	for ; len(s) >= 4; s = s[4:] {
		s[0], s[1], s[2], s[3] = v, v, v, v
	}
	for i := range s {
		s[i] = v
	}
}

func (kernels[T]) Axpby(y *store.Matrix, alpha complex128, x *store.Matrix, beta complex128) {
	operands{y: y, x: x, alpha: alpha, beta: beta}.run(y.Len, y.Len, (*operands).axpby)
}

func (o *operands) axpby(piece, pieces int) bool {
	lo, hi := par.Share(o.y.Len, pieces, piece)
	kernelsOf(o.y.Type).axpbyArrays(valuesOf(o.y).slice(lo, hi).Array, o.alpha, valuesOf(o.x).slice(lo, hi).Array, o.beta)
	return true
}

func (kernels[T]) axpbyArrays(y store.Array, alpha complex128, x store.Array, beta complex128) {
	axpby(store.View[T](y), alpha, store.View[T](x), beta)
}

// axpby sets y = alpha·x + beta·y. Real scalars multiply the parts of complex
// values separately, which is faster and keeps an infinity from becoming NaN.
func axpby[T elem.Number](y []T, alpha complex128, x []T, beta complex128) {
	if imag(alpha) == 0 && imag(beta) == 0 {
		switch any((*T)(nil)).(type) {
		case *complex64:
			axpby(store.View[float32](store.Host(y)), alpha, store.View[float32](store.Host(x)), beta)
			return
		case *complex128:
			axpby(store.View[float64](store.Host(y)), alpha, store.View[float64](store.Host(x)), beta)
			return
		}
	}
	a, b := elem.Narrow[T](alpha), elem.Narrow[T](beta)
	y = y[:len(x)]
	if beta == 0 {
		for i, v := range x {
			y[i] = a * v
		}
		return
	}
	for i, v := range x {
		y[i] = a*v + b*y[i]
	}
}

func (kernels[T]) Zip(op step.Op, a, b *store.Matrix) *store.Matrix {
	c := Device{}.NewValues(a, a.Type)
	par.For(c.Len, 1, func(lo, hi int) {
		zip(op, store.View[T](c.Val)[lo:hi], store.View[T](a.Val)[lo:hi], store.View[T](b.Val)[lo:hi])
	})
	return c
}

func zip[T elem.Number](op step.Op, out, x, y []T) {
	x, y = x[:len(out)], y[:len(out)]
	if op == step.Plus {
		for i := range out {
			out[i] = x[i] + y[i]
		}
		return
	}
	for i := range out {
		out[i] = times(x[i], y[i])
	}
}

// rowStarts returns the position in Val of each row of a CSR, Dense or Diag matrix.
func rowStarts(m *store.Matrix) starts {
	if m.Kind == store.Diag {
		return starts{length: 1}
	}
	return starts{ptr: store.View[int](m.Ptr), length: m.Cols}
}

type starts struct {
	ptr    []int
	length int // of every row, where there is no ptr
}

func (s starts) at(row int) int {
	if s.ptr != nil {
		return s.ptr[row]
	}
	return row * s.length
}

// work counts the rows and entries before a row.
func (s starts) work(row int) int { return s.at(row) + row }

func (kernels[T]) ScaleRows(d, m *store.Matrix) *store.Matrix {
	c := Device{}.NewValues(m, m.Type)
	out, val, scales, start := store.View[T](c.Val), store.View[T](m.Val), store.View[T](d.Val), rowStarts(m)
	par.Weighted(m.Rows, start.work, func(lo, hi int) {
		for i := lo; i < hi; i++ {
			for e, end, s := start.at(i), start.at(i+1), scales[i]; e < end; e++ {
				out[e] = times(s, val[e])
			}
		}
	})
	return c
}

func (k kernels[T]) ScaleCols(m, d *store.Matrix) *store.Matrix {
	c := Device{}.NewValues(m, m.Type)
	out, scales := store.View[T](c.Val), store.View[T](d.Val)
	_, idx, val := k.arrays(m)
	if m.Kind == store.CSR {
		par.For(m.Len, 1, func(lo, hi int) {
			for e := lo; e < hi; e++ {
				out[e] = times(val[e], scales[idx[e]])
			}
		})
		return c
	}
	par.For(m.Rows, m.Cols, func(lo, hi int) {
		for row := lo * m.Cols; row < hi*m.Cols; row += m.Cols {
			for j, s := range scales {
				out[row+j] = val[row+j] * s
			}
		}
	})
	return c
}

func (k kernels[T]) Scatter(y, m *store.Matrix, add bool) {
	ptr, idx, val := k.arrays(m)
	cells := store.View[T](y.Val)
	par.Rows(ptr, func(lo, hi int) {
		for i := lo; i < hi; i++ {
			row := cells[i*m.Cols:]
			for e := ptr[i]; e < ptr[i+1]; e++ {
				if add {
					row[idx[e]] += val[e]
				} else {
					row[idx[e]] = val[e]
				}
			}
		}
	})
}
