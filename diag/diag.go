// Package diag holds square matrices that store only their main diagonal.
package diag

import (
	"github.com/spargo-la/spargo/internal/expr"
	"github.com/spargo-la/spargo/internal/store"
	"github.com/spargo-la/spargo/promote"
)

type leaf = expr.Leaf

// Matrix is an immutable diagonal matrix. It is a spargo.Matrix, with the
// methods Dims, Type and String.
type Matrix[T promote.Element] struct{ leaf }

// New returns the diagonal matrix that borrows values, which must not be
// changed afterwards.
func New[T promote.Element](values []T) *Matrix[T] {
	n := len(values)
	return expr.Wrap[Matrix[T]](&store.Matrix{Kind: store.Diag, Type: promote.Of[T](), Rows: n, Cols: n, Len: n, Val: store.Host(values)})
}

// At returns the value at (i, j). It panics if (i, j) is out of range.
func (m *Matrix[T]) At(i, j int) (v T) {
	if s := expr.HeldAt(&m.leaf, i, j); i == j {
		v = store.View[T](s.Val)[i]
	}
	return v
}

// Raw returns the matrix's own diagonal, which must not be changed.
func (m *Matrix[T]) Raw() []T { return store.View[T](expr.Held(&m.leaf).Val) }
