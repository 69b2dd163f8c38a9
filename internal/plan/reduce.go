package plan

import (
	"math"
	"math/cmplx"

	"github.com/spargo-la/spargo/internal/elem"
	"github.com/spargo-la/spargo/internal/expr"
	"github.com/spargo-la/spargo/internal/fault"
	"github.com/spargo-la/spargo/internal/step"
	"github.com/spargo-la/spargo/internal/store"
	"github.com/spargo-la/spargo/promote"
)

// evalFor returns n's value for a result of type t.
func evalFor(dev step.Device, n *expr.Node, t promote.Type) (*evaluator, *store.Matrix) {
	e := newEvaluator(dev, n)
	needHolds(t, n)
	return e, e.eval(n, want{precision: elem.Computed(t).Real()})
}

// summing returns the steps that sum m in the precision of t, and m in their type.
// It returns nil and m without duplicates if the device has no such steps.
func (e *evaluator) summing(m *store.Matrix, t promote.Type) (step.Summing, *store.Matrix) {
	wide := promote.Result(t.Real(), m.Type)
	if k, ok := e.dev.Kernels(wide).(step.Summing); ok {
		return k, e.convert(m, wide)
	}
	return nil, e.summed(m, t)
}

// Diagonal returns a new array of type t with diagonal k of n, where k > 0 lies
// above the main one.
func Diagonal(dev step.Device, n *expr.Node, k int, t promote.Type) *store.Matrix {
	if k == 0 {
		if d := diagonalsOf(dev, n, t); d != nil {
			return d.ownDiagonal(d.eval(d.sumOf(d.terms), want{precision: d.precision}), k, t)
		}
	}
	e, m := evalFor(dev, n, t)
	return e.ownDiagonal(m, k, t)
}

// ownDiagonal is diagonal, in any type and in an array that m does not share.
func (e *evaluator) ownDiagonal(m *store.Matrix, k int, t promote.Type) *store.Matrix {
	d := e.diagonal(m, k, elem.Computed(t))
	if d.Val == m.Val {
		return e.part(d, t, step.Whole)
	}
	return e.convert(d, t)
}

// diagonal returns diagonal k as a Diag of the arithmetic type t.
func (e *evaluator) diagonal(m *store.Matrix, k int, t promote.Type) *store.Matrix {
	n := store.DiagonalLength(m.Rows, m.Cols, k)
	switch {
	case m.Kind.IsDiagonal() && k == 0:
		return e.as(m, store.Diag, t)
	case m.Kind <= store.Diag || n == 0:
		return e.constantArray(store.Diag, n, n, 0, t)
	case m.Kind == store.CSC:
		m, k = m.T(), -k
	case m.Kind == store.COO:
		var steps step.Summing
		if steps, m = e.summing(m, t); steps != nil {
			return e.convert(steps.SumDiagonal(m, max(-k, 0), max(k, 0), n), t)
		}
	}
	m = e.computable(m)
	return e.convert(e.dev.Kernels(m.Type).Diagonal(m, max(-k, 0), max(k, 0), n), t)
}

// Trace returns the sum of the diagonal of a square n, for a result of type t.
func Trace(dev step.Device, n *expr.Node, t promote.Type) complex128 {
	if n.Rows != n.Cols {
		fault.Raise(fault.ErrShape, "Trace: the operand is %d×%d, but must be square", n.Rows, n.Cols)
	}
	if d := diagonalsOf(dev, n, t); d != nil && isFinite(d.trace()) {
		return d.trace()
	}
	e, m := evalFor(dev, n, t)
	switch {
	case m.Rows == 0: // an empty fill may hold NaN
		return 0
	case !m.Kind.HasValues():
		return elem.Mul(complex(float64(m.Rows), 0), m.Scalar)
	case m.Kind == store.COO: // duplicates are summed in the call's precision
		return dev.Reduce(e.diagonal(m, 0, elem.Computed(t)), step.Sum, 1)
	}
	return dev.Reduce(e.diagonal(m, 0, elem.Computed(m.Type)), step.Sum, 1)
}

// RowSums returns a new array of type t with the sum of each row of n.
func RowSums(dev step.Device, n *expr.Node, t promote.Type) *store.Matrix {
	e := newEvaluator(dev, n)
	needHolds(t, n)
	if sums := e.rowSumsByProduct(n, elem.Computed(t)); sums != nil {
		return e.convert(sums, t)
	}
	precision := elem.Computed(t).Real()
	if n.Op == expr.OpTranspose { // so that a dense matrix is not transposed
		return e.convert(e.colSums(e.eval(n.Args[0], want{precision: precision, byColumn: true}), precision), t)
	}
	return e.convert(e.rowSums(e.eval(n, want{precision: precision}), precision), t)
}

