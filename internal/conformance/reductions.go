package conformance

import (
	"fmt"
	"math"

	"github.com/spargo-la/spargo"
	"github.com/spargo-la/spargo/fill"
	"github.com/spargo-la/spargo/internal/reference"
	"github.com/spargo-la/spargo/internal/store"
	"github.com/spargo-la/spargo/promote"
)

var normKinds = []spargo.NormKind{spargo.NormOne, spargo.NormInf, spargo.NormFrobenius, spargo.NormMax}

func checkReductions(tr *trial, g *generator) {
	e := g.root()
	tr.sums(e, g.typeAbove(e.Type), oneOf(g, 0, g.diagonalOf(e.Rows, e.Cols)))
	tr.norm(e, oneOf(g, normKinds...))
}

// sums checks diagonal k of e, its row and column sums and any trace, in type t.
func (tr *trial) sums(e *reference.Expr, t promote.Type, k int) {
	tr.t.Helper()
	m, vectors := tr.matrix(e), tr.engine.Vectors(t)
	check := func(name string, want *reference.Value, got row, err error) {
		tr.t.Helper()
		what := fmt.Sprintf("%s in %v", name, t)
		tr.must(e, what, err)
		tr.must(e, what, tr.decided(want).Check(vector(t, got...).Stored))
	}
	got, err := vectors.Diagonal(m, k)
	check(fmt.Sprint("Diagonal ", k), reference.Diagonal(e, k, t), got, err)
	got, err = vectors.RowSums(m)
	check("RowSums", reference.RowSums(e, t), got, err)
	got, err = vectors.ColSums(m)
	check("ColSums", reference.ColSums(e, t), got, err)
	if e.Rows == e.Cols {
		trace, err := vectors.Trace(m)
		check("Trace", reference.Trace(e, t), row{trace}, err)
	}
}

// norm checks a norm of e, and returns it.
func (tr *trial) norm(e *reference.Expr, kind spargo.NormKind) float64 {
	tr.t.Helper()
	want, what := tr.decided(reference.Norm(e, kind)), fmt.Sprint("Norm ", kind)
	got, err := tr.engine.Norm(tr.matrix(e), kind)
	tr.must(e, what, err)
	tr.must(e, what, want.Check(vector(f64, complex(got, 0)).Stored))
	return got
}

func checkEqualApprox(tr *trial, g *generator) {
	a, tol := g.root(), oneOf(g, 0, 0, 0.001, 0.001, 0.3, 1.1)
	nudged := func(e *reference.Expr) *reference.Expr {
		return reference.Add(e, reference.Scale(oneOf(g, 0, 0x1p-12, 0x1p-4), g.stored(a.Rows, a.Cols)))
	}
	b := oneOf(g, a, nudged(a), nudged(a), g.stored(a.Rows, a.Cols))
	name, call := "EqualApprox", func(m spargo.Matrix, tol float64) (bool, error) { return tr.engine.EqualApprox(m, tr.matrix(b), tol) }
	if g.flip() {
		if a.Rows == a.Cols { // nearly symmetric or Hermitian
			a = nudged(reference.Add(a, oneOf(g, views...)(a)))
		}
		name, b, call = "IsSymmetric", reference.Transpose(a), tr.engine.IsSymmetric
		if g.flip() {
			name, b, call = "IsHermitian", reference.Adjoint(a), tr.engine.IsHermitian
		}
	}
	want, decided := reference.EqualApprox(a, b, tol)
	if !decided {
		tr.t.Skip("rounding decides the answer")
	}
	got, err := call(tr.matrix(a), tol)
	tr.must(a, name, err)
	tr.equal(a, fmt.Sprintf("%s within %v of\n%v\n", name, tol, b), got, want)
}

// results returns what a call gave, for tr.equal.
func results[T any](v T, err error) any {
	if err != nil {
		return err
	}
	return v
}

