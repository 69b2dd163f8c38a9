package plan

import (
	"math"
	"slices"

	"github.com/spargo-la/spargo/internal/elem"
	"github.com/spargo-la/spargo/internal/expr"
	"github.com/spargo-la/spargo/internal/step"
	"github.com/spargo-la/spargo/internal/store"
	"github.com/spargo-la/spargo/promote"
)

// kron returns the Kronecker product n in type t.
func (e *evaluator) kron(n *expr.Node, t promote.Type, w want) *store.Matrix {
	var factors []*store.Matrix
	w.sparse = true
	result := &store.Matrix{Kind: store.Diag, Type: t, Rows: n.Rows, Cols: n.Cols}
	for _, arg := range e.flatten(n) {
		f := e.eval(arg, w)
		last := len(factors) - 1
		switch {
		case f.Kind == store.Zero:
			return zero(n.Rows, n.Cols)
		case n.Regrouped && e.facts[n].kind.IsDiagonal() && !e.isFinite(f): // a zero here may be an entry as written
			return constant(n.Rows, complex(math.NaN(), 0), t)
		case f.Kind == store.Fill && last >= 0 && factors[last].Kind == store.Fill:
			factors[last] = kronFills(factors[last], f, t)
			continue
		case !f.Kind.IsDiagonal():
			result.Kind = store.CSR
		}
		factors = append(factors, f)
	}
	if len(factors) > 1 {
		factors = slices.DeleteFunc(factors, func(f *store.Matrix) bool { return f.Kind == store.Fill && f.Rows == 1 && f.Scalar == 1 })
	}
	switch {
	case result.Kind == store.CSR && w.byColumn:
		for i, f := range factors {
			factors[i] = e.transpose(f)
		}
		result.Rows, result.Cols = n.Cols, n.Rows
		return e.kronSparse(result, factors).T()
	case result.Kind == store.CSR:
		return e.kronSparse(result, factors)
	case len(factors) == 1:
		return factors[0]
	case n.Rows == 0:
		return e.newArray(store.Diag, 0, 0, t)
	}
	result.Len = n.Rows
	result.CheckSize(e.dev.Limit())
	for i, f := range factors {
		factors[i] = e.as(f, store.Diag, t)
	}
	return e.foldKron(factors, step.Kernels.KronDiag)
}

func kronFills(a, b *store.Matrix, t promote.Type) *store.Matrix {
	c := constant(store.Times(a.Rows, b.Rows), 0, t)
	if a.Scalar != 0 && b.Scalar != 0 { // a zero is absent, even against Inf
		c.Scalar = elem.Mul(a.Scalar, b.Scalar)
	}
	return c
}

// kronSparse returns the product of factors as CSR. result is its header, less the length.
func (e *evaluator) kronSparse(result *store.Matrix, factors []*store.Matrix) *store.Matrix {
	t := result.Type
	result.CheckSize(e.dev.Limit())
	if result.Rows == 0 || result.Cols == 0 {
		return e.dev.Empty(result.Rows, result.Cols, t)
	}
	// Fills get their arrays last: they can be far too large.
	result.Len = 1
	for i, f := range factors {
		switch {
		case f.Kind != store.Fill:
			factors[i] = e.csr(f, t, 0)
			result.Len = store.Times(result.Len, factors[i].Len)
		case elem.Round(f.Scalar, t) == 0:
			result.Len = 0
		default:
			result.Len = store.Times(result.Len, f.Rows)
		}
	}
	if result.Len == 0 {
		return e.dev.Empty(result.Rows, result.Cols, t)
	}
	result.CheckSize(e.dev.Limit())
	for i, f := range factors {
		factors[i] = e.csr(f, t, 0)
	}
	return e.foldKron(factors, step.Kernels.Kron)
}

// foldKron multiplies factors out, split so that the two halves hold the fewest
// entries. Only the last step then costs anything to speak of.
func (e *evaluator) foldKron(factors []*store.Matrix, kron func(k step.Kernels, a, b *store.Matrix) *store.Matrix) *store.Matrix {
	if len(factors) == 1 {
		return factors[0]
	}
	total := 1
	for _, f := range factors {
		total *= f.Len
	}
	split, left, fewest := 0, 1, math.MaxInt
	for i, f := range factors[:len(factors)-1] {
		if left *= f.Len; left+total/left < fewest {
			split, fewest = i+1, left+total/left
		}
	}
	return e.scoped(func() *store.Matrix {
		return kron(e.dev.Kernels(factors[0].Type), e.foldKron(factors[:split], kron), e.foldKron(factors[split:], kron))
	})
}