// rowSums returns a new array.
func (e *evaluator) rowSums(m *store.Matrix, precision promote.Type) *store.Matrix {
	t := promote.Result(precision, m.Type)
	switch m.Kind {
	case store.Zero, store.Fill:
		return e.constantArray(store.Dense, m.Rows, 1, m.Scalar, t)
	case store.Diag:
		return e.part(m, t, step.Whole)
	case store.CSC, store.COO:
		var k step.Summing
		if k, m = e.summing(m, t); k != nil {
			return k.SumColumns(m.T())
		}
	}
	if m.Kind == store.CSC {
		sums := e.newArray(store.Dense, m.Rows, 1, t)
		e.apply(sums, 1, m, e.constantArray(store.Dense, m.Cols, 1, 1, t), 0)
		return sums
	}
	return e.dev.Kernels(t).SumRows(e.convert(m, t))
}

func (e *evaluator) colSums(m *store.Matrix, precision promote.Type) *store.Matrix {
	if m.Kind != store.Dense {
		return e.rowSums(m.T(), precision)
	}
	t := promote.Result(precision, m.Type)
	sums := e.newArray(store.Dense, 1, m.Cols, t)
	e.apply(sums, 1, e.constantArray(store.Dense, 1, m.Rows, 1, precision), e.convert(m, t), 0)
	return sums
}

// NormKind names a matrix norm.
type NormKind int

// The norms. The root package exports and documents them.
const (
	NormOne NormKind = iota + 1
	NormInf
	NormFrobenius
	NormMax
)

// Norm returns a norm of n.
func Norm(dev step.Device, n *expr.Node, kind NormKind) float64 {
	if kind < NormOne || kind > NormMax {
		fault.Raise(fault.ErrData, "Norm: %d is not one of NormOne, NormInf, NormFrobenius and NormMax", kind)
	}
	e, m := evalFor(dev, n, n.Elem)
	return e.norm(e.summed(m, elem.Computed(n.Elem)), kind)
}

func (e *evaluator) norm(m *store.Matrix, kind NormKind) float64 {
	switch {
	case m.Rows == 0 || m.Cols == 0:
		return 0
	case !m.Kind.HasValues() && kind == NormFrobenius:
		return cmplx.Abs(m.Scalar) * math.Sqrt(float64(m.Rows))
	case !m.Kind.HasValues():
		return cmplx.Abs(m.Scalar)
	case kind == NormFrobenius:
		return Euclidean(e.dev, m)
	case kind != NormMax && m.Kind != store.Diag:
		m = e.sumMagnitudes(m, kind == NormOne)
	}
	return real(e.dev.Reduce(m, step.Largest, 1))
}

// sumMagnitudes returns the sums of |m| for a norm.
func (e *evaluator) sumMagnitudes(m *store.Matrix, byColumn bool) *store.Matrix {
	switch dev, ok := e.dev.(step.MagnitudeSumming); {
	case ok && (m.Kind == store.CSR || m.Kind == store.Dense):
		return dev.SumMagnitudes(m, byColumn)
	case ok && m.Kind == store.CSC:
		return dev.SumMagnitudes(m.T(), !byColumn)
	case byColumn:
		return e.colSums(e.part(m, promote.Float64, step.Magnitude), promote.Float64)
	}
	return e.rowSums(e.part(m, promote.Float64, step.Magnitude), promote.Float64)
}

// Euclidean returns the Euclidean norm of m's values, even where their squares
// leave the range of float64.
func Euclidean(dev step.Device, m *store.Matrix) float64 {
	squares, factor := real(dev.Reduce(m, step.SumOfSquares, 1)), 0x1p600
	switch {
	case math.IsInf(squares, 1):
		factor = 1 / factor
	case !(squares < 0x1p-900):
		return math.Sqrt(squares)
	}
	return math.Sqrt(real(dev.Reduce(m, step.SumOfSquares, factor))) / factor
}

// EqualApprox reports whether a and b have one shape, and differ nowhere by more
// than tol times the largest magnitude in either.
func EqualApprox(dev step.Device, a, b *expr.Node, tol float64) bool {
	e := newEvaluator(dev, a, b)
	switch {
	case !(tol >= 0):
		fault.Raise(fault.ErrData, "the tolerance %v is not zero or more", tol)
	case a.Rows != b.Rows || a.Cols != b.Cols:
		return false
	}
	t := elem.Computed(promote.Result(a.Elem, b.Elem))
	w := want{precision: t.Real()}
	x, y := e.summed(e.eval(a, w), t), e.summed(e.eval(b, w), t)
	bound := func() float64 {
		if tol == 0 {
			return 0
		}
		largest := e.norm(x, NormMax)
		if !y.Kind.HasValues() || y.Val != x.Val {
			largest = max(largest, e.norm(y, NormMax))
		}
		if largest == 0 { // tol may be infinite
			return 0
		}
		return min(tol*largest, math.MaxFloat64)
	}
	if k, ok := dev.Kernels(t).(step.Comparing); ok && isCompressed(x) && isCompressed(y) {
		return k.AreWithin(e.convert(x, t), e.convert(y, t), bound())
	}
	distance := e.norm(e.add(x, e.scale(-1, y, t), t, w), NormMax)
	return distance == 0 || distance <= bound()
}
