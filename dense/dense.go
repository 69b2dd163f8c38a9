// Package dense holds matrices that store every cell, row by row.
package dense

import (
	"fmt"
	"slices"

	"github.com/spargo-la/spargo/internal/expr"
	"github.com/spargo-la/spargo/internal/fault"
	"github.com/spargo-la/spargo/internal/store"
	"github.com/spargo-la/spargo/promote"
)

type leaf = expr.Leaf

// Matrix is an immutable row-major matrix. It is a spargo.Matrix, with the
// methods Dims, Type and String.
type Matrix[T promote.Element] struct{ leaf }

// New returns the matrix that borrows rowMajor, which must not be changed
// afterwards. A length other than rows·cols is spargo.ErrData.
func New[T promote.Element](rows, cols int, rowMajor []T) (*Matrix[T], error) {
	if err := store.CheckDims(rows, cols); err != nil {
		return nil, err
	}
	if len(rowMajor) != rows*cols {
		return nil, fault.New(fault.ErrData, "a dense %d×%d matrix needs %d values, not %d", rows, cols, rows*cols, len(rowMajor))
	}
	return expr.Wrap[Matrix[T]](store.Block(rows, cols, rowMajor)), nil
}

// Of returns a copy of a literal. It panics if the rows differ in length.
func Of[T promote.Element](rows [][]T) *Matrix[T] {
	cols := 0
	for i, row := range rows {
		if cols = len(rows[0]); len(row) != cols {
			panic(fmt.Sprintf("spargo: dense.Of: row %d has %d values, but row 0 has %d", i, len(row), cols))
		}
	}
	return expr.Wrap[Matrix[T]](store.Block(len(rows), cols, slices.Concat(rows...)))
}

// At returns the value at (i, j). It panics if (i, j) is out of range.
func (m *Matrix[T]) At(i, j int) T { return m.Raw()[i*expr.HeldAt(&m.leaf, i, j).Cols+j] }

// Raw returns the matrix's own row-major values, which must not be changed.
func (m *Matrix[T]) Raw() []T { return store.View[T](expr.Held(&m.leaf).Val) }
