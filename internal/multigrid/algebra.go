package multigrid

import (
	"github.com/spargo-la/spargo/internal/step"
	"github.com/spargo-la/spargo/internal/store"
)

// scoped frees all that work allocates except its result.
func (b builder) scoped(work func() *store.Matrix) *store.Matrix {
	mark := b.dev.Mark()
	m := work()
	b.dev.Release(mark, m)
	return m
}

// column and diagonal return a vector in another shape.
func column(v *store.Matrix) *store.Matrix {
	return &store.Matrix{Kind: store.Dense, Type: v.Type, Rows: v.Len, Cols: 1, Len: v.Len, Val: v.Val}
}

func diagonal(v *store.Matrix) *store.Matrix {
	return &store.Matrix{Kind: store.Diag, Type: v.Type, Rows: v.Len, Cols: v.Len, Len: v.Len, Val: v.Val}
}

// part returns a part of each of m's values.
func (b builder) part(m *store.Matrix, part step.Part) *store.Matrix {
	if part == step.Magnitude && b.t.IsComplex() {
		sizes := b.dev.NewValues(m, b.t.Real())
		b.dev.Convert(sizes, m, part)
		m, part = sizes, step.Whole
	}
	c := b.dev.NewValues(m, b.t)
	b.dev.Convert(c, m, part)
	return c
}

func (b builder) conj(m *store.Matrix) *store.Matrix {
	if !b.t.IsComplex() {
		return m
	}
	return b.part(m, step.Conjugate)
}

// squares returns the squared magnitude of each of m's values.
func (b builder) squares(m *store.Matrix) *store.Matrix { return b.Zip(step.Times, b.conj(m), m) }

// times returns a·x as a column.
func (b builder) times(a, x *store.Matrix) *store.Matrix {
	y := b.dev.NewValues(store.Header(store.Dense, a.Rows, 1), b.t)
	return b.scoped(func() *store.Matrix {
		b.Apply(y, 1, a, column(x), 0)
		return y
	})
}

// ones returns a Diag or Dense matrix of ones as CSR.
func (b builder) ones(kind store.Kind, rows, cols int) *store.Matrix {
	m := b.dev.NewValues(store.Header(kind, rows, cols), b.t)
	b.Set(m, 1)
	return b.Compress(m, step.KeepZeros)
}

func (b builder) adjoint(m *store.Matrix) *store.Matrix {
	return b.scoped(func() *store.Matrix { return b.conj(b.Transpose(m)) })
}
