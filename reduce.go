package spargo

import (
	"github.com/spargo-la/spargo/internal/cpu"
	"github.com/spargo-la/spargo/internal/elem"
	"github.com/spargo-la/spargo/internal/expr"
	"github.com/spargo-la/spargo/internal/fault"
	"github.com/spargo-la/spargo/internal/plan"
	"github.com/spargo-la/spargo/internal/store"
	"github.com/spargo-la/spargo/promote"
)

// Diagonal returns diagonal k of m in a new slice, with zeros for absent entries.
// k = 0 is the main diagonal and k > 0 lies above it; one outside m is empty.
// A T that would narrow m's type is ErrType.
func Diagonal[T promote.Element](m Matrix, k int) (_ []T, err error) {
	defer fault.Catch(&err)
	return store.View[T](plan.Diagonal(cpu.Device{}, expr.Of(m), k, promote.Of[T]()).Val), nil
}

// Trace returns the sum of the diagonal of a square m.
func Trace[T promote.Element](m Matrix) (_ T, err error) {
	defer fault.Catch(&err)
	return elem.Narrow[T](plan.Trace(cpu.Device{}, expr.Of(m), promote.Of[T]())), nil
}

// RowSums returns the sum of each row of m.
func RowSums[T promote.Element](m Matrix) (_ []T, err error) {
	defer fault.Catch(&err)
	return store.View[T](plan.RowSums(cpu.Device{}, expr.Of(m), promote.Of[T]()).Val), nil
}

// ColSums returns the sum of each column of m.
func ColSums[T promote.Element](m Matrix) ([]T, error) { return RowSums[T](Transpose(m)) }

// NormKind names a matrix norm.
type NormKind = plan.NormKind

// The matrix norms.
const (
	NormOne       NormKind = plan.NormOne       // the largest sum of magnitudes in a column
	NormInf       NormKind = plan.NormInf       // the largest sum of magnitudes in a row
	NormFrobenius NormKind = plan.NormFrobenius // the root of the sum of squared magnitudes
	NormMax       NormKind = plan.NormMax       // the largest magnitude
)

// Norm returns a norm of m, summed in double precision. It is 0 for a matrix
// with no entries, and NaN if an entry is.
func Norm(m Matrix, kind NormKind) (_ float64, err error) {
	defer fault.Catch(&err)
	return plan.Norm(cpu.Device{}, expr.Of(m), kind), nil
}

// EqualApprox reports whether a and b have one shape, and differ nowhere by more
// than tol times the largest magnitude in either. Kinds, types and stored zeros
// do not matter. A matrix with NaN or Inf equals nothing.
func EqualApprox(a, b Matrix, tol float64) (_ bool, err error) {
	defer fault.Catch(&err)
	return plan.EqualApprox(cpu.Device{}, expr.Of(a), expr.Of(b), tol), nil
}

// IsSymmetric reports whether EqualApprox holds for m and its transpose.
func IsSymmetric(m Matrix, tol float64) (bool, error) { return EqualApprox(m, Transpose(m), tol) }

// IsHermitian reports whether EqualApprox holds for m and its adjoint.
func IsHermitian(m Matrix, tol float64) (bool, error) { return EqualApprox(m, Adjoint(m), tol) }
