package cpu

import (
	"bytes"
	"sync/atomic"

	"github.com/spargo-la/spargo/internal/par"
	"github.com/spargo-la/spargo/internal/store"
)

// SamePattern compares the indices of two CSR or two COO matrices of one shape.
func (Device) SamePattern(a, b *store.Matrix) bool {
	return a.Len == b.Len && sameBytes(a.Ptr, b.Ptr) && sameBytes(a.Row, b.Row) && sameBytes(a.Idx, b.Idx)
}

func sameBytes(a, b store.Array) bool {
	const line, glance = 64, 1 << 12
	x, y := store.View[byte](a), store.View[byte](b)
	n := min(len(x), glance)
	switch {
	case a == b:
		return true
	case len(x) != len(y) || !bytes.Equal(x[:n], y[:n]):
		return false
	}
	var differ atomic.Bool
	par.For((len(x)+line-1)/line, 2, func(lo, hi int) {
		if lo, hi = lo*line, min(hi*line, len(x)); !differ.Load() && !bytes.Equal(x[lo:hi], y[lo:hi]) {
			differ.Store(true)
		}
	})
	return !differ.Load()
}

// mergeWork counts the rows and entries of two CSR matrices before a row.
func mergeWork(a, b *store.Matrix) func(row int) int {
	aPtr, bPtr := store.View[int](a.Ptr), store.View[int](b.Ptr)
	return func(i int) int { return aPtr[i] + bPtr[i] + i }
}

// merge returns the matrix whose rows write forms, on the union of two patterns
// or on their intersection.
func merge[T any](a, b *store.Matrix, regular, union bool, write rowWriter[T]) *store.Matrix {
	c, work := newCSR(a.Rows, a.Cols, a.Type), mergeWork(a, b)
	if isSmall(work(a.Rows)) {
		writeUncounted(c, work, write)
		return c
	}
	x, y, lengths := compressedOf[T](a), compressedOf[T](b), store.View[int](c.Ptr)[1:]
	par.Weighted(a.Rows, work, func(lo, hi int) {
		if regular {
			countRegular(rawOf(lengths), x, y, lo, hi, union)
		} else {
			countIrregular(rawOf(lengths), x, y, lo, hi, union)
		}
	})
	writeCounted(c, work, write)
	return c
}

func countRegular[T any](lengths raw[int], a, b *compressed[T], lo, hi int, union bool) {
	aIdx, bIdx := a.idx, b.idx
	for i := lo; i < hi; i++ {
		p, pEnd := a.row(i)
		q, qEnd := b.row(i)
		both, common := pEnd-p+qEnd-q, 0
		for p < pEnd && q < qEnd {
			switch x, y := *aIdx.at(p), *bIdx.at(q); {
			case x < y:
				p++
			case x > y:
				q++
			default:
				p, q, common = p+1, q+1, common+1
			}
		}
		if union {
			common = both - common
		}
		*lengths.at(i) = common
	}
}

// countIrregular is countRegular with no branch on the columns. Each step then
// waits for the last, so it works from both ends of a row at once.
func countIrregular[T any](lengths raw[int], a, b *compressed[T], lo, hi int, union bool) {
	aIdx, bIdx := a.idx, b.idx
	for i := lo; i < hi; i++ {
		p, pEnd := a.row(i)
		q, qEnd := b.row(i)
		both, common := pEnd-p+qEnd-q, 0
		for p < pEnd && q < qEnd {
			x, y := *aIdx.at(p), *bIdx.at(q)
			common, p, q = common+oneIf(x == y), p+oneIf(x <= y), q+oneIf(x >= y)
			if p == pEnd || q == qEnd {
				break
			}
			x, y = *aIdx.at(pEnd - 1), *bIdx.at(qEnd - 1)
			common, pEnd, qEnd = common+oneIf(x == y), pEnd-oneIf(x >= y), qEnd-oneIf(x <= y)
		}
		if union {
			common = both - common
		}
		*lengths.at(i) = common
	}
}
