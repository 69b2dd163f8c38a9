package cpu

import (
	"sync/atomic"

	"github.com/spargo-la/spargo/internal/elem"
	"github.com/spargo-la/spargo/internal/par"
	"github.com/spargo-la/spargo/internal/store"
)

// AreWithin stops at the first difference. It looks for one in a sample before it
// pays for a transposition.
func (k kernels[T]) AreWithin(a, b *store.Matrix, bound float64) bool {
	if a.Kind == store.CSC {
		a, b = a.T(), b.T()
	}
	if b.Kind == store.CSC {
		if !k.seemWithin(a, b.T(), bound) {
			return false
		}
		b = k.Transpose(b.T())
	}
	if !a.SharesPattern(b) && isHollow(a.Rows, a.Len+b.Len) {
		rows := filledRows(store.View[int](a.Ptr), store.View[int](b.Ptr))
		a, b = keepRows(a, rows), keepRows(b, rows)
	}
	var differ atomic.Bool
	x, y := compressedOf[T](a), compressedOf[T](b)
	compare := func(p, pEnd, q, qEnd int) {
		if !differ.Load() && !runsAreWithin(x, y, p, pEnd, q, qEnd, bound) {
			differ.Store(true)
		}
	}
	if a.SharesPattern(b) { // so rows need not be told apart
		par.For(a.Len, 1, func(lo, hi int) { compare(lo, hi, lo, hi) })
		return !differ.Load()
	}
	aPtr, bPtr := store.View[int](a.Ptr), store.View[int](b.Ptr)
	par.Weighted(a.Rows, mergeWork(a, b), func(lo, hi int) {
		for i := lo; i < hi; i++ {
			compare(aPtr[i], aPtr[i+1], bPtr[i], bPtr[i+1])
		}
	})
	return !differ.Load()
}

// seemWithin compares some entries of a with the cells of the transpose of a CSR matrix t.
func (k kernels[T]) seemWithin(a, t *store.Matrix, bound float64) bool {
	const samples = 16
	ptr, idx, val := k.arrays(a)
	for s := range min(samples, a.Len) {
		e, _ := par.Share(a.Len, samples, s)
		var cell [1]T
		readDiagonal(cell[:], compressedOf[T](t), int(idx[e]), rowOf(ptr, e))
		if !isWithin(val[e]-cell[0], bound) {
			return false
		}
	}
	return true
}

// runsAreWithin merges a's entries from p to pEnd with b's from q to qEnd.
func runsAreWithin[T elem.Number](a, b *compressed[T], p, pEnd, q, qEnd int, bound float64) bool {
	aIdx, aVal, bIdx, bVal := a.idx, a.val, b.idx, b.val
	for {
		for p < pEnd && q < qEnd && *aIdx.at(p) == *bIdx.at(q) && *aVal.at(p)-*bVal.at(q) == 0 {
			p, q = p+1, q+1
		}
		var difference T
		switch {
		case p < pEnd && q < qEnd && *aIdx.at(p) == *bIdx.at(q):
			difference, p, q = *aVal.at(p)-*bVal.at(q), p+1, q+1
		case p < pEnd && (q == qEnd || *aIdx.at(p) < *bIdx.at(q)):
			difference, p = *aVal.at(p), p+1
		case q < qEnd:
			difference, q = *bVal.at(q), q+1
		default:
			return true
		}
		if !isWithin(difference, bound) {
			return false
		}
	}
}

func isWithin[T elem.Number](v T, bound float64) bool {
	z := elem.Widen(v)
	return magnitude(real(z), imag(z)) <= bound
}
