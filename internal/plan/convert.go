package plan

import (
	"math/cmplx"

	"github.com/spargo-la/spargo/internal/elem"
	"github.com/spargo-la/spargo/internal/step"
	"github.com/spargo-la/spargo/internal/store"
	"github.com/spargo-la/spargo/promote"
)

// convert returns m with its values rounded or widened to type t.
func (e *evaluator) convert(m *store.Matrix, t promote.Type) *store.Matrix {
	switch {
	case !m.Kind.HasValues():
		c := m.Clone()
		c.Type, c.Scalar = t, elem.Round(m.Scalar, t)
		return c
	case m.Type == t:
		return m
	}
	return e.part(m, t, step.Whole)
}

// computable returns m in a type that kernels take.
func (e *evaluator) computable(m *store.Matrix) *store.Matrix {
	return e.convert(m, elem.Computed(m.Type))
}

// moves returns the steps that move values of type t, and the type that they take.
func (e *evaluator) moves(t promote.Type) (step.Moving, promote.Type) {
	if dev, ok := e.dev.(step.HalfMoving); ok && t == promote.Float16 {
		return dev.HalfMoves(), t
	}
	t = elem.Computed(t)
	return e.dev.Kernels(t), t
}

// movable returns m in a type that the returned steps take.
func (e *evaluator) movable(m *store.Matrix) (*store.Matrix, step.Moving) {
	k, t := e.moves(m.Type)
	return e.convert(m, t), k
}

func isCompressed(m *store.Matrix) bool { return m.Kind == store.CSR || m.Kind == store.CSC }

// part returns a part of each of m's values, as type t.
func (e *evaluator) part(m *store.Matrix, t promote.Type, part step.Part) *store.Matrix {
	if m.Kind.HasValues() {
		c := e.dev.NewValues(m, t)
		e.dev.Convert(c, m, part)
		return c
	}
	c := m.Clone()
	c.Type = t
	switch part {
	case step.Conjugate:
		c.Scalar = cmplx.Conj(m.Scalar)
	case step.Imaginary:
		c.Scalar = complex(imag(m.Scalar), 0)
	}
	if !t.IsComplex() {
		c.Scalar = complex(real(c.Scalar), 0)
	}
	return c
}

// as returns m as a kind with arrays and values of type t. Diag is only for
// diagonals. Conversion to a sparse kind skips the zeros of other kinds.
func (e *evaluator) as(m *store.Matrix, kind store.Kind, t promote.Type) *store.Matrix {
	switch {
	case m.Kind == kind:
		return e.convert(m, t)
	case !m.Kind.IsSparse() && !elem.Holds(t, m.Type):
		m = e.convert(m, t) // so that what rounds to zero is skipped
	}
	computed := elem.Computed(t)
	if isCompressed(m) && m.Type == t && (kind == store.CSR || kind == store.CSC) { // only a transposition
		computed = t
	}
	switch kind {
	case store.Diag:
		m = e.constantArray(store.Diag, m.Rows, m.Cols, m.Scalar, computed)
	case store.Dense:
		sparse := e.csr(m, computed, step.KeepZeros)
		m = e.constantArray(store.Dense, m.Rows, m.Cols, 0, computed)
		e.dev.Kernels(computed).Scatter(m, sparse, false)
	case store.COO:
		m = e.dev.Kernels(computed).Expand(e.csr(m, computed, 0))
	case store.CSR:
		m = e.csr(m, computed, 0)
	case store.CSC:
		m = e.csr(e.transpose(m), computed, 0).T()
	}
	return e.convert(m, t)
}

// csr returns m as CSR of type t, which is arithmetic unless m is CSR or CSC.
// From a kind that is not sparse it leaves out the values with |v| ≤ tol.
func (e *evaluator) csr(m *store.Matrix, t promote.Type, tol float64) *store.Matrix {
	switch m.Kind {
	case store.Zero:
		return e.dev.Empty(m.Rows, m.Cols, t)
	case store.Fill:
		if cmplx.Abs(elem.Round(m.Scalar, t)) <= tol {
			return e.dev.Empty(m.Rows, m.Cols, t)
		}
		return e.dev.Kernels(t).Compress(e.as(m, store.Diag, t), step.KeepZeros)
	case store.Diag, store.Dense:
		m = e.computable(m)
		m = e.dev.Kernels(m.Type).Compress(m, tol)
	case store.COO:
		m = e.convert(m, promote.Result(t.Real(), m.Type)) // duplicates are summed in the call's precision
		m = e.dev.Kernels(m.Type).Assemble(m)
	case store.CSC:
		rows, k := e.movable(m.T())
		m = k.Transpose(rows)
	}
	return e.convert(m, t)
}

// newArray returns a Diag or Dense matrix with unwritten values.
func (e *evaluator) newArray(kind store.Kind, rows, cols int, t promote.Type) *store.Matrix {
	return e.dev.NewValues(store.Header(kind, rows, cols), t)
}

func (e *evaluator) constantArray(kind store.Kind, rows, cols int, c complex128, t promote.Type) *store.Matrix {
	m := e.newArray(kind, rows, cols, t)
	e.dev.Kernels(t).Set(m, c)
	return m
}

// transpose moves data only for a dense matrix: CSR and CSC trade places.
func (e *evaluator) transpose(m *store.Matrix) *store.Matrix {
	if m.Kind != store.Dense || m.Rows <= 1 || m.Cols <= 1 {
		return m.T()
	}
	m, k := e.movable(m)
	return k.Transpose(m)
}

// scale returns s·m in type t. It takes the same steps for every s, so that a
// new scalar never needs a new kernel.
func (e *evaluator) scale(s complex128, m *store.Matrix, t promote.Type) *store.Matrix {
	switch m.Kind {
	case store.Zero:
		return m
	case store.Fill:
		return constant(m.Rows, elem.Mul(s, m.Scalar), t)
	}
	c := e.dev.NewValues(m, t)
	if m.Type != t {
		e.dev.Convert(c, m, step.Whole)
		m = c
	}
	e.dev.Kernels(t).Axpby(c, s, m, 0)
	return c
}

// prune drops the entries with |v| ≤ tol. A diagonal or dense matrix cannot
// lack entries, so it becomes sparse.
func (e *evaluator) prune(m *store.Matrix, tol float64, t promote.Type) *store.Matrix {
	switch m.Kind {
	case store.Zero, store.Fill:
		if cmplx.Abs(elem.Round(m.Scalar, t)) <= tol {
			return zero(m.Rows, m.Cols)
		}
		return m
	case store.CSC:
		return e.prune(m.T(), tol, t).T()
	case store.COO:
		m = e.csr(m, t, step.KeepZeros)
	}
	m = e.computable(m)
	return e.dev.Kernels(m.Type).Compress(m, tol)
}
