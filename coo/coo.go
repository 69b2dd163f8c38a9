// Package coo holds sparse matrices as lists of (row, column, value) triplets.
//
// Triplets keep their order and their duplicates. Duplicates are summed, in
// that order, when the matrix is converted to another kind.
package coo

import (
	"cmp"

	"github.com/spargo-la/spargo/internal/cpu"
	"github.com/spargo-la/spargo/internal/elem"
	"github.com/spargo-la/spargo/internal/expr"
	"github.com/spargo-la/spargo/internal/fault"
	"github.com/spargo-la/spargo/internal/store"
	"github.com/spargo-la/spargo/promote"
)

type leaf = expr.Leaf

// Matrix is an immutable list of triplets. It is a spargo.Matrix, with the
// methods Dims, Type and String.
type Matrix[T promote.Element] struct{ leaf }

// New returns the matrix with the triplets (i[e], j[e], v[e]). It borrows the
// slices, which must not be changed afterwards. Unequal lengths or an index out
// of range are spargo.ErrData.
func New[T promote.Element](rows, cols int, i, j []int32, v []T) (*Matrix[T], error) {
	if len(i) != len(v) || len(j) != len(v) {
		return nil, fault.New(fault.ErrData, "%d rows, %d columns and %d values do not make triplets", len(i), len(j), len(v))
	}
	if err := cmp.Or(store.CheckDims(rows, cols), cpu.CheckIndices("row", i, rows), cpu.CheckIndices("column", j, cols)); err != nil {
		return nil, err
	}
	return wrap(rows, cols, i, j, v), nil
}

func wrap[T promote.Element](rows, cols int, i, j []int32, v []T) *Matrix[T] {
	return expr.Wrap[Matrix[T]](&store.Matrix{Kind: store.COO, Type: promote.Of[T](), Rows: rows, Cols: cols, Len: len(v),
		Row: store.Host(i), Idx: store.Host(j), Val: store.Host(v)})
}

// At returns the sum of the triplets at (i, j). It reads all triplets: convert
// to CSR for many look-ups. It panics if (i, j) is out of range.
func (m *Matrix[T]) At(i, j int) T {
	computed := elem.Computed(expr.HeldAt(&m.leaf, i, j).Type)
	rows, cols, v := m.Raw()
	var sum complex128
	for e := range v {
		if int(rows[e]) == i && int(cols[e]) == j {
			sum = elem.Round(sum+elem.Widen(v[e]), computed)
		}
	}
	return elem.Narrow[T](sum)
}

// NNZ returns the number of triplets, duplicates and zeros included.
func (m *Matrix[T]) NNZ() int { return expr.Held(&m.leaf).Len }

// Raw returns the matrix's own arrays, which must not be changed.
func (m *Matrix[T]) Raw() (i, j []int32, v []T) {
	s := expr.Held(&m.leaf)
	return store.View[int32](s.Row), store.View[int32](s.Idx), store.View[T](s.Val)
}

// WithValues returns a matrix that shares m's positions and borrows v, which
// has a value for each triplet. Another length is spargo.ErrData.
func (m *Matrix[T]) WithValues(v []T) (*Matrix[T], error) {
	s, err := cpu.WithValues(expr.Held(&m.leaf), v)
	if err != nil {
		return nil, err
	}
	return expr.Wrap[Matrix[T]](s), nil
}
