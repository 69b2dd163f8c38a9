package gpu

import (
	"github.com/spargo-la/spargo"
	"github.com/spargo-la/spargo/gpu/internal/engine"
	"github.com/spargo-la/spargo/internal/elem"
	"github.com/spargo-la/spargo/internal/expr"
	"github.com/spargo-la/spargo/internal/plan"
	"github.com/spargo-la/spargo/promote"
)

// MulVec sets y = m·x on y's device, with no set-up. Operands of m that are on
// the host are uploaded at every call. It is otherwise like spargo.MulVec.
func MulVec[T promote.Element](y *Vector[T], m spargo.Matrix, x *Vector[T]) error {
	return MulBlock(y, m, x, 1)
}

// MulBlock is MulVec for k vectors at once. x and y are row-major blocks with k columns.
func MulBlock[T promote.Element](y *Vector[T], m spargo.Matrix, x *Vector[T], k int) error {
	return y.held().Do(func(c *engine.Call) { plan.MulBlock(c, y.in(c), expr.Of(m), x.in(c), k) })
}

// Operator is a matrix made ready for many products with vectors of type T on a
// device. It serves one goroutine at a time.
type Operator[T promote.Element] struct {
	holding *engine.Holding
	plan    *plan.Operator
}

// Prepare sets m up for many products on dev. The operator keeps what it needs,
// so m's operands may be closed. It is otherwise like spargo.Prepare.
func Prepare[T promote.Element](dev *Device, m spargo.Matrix, strategy ...spargo.Strategy) (op *Operator[T], err error) {
	err = dev.do(func(c *engine.Call) {
		p := plan.Prepare(c, expr.Of(m), promote.Of[T](), strategy...)
		op = &Operator[T]{c.Hold("operator", p.Held()...), p}
	})
	return op, err
}

// Dims returns the operator's shape.
func (op *Operator[T]) Dims() (rows, cols int) { return op.plan.Rows, op.plan.Cols }

// MulVec sets y = op·x.
func (op *Operator[T]) MulVec(y, x *Vector[T]) error { return op.apply(y, 1, x, 0, 1) }

// MulVecAdd sets y = alpha·op·x + beta·y. If beta is 0, y is not read.
func (op *Operator[T]) MulVecAdd(y *Vector[T], alpha T, x *Vector[T], beta T) error {
	return op.MulBlockAdd(y, alpha, x, beta, 1)
}

// MulBlock sets y = op·x for row-major blocks with k columns.
func (op *Operator[T]) MulBlock(y, x *Vector[T], k int) error { return op.apply(y, 1, x, 0, k) }

// MulBlockAdd is MulVecAdd for row-major blocks with k columns.
func (op *Operator[T]) MulBlockAdd(y *Vector[T], alpha T, x *Vector[T], beta T, k int) error {
	return op.apply(y, elem.Widen(alpha), x, elem.Widen(beta), k)
}

func (op *Operator[T]) apply(y *Vector[T], alpha complex128, x *Vector[T], beta complex128, k int) error {
	return op.held().Do(func(c *engine.Call) { op.plan.Apply(c, y.in(c), alpha, x.in(c), beta, k) })
}

// Update is like spargo.Operator.Update. New scalars alone compile and upload nothing.
func (op *Operator[T]) Update(m spargo.Matrix) error {
	return op.held().Do(func(c *engine.Call) {
		op.plan.Update(c, expr.Of(m))
		c.Rehold(op.holding, op.plan.Held()...)
	})
}

// Explain says, for people to read, which layouts and kernels the operator uses.
func (op *Operator[T]) Explain() (text string) {
	if err := op.held().Do(func(c *engine.Call) { text = op.plan.Explain(c) }); err != nil {
		return err.Error()
	}
	return text
}

// Close lets go of the operator's memory.
func (op *Operator[T]) Close() error { return op.held().Close() }

func (op *Operator[T]) held() *engine.Holding {
	if op == nil {
		return nil
	}
	return op.holding
}
