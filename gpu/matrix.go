package gpu

import (
	"github.com/spargo-la/spargo/gpu/internal/engine"
	"github.com/spargo-la/spargo/internal/expr"
	"github.com/spargo-la/spargo/internal/store"
)

type leaf = expr.Leaf

// Matrix is an immutable matrix of any kind and type in device memory. It is a
// spargo.Matrix, with the methods Dims and Type.
type Matrix struct {
	leaf
	holding *engine.Holding
}

// NNZ returns the number of stored entries, stored zeros included.
func (m *Matrix) NNZ() int {
	s := expr.Held(&m.leaf)
	if s.Kind == store.Fill {
		return s.Rows
	}
	return s.Len
}

// String gives the matrix's shape, type, kind and number of entries.
func (m *Matrix) String() string { return expr.Held(&m.leaf).String() + " on a GPU" }

// Close lets go of the matrix's memory. Results and operators made from it stay valid.
func (m *Matrix) Close() error {
	if m == nil {
		return nil
	}
	return m.holding.Close()
}
