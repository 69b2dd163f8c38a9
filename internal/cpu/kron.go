package cpu

import (
	"github.com/spargo-la/spargo/internal/par"
	"github.com/spargo-la/spargo/internal/store"
)

func (k kernels[T]) Kron(a, b *store.Matrix) *store.Matrix {
	aPtr, aIdx, aVal := k.arrays(a)
	bPtr, bIdx, bVal := k.arrays(b)
	c := newCSR(a.Rows*b.Rows, a.Cols*b.Cols, a.Type)
	addEntries(c, a.Len*b.Len)
	ptr, idx, val := k.arrays(c)

	// Where a row starts follows from the operands' offsets: nothing is counted.
	start := func(row int) int {
		if row == c.Rows {
			return c.Len
		}
		i, r := row/b.Rows, row%b.Rows
		return aPtr[i]*b.Len + (aPtr[i+1]-aPtr[i])*bPtr[r]
	}
	par.Weighted(c.Rows, func(row int) int { return start(row) + row }, func(lo, hi int) {
		out, i, r := start(lo), lo/b.Rows, lo%b.Rows
		for row := lo; row < hi; row++ {
			aLo, aHi, bLo, bHi := aPtr[i], aPtr[i+1], bPtr[r], bPtr[r+1]
			end := out + (aHi-aLo)*(bHi-bLo)
			if end > out {
				k.kronRow(idx[out:end], val[out:end], aIdx[aLo:aHi], aVal[aLo:aHi], bIdx[bLo:bHi], bVal[bLo:bHi], int32(b.Cols))
			}
			ptr[row+1], out = end, end
			if r++; r == b.Rows {
				i, r = i+1, 0
			}
		}
	})
	return c
}

func (kernels[T]) kronRow(idx []int32, val []T, aIdx []int32, aVal []T, bIdx []int32, bVal []T, bCols int32) {
	aVal, bVal, val = aVal[:len(aIdx)], bVal[:len(bIdx)], val[:len(idx)]
	if len(bIdx) == 1 { // the row of a diagonal
		col, v := bIdx[0], bVal[0]
		for p, j := range aIdx[:len(idx)] {
			idx[p], val[p] = j*bCols+col, aVal[p]*v
		}
		return
	}
	for p, j := range aIdx {
		first, v := j*bCols, aVal[p]
		outIdx, outVal := idx[p*len(bIdx):][:len(bIdx)], val[p*len(bIdx):][:len(bIdx)]
		for q, col := range bIdx {
			outIdx[q], outVal[q] = first+col, v*bVal[q]
		}
	}
}

func (kernels[T]) KronDiag(a, b *store.Matrix) *store.Matrix {
	n := a.Len * b.Len
	c := Device{}.NewValues(store.Header(store.Diag, n, n), a.Type)
	out, aVal, bVal := store.View[T](c.Val), store.View[T](a.Val), store.View[T](b.Val)
	par.For(a.Len, b.Len, func(lo, hi int) {
		for i := lo; i < hi; i++ {
			for j, v := range bVal {
				if out[i*b.Len+j] = aVal[i] * v; aVal[i] == 0 || v == 0 {
					out[i*b.Len+j] = 0
				}
			}
		}
	})
	return c
}
