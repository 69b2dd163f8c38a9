package spargo

import (
	"github.com/spargo-la/spargo/internal/cpu"
	"github.com/spargo-la/spargo/internal/elem"
	"github.com/spargo-la/spargo/internal/expr"
	"github.com/spargo-la/spargo/internal/fault"
	"github.com/spargo-la/spargo/internal/plan"
	"github.com/spargo-la/spargo/internal/store"
	"github.com/spargo-la/spargo/promote"
)

// MulVec sets y = m·x on the CPU, with no set-up. Sums and products in m are
// applied term by term and factor by factor. A T that would narrow m's type is
// ErrType, and a y that overlaps x or an operand is ErrAlias.
func MulVec[T promote.Element](y []T, m Matrix, x []T) error { return MulBlock(y, m, x, 1) }

// MulBlock is MulVec for k vectors at once. x and y are row-major blocks with k columns.
func MulBlock[T promote.Element](y []T, m Matrix, x []T, k int) (err error) {
	defer fault.Catch(&err)
	plan.MulBlock(cpu.Device{}, vector(y), expr.Of(m), vector(x), k)
	return nil
}

func vector[T promote.Element](v []T) *store.Matrix { return store.Block(len(v), 1, v) }

// Operator is a matrix made ready for many products with vectors of type T on
// the CPU. It serves one goroutine at a time.
type Operator[T promote.Element] struct {
	plan *plan.Operator
	// What a product needs is kept, so that it allocates nothing.
	y, x  store.Matrix
	space cpu.Workspace
}

// Strategy says how Prepare treats an expression.
type Strategy = plan.Strategy

// The strategies.
const (
	Automatic  Strategy = plan.Automatic  // whichever a cost model says is faster within the memory limit
	MatrixFree Strategy = plan.MatrixFree // form only the factors of Kronecker products
	Assembled  Strategy = plan.Assembled  // form the whole matrix, and again at every Update
)

// Prepare sets m up for many products. A stored matrix narrower than T stays
// narrow in memory. A T that would narrow m's type is ErrType.
//
// Sums of Kronecker products are applied without being formed where that is
// faster, or where they would not fit. A strategy overrides the choice.
func Prepare[T promote.Element](m Matrix, strategy ...Strategy) (_ *Operator[T], err error) {
	defer fault.Catch(&err)
	return &Operator[T]{plan: plan.Prepare(cpu.Device{}, expr.Of(m), promote.Of[T](), strategy...)}, nil
}

func (op *Operator[T]) prepared() *plan.Operator {
	if op == nil || op.plan == nil {
		fault.Raise(ErrData, "an Operator is nil or was not made by Prepare")
	}
	return op.plan
}

// Dims returns the operator's shape.
func (op *Operator[T]) Dims() (rows, cols int) { return op.plan.Rows, op.plan.Cols }

// MulVec sets y = op·x.
func (op *Operator[T]) MulVec(y, x []T) error { return op.apply(y, 1, x, 0, 1) }

// MulVecAdd sets y = alpha·op·x + beta·y. If beta is 0, y is not read.
func (op *Operator[T]) MulVecAdd(y []T, alpha T, x []T, beta T) error {
	return op.MulBlockAdd(y, alpha, x, beta, 1)
}

// MulBlock sets y = op·x for row-major blocks with k columns.
func (op *Operator[T]) MulBlock(y, x []T, k int) error { return op.apply(y, 1, x, 0, k) }

// MulBlockAdd is MulVecAdd for row-major blocks with k columns.
func (op *Operator[T]) MulBlockAdd(y []T, alpha T, x []T, beta T, k int) error {
	return op.apply(y, elem.Widen(alpha), x, elem.Widen(beta), k)
}

func (op *Operator[T]) apply(y []T, alpha complex128, x []T, beta complex128, k int) (err error) {
	defer fault.Catch(&err)
	prepared := op.prepared()
	defer op.endProduct()
	op.y, op.x = *vector(y), *vector(x)
	prepared.Apply(&op.space, &op.y, alpha, &op.x, beta, k)
	return nil
}

// endProduct lets go of the caller's vectors and frees the temporary ones.
func (op *Operator[T]) endProduct() {
	op.y, op.x = store.Matrix{}, store.Matrix{}
	op.space.Release(0, nil)
}

// Update makes the operator apply m, which is meant to be the same expression
// with new scalars or values. Only what changed is formed again, so a new f in
// Add(h0, Scale(f, h1)) costs next to nothing. Another shape is ErrShape. After
// an error the operator is as it was.
func (op *Operator[T]) Update(m Matrix) (err error) {
	defer fault.Catch(&err)
	op.prepared().Update(cpu.Device{}, expr.Of(m))
	return nil
}

// Explain says, for people to read, which layouts and routines the operator uses.
func (op *Operator[T]) Explain() string { return op.plan.Explain(cpu.Device{}) }
