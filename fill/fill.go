// Package fill holds the matrices that need no arrays: a constant along the
// diagonal, the identity, and the zero matrix. They may be as large as int.
package fill

import (
	"fmt"

	"github.com/spargo-la/spargo/internal/elem"
	"github.com/spargo-la/spargo/internal/expr"
	"github.com/spargo-la/spargo/internal/store"
	"github.com/spargo-la/spargo/promote"
)

type leaf = expr.Leaf

// Matrix is a constant diagonal or a zero matrix. It is a spargo.Matrix, with
// the methods Dims, Type and String.
type Matrix struct{ leaf }

// Diag returns the n×n matrix of type T with c along its diagonal. It panics if
// n is negative.
func Diag[T promote.Element](n int, c T) *Matrix {
	return wrap(&store.Matrix{Kind: store.Fill, Type: promote.Of[T](), Rows: n, Cols: n, Scalar: elem.Widen(c)})
}

// Identity returns the n×n identity. Its type is neutral, so it widens nothing
// that it is combined with. It panics if n is negative.
func Identity(n int) *Matrix { return wrap(expr.Identity(n).Stored) }

// Zero returns the rows×cols matrix with no entries. Its type is neutral. It
// panics if a size is negative.
func Zero(rows, cols int) *Matrix {
	return wrap(&store.Matrix{Kind: store.Zero, Rows: rows, Cols: cols})
}

func wrap(m *store.Matrix) *Matrix {
	if m.Rows < 0 || m.Cols < 0 {
		panic(fmt.Sprintf("spargo: fill: %d×%d has a negative size", m.Rows, m.Cols))
	}
	return expr.Wrap[Matrix](m)
}

// Value returns the constant on the diagonal, which is 0 for a zero matrix.
func (m *Matrix) Value() complex128 { return expr.Held(&m.leaf).Scalar }

// IsZero reports whether m has no entries. A diagonal of stored zeros has some.
func (m *Matrix) IsZero() bool { return expr.Held(&m.leaf).Kind == store.Zero }

// IsIdentity reports whether m has ones along its diagonal.
func (m *Matrix) IsIdentity() bool { return m.Value() == 1 }
