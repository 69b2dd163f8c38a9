package plan

import (
	"github.com/spargo-la/spargo/internal/elem"
	"github.com/spargo-la/spargo/internal/expr"
	"github.com/spargo-la/spargo/internal/fault"
	"github.com/spargo-la/spargo/internal/step"
	"github.com/spargo-la/spargo/internal/store"
	"github.com/spargo-la/spargo/promote"
)

// Triangle is a matrix checked for solves with vectors of one type.
type Triangle struct {
	// Matrix is CSR in the precision of the solves, with no zero on its diagonal
	// and no entry on the other side.
	Matrix *store.Matrix
	Lower  bool
	vector promote.Type
}

// PrepareTriangle returns n as a Triangle for vectors of type t.
func PrepareTriangle(dev step.Surveyor, n *expr.Node, t promote.Type) *Triangle {
	Check(n)
	if n.Rows != n.Cols {
		fault.Raise(fault.ErrShape, "PrepareTriangular: the operand is %d×%d, but must be square", n.Rows, n.Cols)
	}
	needHolds(t, n)
	m := To(dev, n, store.CSR, promote.Result(elem.Computed(t).Real(), complexity(n.Elem)))
	found := dev.Survey(m)
	below, above := found.Below.Nonzero, found.Above.Nonzero
	switch {
	case below != step.NoCell && above != step.NoCell:
		fault.Raise(fault.ErrData, "PrepareTriangular: there are nonzeros below the diagonal, at (%d, %d), and above it, at (%d, %d); choose a side with Tril or Triu",
			below/m.Cols, below%m.Cols, above/m.Cols, above%m.Cols)
	case found.Singular != step.NoCell:
		fault.Raise(fault.ErrSingular, "PrepareTriangular: the pivot of row %d is zero or absent", found.Singular/m.Cols)
	}
	lower, other, side := true, found.Above, store.Whole(m.Rows, m.Cols)
	if above == step.NoCell {
		side.Highest = 0
	} else {
		lower, other, side.Lowest = false, found.Below, 0
	}
	if other.Stored != step.NoCell {
		m = dev.Kernels(m.Type).Crop(m, side)
	}
	return &Triangle{m, lower, t}
}

// Width returns the columns that a substitution sees in a block of k vectors.
// A real matrix acts on k complex vectors as on 2k real ones.
func (t *Triangle) Width(k int) int {
	if t.vector.IsComplex() && !t.Matrix.Type.IsComplex() {
		return 2 * k
	}
	return k
}

// Solve sets x = t⁻¹·b. x and b are headers of the caller's own over the values
// of k interleaved vectors.
func (t *Triangle) Solve(dev step.Device, x, b *store.Matrix, k int, substitute step.Substitution) {
	n, name := t.Matrix.Rows, "SolveBlock"
	if k == 1 {
		name = "Solve"
	}
	switch length := store.Times(n, max(k, 0)); {
	case k < 0:
		fault.Raise(fault.ErrShape, "%s: the block has %d columns", name, k)
	case x.Len != length || b.Len != length:
		fault.Raise(fault.ErrShape, "%s: x has %d values and b has %d, but a %d×%[4]d matrix needs %[4]d×%d in each", name, x.Len, b.Len, n, k)
	case length == 0:
		return
	case x.Val != b.Val && x.Val.Overlaps(b.Val):
		fault.Raise(fault.ErrAlias, "%s: x shares memory with b, but is not b", name)
	case x.Val.Overlaps(t.Matrix.Val):
		fault.Raise(fault.ErrAlias, "%s: x shares memory with the values of a %v", name, t.Matrix)
	}
	e, width := evaluator{dev: dev}, t.Width(k)
	block := func(v *store.Matrix) *store.Matrix {
		return &store.Matrix{Kind: store.Dense, Type: t.Matrix.Type, Rows: n, Cols: width, Len: n * width, Val: v.Val}
	}
	e.inPlace(x, false, func(x *store.Matrix) { substitute(block(x), t.Matrix, t.Lower, block(e.computable(b))) })
}
