package plan

import (
	"github.com/spargo-la/spargo/internal/expr"
	"github.com/spargo-la/spargo/internal/step"
	"github.com/spargo-la/spargo/internal/store"
	"github.com/spargo-la/spargo/promote"
)

// sum adds terms pairwise, so that each entry is copied log(len(terms)) times
// and few terms exist at once.
func (e *evaluator) sum(terms []*expr.Node, t promote.Type, w want) *store.Matrix {
	if len(terms) == 1 {
		return e.eval(terms[0], w)
	}
	half := (len(terms) + 1) / 2
	return e.scoped(func() *store.Matrix {
		return e.add(e.sum(terms[:half], t, w), e.sum(terms[half:], t, w), t, w)
	})
}

// add returns a + b in type t.
func (e *evaluator) add(a, b *store.Matrix, t promote.Type, w want) *store.Matrix {
	if b.Kind == store.Dense || a.Kind == store.Zero {
		a, b = b, a
	}
	k := e.dev.Kernels(t)
	switch {
	case b.Kind == store.Zero && a.Kind == store.COO:
		return e.csr(a, t, step.KeepZeros) // a sum has no duplicates left
	case b.Kind == store.Zero:
		return a
	case a.Kind == store.Fill && b.Kind == store.Fill:
		return constant(a.Rows, a.Scalar+b.Scalar, t)
	case a.Kind.IsDiagonal() && b.Kind.IsDiagonal():
		return k.Zip(step.Plus, e.as(a, store.Diag, t), e.as(b, store.Diag, t))
	case b.Kind == store.Dense:
		return k.Zip(step.Plus, e.convert(a, t), e.convert(b, t))
	case a.Kind == store.Dense:
		c := e.part(a, t, step.Whole)
		k.Scatter(c, e.csr(b, t, step.KeepZeros), true)
		return c
	case a.Kind.IsDiagonal() && b.Len < b.Rows || b.Kind.IsDiagonal() && a.Len < a.Rows:
		if w.byColumn { // the operand is cheaper to transpose than the sum
			return e.addSparse(a.T(), b.T(), t).T()
		}
	case byColumn(w, a, b):
		return e.addSparse(a.T(), b.T(), t).T()
	}
	return e.addSparse(a, b, t)
}

func (e *evaluator) addSparse(a, b *store.Matrix, t promote.Type) *store.Matrix {
	a, b = e.csr(a, t, step.KeepZeros), e.csr(b, t, step.KeepZeros)
	if a.SharesPattern(b) {
		return e.dev.Kernels(t).Zip(step.Plus, a, b)
	}
	return e.dev.Kernels(t).Add(a, b)
}

// byColumn reports whether working on the transposes of sparse or diagonal
// operands moves fewer entries.
func byColumn(w want, a, b *store.Matrix) bool {
	rows, cols := a.Kind == store.CSR || b.Kind == store.CSR, a.Kind == store.CSC || b.Kind == store.CSC
	if rows == cols {
		return w.byColumn
	}
	return cols
}
