package spargo

import (
	"reflect"

	"github.com/spargo-la/spargo/internal/expr"
	"github.com/spargo-la/spargo/promote"
)

// Matrix is a stored matrix of any kind, on any device, or an expression over
// them. Only Spargo's own types implement it. It has two methods:
//
//	Dims() (rows, cols int) // 0×0 for an expression with an error
//	Type() promote.Type     // the promoted element type
type Matrix = expr.Matrix

// Scalar is the set of types that Scale takes. It leaves out float16.Float16,
// which Go would read as an integer.
type Scalar interface {
	~int | ~int32 | ~int64 | ~float32 | ~float64 | ~complex64 | ~complex128
}

// Add returns the sum of one or more terms of equal shape.
func Add(terms ...Matrix) Matrix { return expr.Add("Add", expr.All(terms)...) }

// Sub returns a − b.
func Sub(a, b Matrix) Matrix { return expr.Add("Sub", expr.Of(a), expr.Negate(expr.Of(b))) }

// Mul returns the matrix product of one or more factors.
func Mul(factors ...Matrix) Matrix { return expr.Mul(expr.All(factors)...) }

// Scale returns s·a. The scalar never widens a's precision; one of a complex
// type makes the result complex.
func Scale[S Scalar](s S, a Matrix) Matrix {
	switch v := reflect.ValueOf(s); {
	case v.CanInt():
		return expr.Scale(complex(float64(v.Int()), 0), promote.Neutral, expr.Of(a))
	case v.CanFloat():
		return expr.Scale(complex(v.Float(), 0), promote.Neutral, expr.Of(a))
	default:
		return expr.Scale(v.Complex(), promote.NeutralComplex, expr.Of(a))
	}
}

// Transpose returns aᵀ.
func Transpose(a Matrix) Matrix { return expr.Transpose(expr.Of(a)) }

// Conj returns the complex conjugate of a.
func Conj(a Matrix) Matrix { return expr.Conj(expr.Of(a)) }

// Adjoint returns aᴴ, the conjugate transpose of a.
func Adjoint(a Matrix) Matrix { return Transpose(Conj(a)) }

// Convert returns a with its values rounded or widened to type t. It is the one
// way to narrow precision. Complex to real is ErrType.
func Convert(a Matrix, t promote.Type) Matrix { return expr.Convert(expr.Of(a), t) }

// Prune returns a without its entries that have |v| ≤ tol. NaNs stay. A pruned
// diagonal or dense matrix is CSR.
func Prune(a Matrix, tol float64) Matrix { return expr.Prune(expr.Of(a), tol) }

// Hadamard returns the elementwise product of a and b. It has entries only where
// both do, and the sparser of their kinds. A diagonal counts as sparser than a
// sparse matrix, so that result is a diagonal, with zeros where the other has no entry.
func Hadamard(a, b Matrix) Matrix { return expr.Hadamard(expr.Of(a), expr.Of(b)) }

// Real returns the real part of a, with a's pattern.
func Real(a Matrix) Matrix { return expr.Part(expr.OpReal, expr.Of(a)) }

// Imag returns the imaginary part of a, with a's pattern. For a real a that is all zeros.
func Imag(a Matrix) Matrix { return expr.Part(expr.OpImag, expr.Of(a)) }
