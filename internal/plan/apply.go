package plan

import (
	"github.com/spargo-la/spargo/internal/elem"
	"github.com/spargo-la/spargo/internal/fault"
	"github.com/spargo-la/spargo/internal/step"
	"github.com/spargo-la/spargo/internal/store"
)

// Apply sets y = alpha·op·x + beta·y. x and y are headers of the caller's own
// over the values of k interleaved vectors; Apply gives them their shapes.
func (op *Operator) Apply(dev step.Device, y *store.Matrix, alpha complex128, x *store.Matrix, beta complex128, k int) {
	op.blocks(y, x, k)
	for _, f := range op.stored {
		needApart(y, f.matrix)
	}
	e := evaluator{dev: dev}
	e.inPlace(y, beta != 0, func(y *store.Matrix) { e.applyTerms(y, alpha, op.terms, e.computable(x), beta) })
}

// blocks checks x and y, and shapes them as blocks of k columns.
func (op *Operator) blocks(y, x *store.Matrix, k int) {
	switch {
	case k < 0:
		fault.Raise(fault.ErrShape, "MulBlock: the block has %d columns", k)
	case x.Len != store.Times(op.Cols, k):
		fault.Raise(fault.ErrShape, "%s: x has %d values, but a %d×%d matrix needs %d×%d", productName(k), x.Len, op.Rows, op.Cols, op.Cols, k)
	case y.Len != store.Times(op.Rows, k):
		fault.Raise(fault.ErrShape, "%s: y has %d values, but a %d×%d matrix gives %d×%d", productName(k), y.Len, op.Rows, op.Cols, op.Rows, k)
	case y.Val.Overlaps(x.Val):
		fault.Raise(fault.ErrAlias, "%s: y shares memory with x", productName(k))
	}
	x.Rows, x.Cols, y.Rows, y.Cols = op.Cols, k, op.Rows, k
}

func productName(k int) string {
	if k == 1 {
		return "MulVec"
	}
	return "MulBlock"
}

func needApart(y, m *store.Matrix) {
	if y.Len > 0 && y.Val.Overlaps(m.Val) {
		fault.Raise(fault.ErrAlias, "y shares memory with the values of a %v", m)
	}
}

// Axpy adds alpha·x to y, which has x's type and length.
func Axpy(dev step.Device, y *store.Matrix, alpha complex128, x *store.Matrix) {
	e := evaluator{dev: dev}
	e.inPlace(y, true, func(y *store.Matrix) { dev.Kernels(y.Type).Axpby(y, alpha, e.computable(x), 1) })
}

// inPlace lets update write to y in a type that kernels take, rounding once at the end.
func (e *evaluator) inPlace(y *store.Matrix, reads bool, update func(y *store.Matrix)) {
	computed := elem.Computed(y.Type)
	if computed == y.Type {
		update(y)
		return
	}
	wide := e.dev.NewValues(y, computed)
	if reads {
		e.dev.Convert(wide, y, step.Whole)
	}
	update(wide)
	e.dev.Convert(y, wide, step.Whole)
}

func (e *evaluator) applyTerms(y *store.Matrix, alpha complex128, terms []term, x *store.Matrix, beta complex128) {
	if len(terms) == 0 {
		e.apply(y, alpha, zero(y.Rows, x.Rows), x, beta)
	}
	for _, t := range terms {
		mark, in := e.dev.Mark(), x
		for i := len(t.factors) - 1; i > 0; i-- {
			out := e.newArray(store.Dense, t.factors[i].rows, x.Cols, x.Type)
			e.applyFactor(out, 1, t.factors[i], in, 0)
			e.dev.Release(mark, out)
			in = out
		}
		e.applyFactor(y, elem.Mul(alpha, t.scale), t.factors[0], in, beta)
		e.dev.Release(mark, nil)
		beta = 1
	}
}

func (e *evaluator) applyFactor(y *store.Matrix, alpha complex128, f *factor, x *store.Matrix, beta complex128) {
	switch {
	case f.matrix == nil:
		e.applyTerms(y, alpha, f.terms, x, beta)
	case !f.vanishes:
		e.apply(y, alpha, f.matrix, x, beta)
	case f.matrix.Kind.IsDiagonal(): // which stores its zeros
		e.apply(y, alpha, constant(y.Rows, 0, y.Type), x, beta)
	default:
		e.apply(y, alpha, zero(y.Rows, x.Rows), x, beta)
	}
}
