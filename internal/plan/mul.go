package plan

import (
	"github.com/spargo-la/spargo/internal/elem"
	"github.com/spargo-la/spargo/internal/expr"
	"github.com/spargo-la/spargo/internal/step"
	"github.com/spargo-la/spargo/internal/store"
	"github.com/spargo-la/spargo/promote"
)

// product multiplies factors from whichever end is narrower, so that A·B·x
// never forms A·B.
func (e *evaluator) product(factors []*expr.Node, w want) *store.Matrix {
	last := len(factors) - 1
	if last == 0 {
		return e.eval(factors[0], w)
	}
	split := last
	if factors[last].Cols < factors[0].Rows {
		split = 1
	}
	return e.scoped(func() *store.Matrix {
		return e.mul(e.product(factors[:split], w), e.product(factors[split:], w), w)
	})
}

// mul returns a·b.
func (e *evaluator) mul(a, b *store.Matrix, w want) *store.Matrix {
	t := promote.Result(w.precision, complexity(a.Type), complexity(b.Type))
	k := e.dev.Kernels(t)
	switch {
	case a.Kind == store.Zero || b.Kind == store.Zero:
		return zero(a.Rows, b.Cols)
	case a.Kind == store.Fill:
		return e.scale(a.Scalar, e.summed(b, t), t)
	case b.Kind == store.Fill:
		return e.scale(b.Scalar, e.summed(a, t), t)
	case a.Kind == store.Diag && b.Kind == store.Diag:
		return k.Zip(step.Times, e.convert(a, t), e.convert(b, t))
	case a.Kind != store.Dense && b.Kind != store.Dense && byColumn(w, a, b):
		return e.mulRows(b.T(), a.T(), t).T()
	case a.Kind == store.Dense && b.Kind.IsSparse():
		return e.transpose(e.mulRows(b.T(), e.transpose(a), t))
	}
	return e.mulRows(a, b, t)
}

// mulRows returns a·b, formed row by row.
func (e *evaluator) mulRows(a, b *store.Matrix, t promote.Type) *store.Matrix {
	k := e.dev.Kernels(t)
	switch {
	case a.Kind == store.Diag:
		return k.ScaleRows(e.convert(a, t), e.byRow(b, t))
	case b.Kind == store.Diag:
		return k.ScaleCols(e.byRow(a, t), e.convert(b, t))
	case b.Kind == store.Dense:
		c := e.newArray(store.Dense, a.Rows, b.Cols, t)
		e.apply(c, 1, e.summed(a, t), e.convert(b, t), 0)
		return c
	}
	return k.Mul(e.byRow(a, t), e.byRow(b, t))
}

// byRow returns a sparse matrix as CSR and a dense one as it is, in type t.
func (e *evaluator) byRow(m *store.Matrix, t promote.Type) *store.Matrix {
	if m.Kind == store.Dense {
		return e.convert(m, t)
	}
	return e.csr(m, t, step.KeepZeros)
}

// summed returns COO as CSR, summed in the precision of t, and other kinds as they are.
func (e *evaluator) summed(m *store.Matrix, t promote.Type) *store.Matrix {
	if m.Kind != store.COO {
		return m
	}
	return e.csr(m, promote.Result(t.Real(), m.Type), step.KeepZeros)
}

// apply sets y = alpha·a·x + beta·y for dense x and y and any a but COO.
func (e *evaluator) apply(y *store.Matrix, alpha complex128, a, x *store.Matrix, beta complex128) {
	k := e.dev.Kernels(y.Type)
	switch {
	case y.Len == 0:
	case a.Kind == store.Fill:
		k.Axpby(y, elem.Mul(alpha, a.Scalar), x, beta)
	case a.Len > 0:
		k.Apply(y, alpha, a, x, beta)
	case beta == 0:
		k.Set(y, 0)
	case beta != 1:
		k.Axpby(y, beta, y, 0)
	}
}
