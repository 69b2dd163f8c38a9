// Package csc holds sparse matrices compressed by column.
package csc

import (
	"github.com/spargo-la/spargo/internal/cpu"
	"github.com/spargo-la/spargo/internal/expr"
	"github.com/spargo-la/spargo/internal/store"
	"github.com/spargo-la/spargo/promote"
)

type leaf = expr.Leaf

// Matrix is an immutable sparse matrix whose columns have sorted, unique rows.
// It is a spargo.Matrix, with the methods Dims, Type and String.
type Matrix[T promote.Element] struct{ leaf }

// New returns the matrix whose column j has the rows idx[ptr[j]:ptr[j+1]] and
// the values v[ptr[j]:ptr[j+1]].
//
// If every column is sorted and free of duplicates, the matrix borrows the
// slices, which must not be changed afterwards. Otherwise it holds a sorted copy
// with duplicates summed. Inconsistent arrays are spargo.ErrData.
func New[T promote.Element](rows, cols int, ptr []int, idx []int32, v []T) (*Matrix[T], error) {
	return wrap[T](cpu.NewCompressed(store.CSC, rows, cols, ptr, idx, v))
}

func wrap[T promote.Element](m *store.Matrix, err error) (*Matrix[T], error) {
	if err != nil {
		return nil, err
	}
	return expr.Wrap[Matrix[T]](m), nil
}

// At returns the value at (i, j), which is zero if absent. It panics if (i, j)
// is out of range.
func (m *Matrix[T]) At(i, j int) T { return cpu.At[T](expr.HeldAt(&m.leaf, i, j), j, i) }

// NNZ returns the number of stored entries, stored zeros included.
func (m *Matrix[T]) NNZ() int { return expr.Held(&m.leaf).Len }

// Raw returns the matrix's own arrays, which must not be changed.
func (m *Matrix[T]) Raw() (ptr []int, idx []int32, v []T) {
	s := expr.Held(&m.leaf)
	return store.View[int](s.Ptr), store.View[int32](s.Idx), store.View[T](s.Val)
}

// WithValues returns a matrix that shares m's pattern and borrows v, which has
// a value for each entry in the order of Raw. Another length is spargo.ErrData.
func (m *Matrix[T]) WithValues(v []T) (*Matrix[T], error) {
	return wrap[T](cpu.WithValues(expr.Held(&m.leaf), v))
}
