package spargo

import (
	"github.com/x448/float16"

	"github.com/spargo-la/spargo/coo"
	"github.com/spargo-la/spargo/csc"
	"github.com/spargo-la/spargo/csr"
	"github.com/spargo-la/spargo/dense"
	"github.com/spargo-la/spargo/diag"
	"github.com/spargo-la/spargo/fill"
	"github.com/spargo-la/spargo/internal/cpu"
	"github.com/spargo-la/spargo/internal/expr"
	"github.com/spargo-la/spargo/internal/fault"
	"github.com/spargo-la/spargo/internal/plan"
	"github.com/spargo-la/spargo/internal/store"
	"github.com/spargo-la/spargo/promote"
)

// Check returns the first error in an expression: a bad shape or type, an
// overflowing size, or a nil or closed operand. It computes nothing.
func Check(m Matrix) (err error) {
	defer fault.Catch(&err)
	plan.Check(expr.Of(m))
	return nil
}

// Eval computes m on the CPU, in its promoted type and the cheapest kind that
// holds the result: a *fill.Matrix, or the *Matrix[T] of package diag, dense,
// coo, csr or csc. Operands on a GPU are downloaded.
func Eval(m Matrix) (_ Matrix, err error) {
	defer fault.Catch(&err)
	switch s := plan.Eval(cpu.Device{}, expr.Of(m)); s.Type {
	case promote.Float16:
		return wrap[float16.Float16](s), nil
	case promote.Float32:
		return wrap[float32](s), nil
	case promote.Complex64:
		return wrap[complex64](s), nil
	case promote.Complex128:
		return wrap[complex128](s), nil
	default:
		return wrap[float64](s), nil
	}
}

func wrap[T promote.Element](s *store.Matrix) Matrix {
	switch s.Kind {
	case store.Diag:
		return expr.Wrap[diag.Matrix[T]](s)
	case store.Dense:
		return expr.Wrap[dense.Matrix[T]](s)
	case store.COO:
		return expr.Wrap[coo.Matrix[T]](s)
	case store.CSR:
		return expr.Wrap[csr.Matrix[T]](s)
	case store.CSC:
		return expr.Wrap[csc.Matrix[T]](s)
	default:
		return expr.Wrap[fill.Matrix](s)
	}
}

// ToCSR computes m on the CPU in type T and returns it as CSR. Operands on a
// GPU are downloaded. A T that would narrow m's type is ErrType.
func ToCSR[T promote.Element](m Matrix) (*csr.Matrix[T], error) {
	return to[T, *csr.Matrix[T]](m, store.CSR)
}

// ToCSC is ToCSR for CSC.
func ToCSC[T promote.Element](m Matrix) (*csc.Matrix[T], error) {
	return to[T, *csc.Matrix[T]](m, store.CSC)
}

// ToCOO is ToCSR for COO. A COO operand keeps its order and duplicates; other
// triplets come row by row.
func ToCOO[T promote.Element](m Matrix) (*coo.Matrix[T], error) {
	return to[T, *coo.Matrix[T]](m, store.COO)
}

// ToDense is ToCSR for a dense matrix.
func ToDense[T promote.Element](m Matrix) (*dense.Matrix[T], error) {
	return to[T, *dense.Matrix[T]](m, store.Dense)
}

func to[T promote.Element, M Matrix](m Matrix, kind store.Kind) (_ M, err error) {
	defer fault.Catch(&err)
	return wrap[T](plan.To(cpu.Device{}, expr.Of(m), kind, promote.Of[T]())).(M), nil
}
