package spargo

import (
	"github.com/spargo-la/spargo/internal/cpu"
	"github.com/spargo-la/spargo/internal/expr"
	"github.com/spargo-la/spargo/internal/fault"
	"github.com/spargo-la/spargo/internal/plan"
	"github.com/spargo-la/spargo/promote"
)

// Triangular is a lower or upper triangular matrix made ready for many solves
// with vectors of type T on the CPU. It is safe for many goroutines.
type Triangular[T promote.Element] struct{ plan *plan.Triangle }

// PrepareTriangular computes m, finds which triangle it is, and checks it once
// for many solves. Stored zeros in the other triangle are ignored.
//
// An m that is not square is ErrShape, and a T that would narrow its type is
// ErrType. Nonzeros on both sides of the diagonal are ErrData: choose a side
// with Tril or Triu. A zero or absent pivot is ErrSingular, which names the
// first such row.
func PrepareTriangular[T promote.Element](m Matrix) (_ *Triangular[T], err error) {
	defer fault.Catch(&err)
	return &Triangular[T]{plan.PrepareTriangle(cpu.Device{}, expr.Of(m), promote.Of[T]())}, nil
}

// Dims returns the matrix's shape.
func (t *Triangular[T]) Dims() (rows, cols int) { return t.plan.Matrix.Rows, t.plan.Matrix.Cols }

// Solve sets x = t⁻¹·b. x may be b itself; any other overlap is ErrAlias.
func (t *Triangular[T]) Solve(x, b []T) error { return t.SolveBlock(x, b, 1) }

// SolveBlock is Solve for row-major blocks with k columns.
func (t *Triangular[T]) SolveBlock(x, b []T, k int) (err error) {
	defer fault.Catch(&err)
	if t == nil || t.plan == nil {
		return fault.New(ErrData, "a Triangular is nil or was not made by PrepareTriangular")
	}
	t.plan.Solve(cpu.Device{}, vector(x), vector(b), k, cpu.Substitute)
	return nil
}
