package cpu

import (
	"slices"

	"github.com/spargo-la/spargo/internal/par"
	"github.com/spargo-la/spargo/internal/step"
	"github.com/spargo-la/spargo/internal/store"
)

func (k kernels[T]) Add(a, b *store.Matrix) *store.Matrix {
	aPtr, aIdx, aVal := k.arrays(a)
	bPtr, bIdx, bVal := k.arrays(b)
	if slices.Equal(aPtr, bPtr) && slices.Equal(aIdx, bIdx) {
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

// countCommon returns how many columns two sorted rows share.
func countCommon(x, y []int32) (common int) {
	for p, q := 0, 0; p < len(x) && q < len(y); {
		a, b := x[p], y[q]
		if a == b {
			common++
		}
		if a <= b {
			p++
		}
		if a >= b {
			q++
		}
	}
	return common
}
