package plan

import (
	"github.com/spargo-la/spargo/internal/elem"
	"github.com/spargo-la/spargo/internal/step"
	"github.com/spargo-la/spargo/internal/store"
	"github.com/spargo-la/spargo/promote"
)

// hadamardKind returns the sparser of two kinds. A fill stays one only with another.
func hadamardKind(a, b store.Kind) store.Kind {
	switch {
	case a == store.Zero || b == store.Zero:
		return store.Zero
	case a == b:
		return a
	case a.IsDiagonal() || b.IsDiagonal():
		return store.Diag
	}
	return store.CSR
}

// hadamard returns the elementwise product of a and b in type t.
func (e *evaluator) hadamard(a, b *store.Matrix, t promote.Type, w want) *store.Matrix {
	if a.Kind == store.Dense || b.Kind.IsDiagonal() {
		a, b = b, a
	}
	k := e.dev.Kernels(t)
	switch kind := hadamardKind(a.Kind, b.Kind); {
	case kind == store.Zero:
		return zero(a.Rows, a.Cols)
	case kind == store.Fill:
		return constant(a.Rows, elem.Mul(a.Scalar, b.Scalar), t)
	case kind == store.Dense:
		return k.Zip(step.Times, e.convert(a, t), e.convert(b, t))
	case kind == store.Diag && !b.Kind.IsSparse():
		return k.Zip(step.Times, e.as(a, store.Diag, t), e.diagonal(b, 0, t))
	case kind == store.Diag: // through CSR, so that what b lacks stays zero against NaN
		if b.Kind == store.CSC {
			b = b.T()
		}
		return e.diagonal(k.Hadamard(e.byRow(a, t), e.byRow(b, t)), 0, t)
	case a.Kind == store.CSC && b.Kind == store.Dense, b.Kind != store.Dense && byColumn(w, a, b):
		return k.Hadamard(e.byRow(a.T(), t), e.byRow(e.transpose(b), t)).T()
	}
	return k.Hadamard(e.byRow(a, t), e.byRow(b, t))
}
