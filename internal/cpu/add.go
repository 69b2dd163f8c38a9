package cpu

import (
	"bytes"

	"github.com/spargo-la/spargo/internal/par"
	"github.com/spargo-la/spargo/internal/step"
	"github.com/spargo-la/spargo/internal/store"
)

func (k kernels[T]) Add(a, b *store.Matrix) *store.Matrix {
	aPtr, aIdx, aVal := k.arrays(a)
	bPtr, bIdx, bVal := k.arrays(b)
	if (Device{}).SamePattern(a, b) {
		return k.Zip(step.Plus, a, b)
	}
	work := func(i int) int { return aPtr[i] + bPtr[i] + i }
	c := newCSR(a.Rows, a.Cols, a.Type)
	ptr := store.View[int](c.Ptr)
	par.Weighted(a.Rows, work, func(lo, hi int) {
		for i := lo; i < hi; i++ {
			x, y := aIdx[aPtr[i]:aPtr[i+1]], bIdx[bPtr[i]:bPtr[i+1]]
			ptr[i+1] = len(x) + len(y) - countCommon(x, y)
		}
	})
	sumCounts(c)
	_, idx, val := k.arrays(c)
	par.Weighted(a.Rows, work, func(lo, hi int) {
		p, q, out := aPtr[lo], bPtr[lo], ptr[lo]
		for i := lo; i < hi; i++ {
			pEnd, qEnd := aPtr[i+1], bPtr[i+1]
			for ; p < pEnd && q < qEnd; out++ {
				switch x, y := aIdx[p], bIdx[q]; {
				case x < y:
					idx[out], val[out] = x, aVal[p]
					p++
				case x > y:
					idx[out], val[out] = y, bVal[q]
					q++
				default:
					idx[out], val[out] = x, aVal[p]+bVal[q]
					p, q = p+1, q+1
				}
			}
			for ; p < pEnd; p, out = p+1, out+1 {
				idx[out], val[out] = aIdx[p], aVal[p]
			}
			for ; q < qEnd; q, out = q+1, out+1 {
				idx[out], val[out] = bIdx[q], bVal[q]
			}
		}
	})
	return c
}

// SamePattern compares the indices of two CSR or two COO matrices of one shape.
func (Device) SamePattern(a, b *store.Matrix) bool {
	equal := func(x, y store.Array) bool { return x == y || bytes.Equal(store.View[byte](x), store.View[byte](y)) }
	return a.Len == b.Len && equal(a.Ptr, b.Ptr) && equal(a.Row, b.Row) && equal(a.Idx, b.Idx)
}

func (k kernels[T]) Hadamard(a, b *store.Matrix) *store.Matrix {
	if b.Kind == store.Dense {
		return k.timesDense(a, b)
	}
	if (Device{}).SamePattern(a, b) {
		return k.Zip(step.Times, a, b)
	}
	aPtr, aIdx, aVal := k.arrays(a)
	bPtr, bIdx, bVal := k.arrays(b)
	work := func(i int) int { return aPtr[i] + bPtr[i] + i }
	c := newCSR(a.Rows, a.Cols, a.Type)
	ptr := store.View[int](c.Ptr)
	par.Weighted(a.Rows, work, func(lo, hi int) {
		for i := lo; i < hi; i++ {
			ptr[i+1] = countCommon(aIdx[aPtr[i]:aPtr[i+1]], bIdx[bPtr[i]:bPtr[i+1]])
		}
	})
	sumCounts(c)
	_, idx, val := k.arrays(c)
	par.Weighted(a.Rows, work, func(lo, hi int) {
		for i := lo; i < hi; i++ {
			for p, q, out := aPtr[i], bPtr[i], ptr[i]; out < ptr[i+1]; {
				x, y := aIdx[p], bIdx[q]
				if x == y {
					idx[out], val[out] = x, aVal[p]*bVal[q]
					out++
				}
				p, q = p+oneIf(x <= y), q+oneIf(x >= y)
			}
		}
	})
	return c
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

// oneIf compiles to no branch, which a merge would mispredict half the time.
func oneIf(condition bool) int {
	if condition {
		return 1
	}
	return 0
}

// countCommon returns how many columns two sorted rows share.
func countCommon(x, y []int32) (common int) {
	for p, q := 0, 0; p < len(x) && q < len(y); {
		a, b := x[p], y[q]
		common, p, q = common+oneIf(a == b), p+oneIf(a <= b), q+oneIf(a >= b)
	}
	return common
}
