package gpu

import (
	"github.com/spargo-la/spargo"
	"github.com/spargo-la/spargo/gpu/internal/engine"
	"github.com/spargo-la/spargo/internal/expr"
	"github.com/spargo-la/spargo/internal/plan"
	"github.com/spargo-la/spargo/promote"
)

// Triangular is a lower or upper triangular matrix made ready for many solves
// with vectors of type T on a device, by the vendor's routine.
type Triangular[T promote.Element] struct {
	plan     *plan.Triangle
	analyses *engine.Analyses
}

// PrepareTriangular computes, checks and analyses m on dev. The result keeps
// what it needs, so m's operands may be closed. A triangle with 2³¹ entries or
// more is spargo.ErrTooLarge. It is otherwise like spargo.PrepareTriangular.
func PrepareTriangular[T promote.Element](dev *Device, m spargo.Matrix) (t *Triangular[T], err error) {
	err = dev.do(func(c *engine.Call) {
		p := plan.PrepareTriangle(c, expr.Of(m), promote.Of[T]())
		t = &Triangular[T]{p, c.Analyse(p.Matrix, p.Lower, p.Width(1))}
	})
	return t, err
}

// Dims returns the matrix's shape.
func (t *Triangular[T]) Dims() (rows, cols int) { return t.plan.Matrix.Rows, t.plan.Matrix.Cols }

// Solve sets x = t⁻¹·b. x may be b.
func (t *Triangular[T]) Solve(x, b *Vector[T]) error { return t.SolveBlock(x, b, 1) }

// SolveBlock is Solve for row-major blocks with k columns. The first call with
// a new k analyses the matrix for it, and that analysis is kept until Close.
func (t *Triangular[T]) SolveBlock(x, b *Vector[T], k int) error {
	return t.held().Do(func(c *engine.Call) { t.plan.Solve(c, x.in(c), b.in(c), k, t.analyses.Substitution(c)) })
}

// Close lets go of the matrix and its analyses.
func (t *Triangular[T]) Close() error { return t.held().Close() }

func (t *Triangular[T]) held() *engine.Holding {
	if t == nil || t.analyses == nil {
		return nil
	}
	return t.analyses.Holding
}
