package cpu

import (
	"math"
	"slices"

	"github.com/spargo-la/spargo/internal/elem"
	"github.com/spargo-la/spargo/internal/par"
	"github.com/spargo-la/spargo/internal/store"
)

func (k kernels[T]) Compress(m *store.Matrix, tol float64) *store.Matrix {
	switch {
	case m.Kind == store.CSR && tol < 0:
		return m
	case m.Kind == store.CSR && isHollow(m.Rows, m.Len):
		filled, rows := squeeze(m)
		return spreadRows(k.Compress(filled, tol), rows, m.Rows)
	case m.Kind == store.Diag && (tol < 0 || tol == 0 && !slices.Contains(store.View[T](m.Val), 0)):
		c := m.Clone()
		c.Kind = store.CSR
		c.CheckSize(Device{}.Limit())
		c.Ptr, c.Idx = store.Host(countUp[int](m.Len+1)), store.Host(countUp[int32](m.Len))
		return c
	}
	var s scratch
	defer s.release()
	c, marks, start := newCSR(m.Rows, m.Cols, m.Type), borrow[uint8](&s, m.Len), rowStarts(m)
	ptr, val := store.View[int](c.Ptr), store.View[T](m.Val)
	par.For(m.Len, 1, func(lo, hi int) { markExceeding(marks[lo:hi], val[lo:hi], tol) })
	par.Weighted(m.Rows, start.work, func(lo, hi int) {
		for i := lo; i < hi; i++ {
			count := 0
			for _, mark := range marks[start.at(i):start.at(i+1)] {
				count += int(mark)
			}
			ptr[i+1] = count
		}
	})
	sumCounts(c)
	par.Weighted(m.Rows, start.work, func(lo, hi int) { copyMarked(compressedOf[T](c), m, rawOf(marks), lo, hi) })
	return c
}

// copyMarked writes every entry of rows lo to hi, and moves on only from those
// that are marked.
func copyMarked[T any](c *compressed[T], m *store.Matrix, marks raw[uint8], lo, hi int) {
	from, start := compressedOf[T](m), rowStarts(m)
	idx, val, toIdx, toVal := from.idx, from.val, c.idx, c.val
	if m.Kind == store.CSR {
		for e, out, end := start.at(lo), *c.ptr.at(lo), *c.ptr.at(hi); out < end; e++ {
			*toIdx.at(out), *toVal.at(out) = *idx.at(e), *val.at(e)
			out += int(*marks.at(e))
		}
		return
	}
	for i := lo; i < hi; i++ {
		e, j := start.at(i), i*oneIf(m.Kind == store.Diag)
		for out, end := c.row(i); out < end; e, j = e+1, j+1 {
			*toIdx.at(out), *toVal.at(out) = int32(j), *val.at(e)
			out += int(*marks.at(e))
		}
	}
}

// markExceeding sets a mark to 0 where |v| ≤ tol, and to 1 elsewhere, as for NaN.
func markExceeding[T elem.Number](marks []uint8, val []T, tol float64) {
	switch any((*T)(nil)).(type) {
	case *float32:
		markReals(marks, store.View[float32](store.Host(val)), tol)
	case *float64:
		markReals(marks, store.View[float64](store.Host(val)), tol)
	case *complex64:
		markPairs(marks, store.View[[2]float32](store.Host(val)), tol)
	default:
		markPairs(marks, store.View[[2]float64](store.Host(val)), tol)
	}
}

func markReals[R float](marks []uint8, val []R, tol float64) {
	for e, v := range val[:len(marks)] {
		marks[e] = uint8(oneIf(!(math.Abs(float64(v)) <= tol)))
	}
}

// markPairs compares squares, unless their rounding or range could change the answer.
func markPairs[R float](marks []uint8, val [][2]R, tol float64) {
	limit := tol * tol
	doubt := limit*0x1p-40 + 0x1p-900
	for e := range val[:len(marks)] {
		re, im := float64(val[e][0]), float64(val[e][1])
		switch excess := re*re + im*im - limit; {
		case tol <= 0:
			marks[e] = uint8(oneIf(re != 0) | oneIf(im != 0) | oneIf(tol < 0))
		case math.Abs(excess) > doubt:
			marks[e] = uint8(oneIf(excess > 0))
		default:
			marks[e] = uint8(oneIf(!(math.Hypot(re, im) <= tol)))
		}
	}
}

func (mover[T]) Expand(m *store.Matrix) *store.Matrix { return expand(m) }

func expand(m *store.Matrix) *store.Matrix {
	c := m.Clone()
	c.Kind, c.Ptr = store.COO, store.Array{}
	c.CheckSize(Device{}.Limit())
	if isHollow(m.Rows, m.Len) {
		filled, rows := squeeze(m)
		c.Row = renamed(expand(filled).Row, rows)
		return c
	}
	ptr, rows := store.View[int](m.Ptr), store.Unwritten[int32](m.Len)
	par.Rows(ptr, func(lo, hi int) {
		for i := lo; i < hi; i++ {
			for e := ptr[i]; e < ptr[i+1]; e++ {
				rows[e] = int32(i)
			}
		}
	})
	c.Row = store.Host(rows)
	return c
}

// countUp returns the numbers below n.
func countUp[N int | int32](n int) []N {
	numbers := store.Unwritten[N](n)
	par.For(n/4+1, 1, func(lo, hi int) {
		for i, part := 4*lo, rawOf(numbers); i < min(4*hi, n); i++ {
			*part.at(i) = N(i)
		}
	})
	return numbers
}
