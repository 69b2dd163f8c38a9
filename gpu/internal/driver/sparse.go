package driver

import "github.com/spargo-la/spargo/promote"

// CSR is a device matrix as vendor libraries take it: 32-bit offsets, sorted
// unique 32-bit columns, at least one entry, and any type but float16.
type CSR struct {
	Type            promote.Type
	Rows, Cols, NNZ int
	Ptr, Idx, Val   Ptr
}

// Allocator gives a routine its workspace and its result. The caller owns and
// frees all of it. Any size is allowed, zero too.
type Allocator func(bytes int) (Ptr, error)

// Sparse is the vendor's sparse library. All operands of a call have one
// element type. Blocks of vectors are row-major. Results are sorted and keep
// computed zeros; the caller makes sure that they have under 2³¹ entries.
// All routines but MulBlock and Mul give the same bits on every run.
type Sparse interface {
	// Name gives the library and its version, such as "cuSPARSE 12.6.3".
	Name() string
	// MulVec sets y = alpha·a·x + beta·y.
	MulVec(y Ptr, alpha complex128, a CSR, x Ptr, beta complex128, alloc Allocator) error
	// MulBlock is MulVec for blocks of k vectors.
	MulBlock(y Ptr, alpha complex128, a CSR, x Ptr, beta complex128, k int, alloc Allocator) error
	// Add returns a + b.
	Add(a, b CSR, alloc Allocator) (CSR, error)
	// Mul returns a·b, which takes between 1 and 2³¹−1 multiplications.
	Mul(a, b CSR, alloc Allocator) (CSR, error)
	// Transpose returns aᵀ.
	Transpose(a CSR, alloc Allocator) (CSR, error)
	// Triangular analyses a lower or upper triangular matrix, whose diagonal is
	// stored and free of zeros, for solves with blocks of k vectors. The solver
	// uses a and the memory from alloc until it is closed.
	Triangular(a CSR, lower bool, k int, alloc Allocator) (Solver, error)
}

// Solver is an analysed triangular matrix.
type Solver interface {
	// Solve sets x = a⁻¹·b. x and b do not overlap.
	Solve(x, b Ptr) error
	Close() error
}
