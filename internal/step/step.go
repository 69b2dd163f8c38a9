// Package step declares the few operations that the planner reduces every
// expression to. The CPU and the GPU each implement them once.
//
// Steps fail by fault.Raise. They accept empty operands, never write to an
// operand unless it is called y, and may share arrays with their operands.
package step

import (
	"github.com/spargo-la/spargo/internal/store"
	"github.com/spargo-la/spargo/promote"
)

// Device is a place where steps run, for the length of one public call.
type Device interface {
	// Load brings a user's matrix to this device.
	Load(m *store.Matrix) *store.Matrix
	// Fetch brings a user's matrix, which must be usable here, to the host.
	Fetch(m *store.Matrix) *store.Matrix
	// Limit is the most bytes that a result may take.
	Limit() int
	// NewValues returns a matrix with the header and pattern of like, and
	// unwritten values of type t.
	NewValues(like *store.Matrix, t promote.Type) *store.Matrix
	// Empty returns a CSR matrix with no entries.
	Empty(rows, cols int, t promote.Type) *store.Matrix
	// Convert sets y's values to a part of x's. Their types may be any two.
	Convert(y, x *store.Matrix, part Part)
	// Reduce combines all of m's values, of any type, each times factor, in
	// double precision.
	Reduce(m *store.Matrix, r Reduction, factor float64) complex128
	// SamePattern compares the indices of two CSR or two COO matrices of one shape.
	SamePattern(a, b *store.Matrix) bool
	Slicing
	// Kernels returns the steps for operands of type t, which is not float16.
	Kernels(t promote.Type) Kernels

	// Mark and Release bracket work: Release frees what was allocated since
	// the mark, except the arrays of keep, which may be nil, and pinned arrays.
	Mark() int
	Release(mark int, keep *store.Matrix)
	// Pin keeps m's arrays until the public call ends.
	Pin(m *store.Matrix)
}

// Part selects what Convert takes from each value.
type Part uint8

// The parts. A real y takes the real part of what is selected, and
// Magnitude needs a real y.
const (
	Whole Part = iota
	Conjugate
	Imaginary
	Magnitude
)

// Reduction is a way to combine values.
type Reduction uint8

// The reductions. All give 0 for no values, and NaN if any value is NaN.
const (
	Sum Reduction = iota
	SumOfSquares
	Largest // magnitude
)

// Combine merges the results for the parts of an array, in order.
func (r Reduction) Combine(parts []complex128) (result complex128) {
	for _, part := range parts {
		if r == Largest {
			result = complex(max(real(result), real(part)), 0)
		} else {
			result += part
		}
	}
	return result
}

// Op is an elementwise operation.
type Op uint8

// The elementwise operations.
const (
	Plus Op = iota
	Times
)

// KeepZeros is the tolerance at which Compress drops nothing.
const KeepZeros = -1

// Kernels are the steps on one element type. A scalar with no imaginary part
// multiplies as a real number, and where beta is 0, y is not read.
type Kernels interface {
	// Set makes every value of y equal to c.
	Set(y *store.Matrix, c complex128)
	// Axpby sets y's values to alpha·x + beta·y. x may be y.
	Axpby(y *store.Matrix, alpha complex128, x *store.Matrix, beta complex128)
	// Zip combines the values of two matrices that have one kind and pattern.
	Zip(op Op, a, b *store.Matrix) *store.Matrix
	// ScaleRows returns d·m, and ScaleCols m·d, for a Diag d and a CSR or Dense m.
	ScaleRows(d, m *store.Matrix) *store.Matrix
	ScaleCols(m, d *store.Matrix) *store.Matrix
	// Scatter writes the entries of a CSR m into a Dense y, or adds them to it.
	Scatter(y, m *store.Matrix, add bool)

	// Compress returns as CSR the entries of a Diag, Dense or CSR matrix,
	// without those that have |v| ≤ tol.
	Compress(m *store.Matrix, tol float64) *store.Matrix
	// Assemble turns COO into CSR, summing duplicates in their order.
	Assemble(m *store.Matrix) *store.Matrix
	// Expand turns CSR into COO.
	Expand(m *store.Matrix) *store.Matrix
	// Transpose returns the transpose of a CSR or Dense matrix in the same kind.
	Transpose(m *store.Matrix) *store.Matrix

	// Kron, Add and Mul take and return CSR. Kron's operands have entries.
	Kron(a, b *store.Matrix) *store.Matrix
	Add(a, b *store.Matrix) *store.Matrix
	Mul(a, b *store.Matrix) *store.Matrix
	// KronDiag is Kron on Diag matrices, in which a zero counts as absent.
	KronDiag(a, b *store.Matrix) *store.Matrix
	// Hadamard multiplies the entries of a CSR a by those that a CSR or Dense b has there too.
	Hadamard(a, b *store.Matrix) *store.Matrix

	Rearranging
	Refilling
	Structured

	// SumRows returns the row sums of a CSR or Dense matrix as a Dense column.
	SumRows(m *store.Matrix) *store.Matrix
	// Apply sets y = alpha·a·x + beta·y for Dense x and y of this type. a is
	// Diag, Dense, CSR, CSC or Sliced, of any type that this one holds, and neither a
	// nor y is empty.
	Apply(y *store.Matrix, alpha complex128, a, x *store.Matrix, beta complex128)
	// Explain names the routine that Apply uses for a and one vector.
	Explain(a *store.Matrix) string
}