var reductionCases = []fixedCase{
	{"reductions of each kind", func(tr *trial) {
		s := newSource(1, dyadic)
		for round, f := range forms {
			for v := range views {
				for _, t := range share(tr.engine, reference.Types, round+v) {
					for _, n := range []int{0, 1, 5} {
						e := s.operand(f, t, v, n, n)
						tr.sums(e, t, v-1)
						for _, kind := range normKinds {
							tr.norm(e, kind)
						}
					}
				}
			}
		}
	}},
	{"reductions of a huge fill", func(tr *trial) {
		m, vectors := spargo.Scale(3+4i, fill.Identity(huge)), tr.engine.Vectors(c128)
		tr.equal(nil, "Trace", results(vectors.Trace(m)), (3+4i)*huge)
		tr.equal(nil, "Diagonal", results(vectors.Diagonal(m, huge-2)), row{0, 0})
		for _, kind := range normKinds {
			tr.equal(nil, "Norm", results(tr.engine.Norm(m, kind)), pick(kind == spargo.NormFrobenius, 5.0*(1<<20), 5))
		}
		tr.equal(nil, "IsSymmetric", results(tr.engine.IsSymmetric(m, 0)), true)
		tr.equal(nil, "IsHermitian", results(tr.engine.IsHermitian(m, 0)), false)
		tr.isError(errorOf(vectors.Diagonal(m, 0)), spargo.ErrTooLarge)
		tr.isError(errorOf(vectors.RowSums(m)), spargo.ErrTooLarge)
		tr.isError(errorOf(vectors.ColSums(m)), spargo.ErrTooLarge)
	}},
	{"an empty fill has no value", func(tr *trial) {
		e := reference.Fill(f64, 0, nan)
		tr.sums(e, f64, 0)
		tr.equal(e, "Norm", tr.norm(e, spargo.NormFrobenius), 0)
	}},
	{"a norm sums duplicates first", func(tr *trial) {
		e := reference.New(store.COO, f64, 1, 2, []reference.Entry{at(0, 1, 7), at(0, 1, -4)})
		for _, kind := range normKinds {
			tr.equal(e, "Norm", tr.norm(e, kind), 3)
		}
	}},
	{"a norm's squares leave the range", func(tr *trial) {
		for t, sizes := range map[promote.Type][]complex128{f64: {0x1p1000, 0x1p-1070}, f32: {0x1p125, 0x1p-149}, f16: {0x1p13, 0x1p-24}} {
			for _, size := range sizes {
				e := vector(t, 3*size, -4*size)
				tr.equal(e, "Frobenius", results(tr.engine.Norm(tr.matrix(e), spargo.NormFrobenius)), 5*real(size))
				e = vector(promote.Result(t, promote.NeutralComplex), (3-4i)*size)
				for _, kind := range normKinds {
					tr.equal(e, "Norm", results(tr.engine.Norm(tr.matrix(e), kind)), 5*real(size))
				}
			}
		}
	}},
	{"a NaN is the norm wherever it stands", func(tr *trial) {
		const n = 4100
		for _, position := range []int{0, 1, 255, 256, 4095, n - 1} {
			cells := repeat(inf, n)
			cells[position] = nan
			for _, kind := range normKinds {
				tr.equal(nil, "Norm", tr.norm(vector(f32, cells...), kind), math.NaN())
			}
		}
	}},
	{"float16 rows and columns are summed in float32", func(tr *trial) {
		for _, kind := range arrayKinds {
			tr.sums(literal(kind, f16, row{2048, 1, 1}, row{1, 1, 0}, row{1, 0, 1}), f16, 0)
		}
	}},
	{"the tolerance is relative to the largest entry, and inclusive", func(tr *trial) {
		a, b := tr.matrix(diagonal(f16, 8, 1)), tr.matrix(literal(store.COO, c128, row{8, 2i}, row{0, 1}))
		for tol, want := range map[float64]bool{0: false, math.Nextafter(0.25, 0): false, 0.25: true, math.Inf(1): true} {
			tr.equal(nil, "EqualApprox", []any{results(tr.engine.EqualApprox(a, b, tol)), results(tr.engine.EqualApprox(b, a, tol))}, []bool{want, want})
		}
		for _, v := range []complex128{nan, inf} {
			m := tr.matrix(diagonal(f64, v, 1))
			tr.equal(nil, "EqualApprox", []any{results(tr.engine.EqualApprox(m, m, 1)), results(tr.engine.EqualApprox(m, a, math.Inf(1)))}, []bool{false, false})
		}
	}},
}

// sumErrors returns the errors of the reductions that have an element type.
func sumErrors(v Vectors, m spargo.Matrix) []error {
	return []error{errorOf(v.Diagonal(m, 0)), errorOf(v.Trace(m)), errorOf(v.RowSums(m)), errorOf(v.ColSums(m))}
}

var reductionErrors = []fixedCase{
	{"reductions", func(tr *trial) {
		a := tr.ones(f64, 2, 3)
		tr.isError(errorOf(tr.engine.Vectors(f64).Trace(a)), spargo.ErrShape, "Trace", "2×3", "square")
		for _, kind := range []spargo.NormKind{0, 5} {
			tr.isError(errorOf(tr.engine.Norm(a, kind)), spargo.ErrData, "Norm")
		}
		for _, tol := range []float64{-1, math.NaN()} {
			tr.isError(errorOf(tr.engine.EqualApprox(a, a, tol)), spargo.ErrData, "tolerance")
			tr.isError(errorOf(tr.engine.IsSymmetric(a, tol)), spargo.ErrData, "tolerance")
		}
	}},
}
