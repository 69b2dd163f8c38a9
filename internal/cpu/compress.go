package cpu

import (
	"math/cmplx"
	"slices"

	"github.com/spargo-la/spargo/internal/elem"
	"github.com/spargo-la/spargo/internal/par"
	"github.com/spargo-la/spargo/internal/store"
)

func (k kernels[T]) Compress(m *store.Matrix, tol float64) *store.Matrix {
	switch {
	case m.Kind == store.CSR && tol < 0:
		return m
	case m.Kind == store.Diag && (tol < 0 || tol == 0 && !slices.Contains(store.View[T](m.Val), 0)):
		c := m.Clone()
		c.Kind = store.CSR
		c.CheckSize(Device{}.Limit())
		c.Ptr, c.Idx = store.Host(countUp[int](m.Len+1)), store.Host(countUp[int32](m.Len))
		return c
	}
	_, idx, val := k.arrays(m)
	start := rowStarts(m)
	c := newCSR(m.Rows, m.Cols, m.Type)
	ptr := store.View[int](c.Ptr)
	par.Weighted(m.Rows, start.work, func(lo, hi int) {
		for i := lo; i < hi; i++ {
			count := 0
			for _, v := range val[start.at(i):start.at(i+1)] {
				if exceeds(v, tol) {
					count++
				}
			}
			ptr[i+1] = count
		}
	})
	sumCounts(c)
	_, outIdx, outVal := k.arrays(c)
	par.Weighted(m.Rows, start.work, func(lo, hi int) {
		out := ptr[lo]
		for i := lo; i < hi; i++ {
			first := start.at(i)
			for j, v := range val[first:start.at(i+1)] {
				if !exceeds(v, tol) {
					continue
				}
				switch m.Kind {
				case store.CSR:
					j = int(idx[first+j])
				case store.Diag:
					j = i
				}
				outIdx[out], outVal[out] = int32(j), v
				out++
			}
		}
	})
	return c
}

// exceeds reports whether |v| ≤ tol is false, as it is for NaN.
func exceeds[T elem.Number](v T, tol float64) bool {
	if tol > 0 {
		return exceedsPositive(v, tol)
	}
	return v != 0 || tol < 0
}

func exceedsPositive[T elem.Number](v T, tol float64) bool {
	return !(cmplx.Abs(elem.Widen(v)) <= tol)
}

func (mover[T]) Expand(m *store.Matrix) *store.Matrix {
	c := m.Clone()
	c.Kind, c.Ptr = store.COO, store.Array{}
	c.CheckSize(Device{}.Limit())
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
