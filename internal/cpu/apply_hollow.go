package cpu

import (
	"github.com/spargo-la/spargo/internal/par"
	"github.com/spargo-la/spargo/internal/simd"
	"github.com/spargo-la/spargo/internal/store"
)

// applyFilledRows is Apply for a hollow CSR matrix.
func (k kernels[T]) applyFilledRows(y *store.Matrix, alpha complex128, a, x *store.Matrix, beta complex128) {
	k.scaleResult(y, beta)
	if a.Len == 0 {
		return
	}
	filled, rows := squeeze(a)
	sums := pickRows[T](y, rows)
	k.Apply(sums, alpha, filled, x, 1)
	par.For(len(rows), y.Cols, func(lo, hi int) {
		for r := lo; r < hi; r++ {
			copy(blockRow[T](y, int(rows[r])), blockRow[T](sums, r))
		}
	})
}

// applyFilledSlices is Apply for a hollow Sliced matrix.
func (k kernels[T]) applyFilledSlices(y *store.Matrix, alpha complex128, a, x *store.Matrix, beta complex128) {
	k.scaleResult(y, beta)
	slices := (a.Rows + simd.SliceRows - 1) / simd.SliceRows
	operands{y: y, a: a, x: x, alpha: alpha, beta: 1}.run(slices+a.Len*y.Cols, slices, (*operands).addFilledSlices)
}

func (o *operands) addFilledSlices(piece, pieces int) bool {
	first, end := par.Share((o.a.Rows+simd.SliceRows-1)/simd.SliceRows, pieces, piece)
	for top := first * simd.SliceRows; top < end*simd.SliceRows; top += simd.SliceRows {
		if simd.HasSlots(o.a, top) {
			o.applyRange(top, min(top+simd.SliceRows, o.a.Rows))
		}
	}
	return true
}

// scaleResult sets y to beta·y, and does not read it if beta is 0.
func (k kernels[T]) scaleResult(y *store.Matrix, beta complex128) {
	switch {
	case beta == 0:
		k.Set(y, 0)
	case beta != 1:
		k.Axpby(y, beta, y, 0)
	}
}

// applyFilledColumns is Apply for a CSC matrix whose transpose is hollow.
func (k kernels[T]) applyFilledColumns(y *store.Matrix, alpha complex128, a, x *store.Matrix, beta complex128) {
	filled, cols := squeeze(a.T())
	k.applyColumns(y, alpha, filled.T(), pickRows[T](x, cols), beta)
}

// pickRows returns a copy of some rows of a block.
func pickRows[T any](m *store.Matrix, rows []int32) *store.Matrix {
	c := m.Clone()
	c.Rows, c.Len = len(rows), len(rows)*m.Cols
	c.Val = store.Host(store.Unwritten[T](c.Len))
	par.For(len(rows), m.Cols, func(lo, hi int) {
		for r := lo; r < hi; r++ {
			copy(blockRow[T](c, r), blockRow[T](m, int(rows[r])))
		}
	})
	return c
}

func blockRow[T any](m *store.Matrix, i int) []T { return store.View[T](m.Val)[i*m.Cols:][:m.Cols] }
