// Package device lets one function run on the CPU or on a GPU. Write it for a
// [Device] with vectors of any type V, and pass it [CPU] or [GPU]. Package solve
// takes those vectors and operators as they are.
//
// A program that never uses a GPU can take its arithmetic on slices from CPU too,
// but importing this package makes it depend on the system's dynamic loader, as
// importing gpu does. The file docs/devices.md has more.
package device

import (
	"errors"
	"io"

	"github.com/spargo-la/spargo"
	"github.com/spargo-la/spargo/promote"
)

// Device is the CPU or a GPU, with vectors of type V that hold values of type T.
// It is safe for many goroutines. More methods may be added.
//
// Unequal lengths are spargo.ErrShape. In vector arithmetic y may be an input, and
// any other overlap is spargo.ErrAlias. Sums are taken in double precision.
type Device[T promote.Number, V any] interface {
	// NewVector returns a copy of host on the device.
	NewVector(host []T) (V, error)
	// MakeVector returns a vector of n zeros.
	MakeVector(n int) (V, error)
	// Read copies x to the host.
	Read(host []T, x V) error
	// Write copies host to y.
	Write(y V, host []T) error

	// Fill sets all of y's values to value.
	Fill(y V, value T) error
	// Scale multiplies y by alpha.
	Scale(y V, alpha T) error
	// Axpby sets y = alpha·x + beta·y. If beta is 0, y is not read.
	Axpby(y V, alpha T, x V, beta T) error
	// Multiply sets y[i] = x[i]·z[i].
	Multiply(y, x, z V) error
	// Dot returns the sum of conj(x[i])·y[i].
	Dot(x, y V) (T, error)
	// Sum returns the sum of x's values.
	Sum(x V) (T, error)
	// Norm returns the Euclidean norm of x.
	Norm(x V) (float64, error)
	// Norm1 returns the sum of the magnitudes of x's values.
	Norm1(x V) (float64, error)
	// NormInf returns the largest magnitude among x's values.
	NormInf(x V) (float64, error)

	// Eval computes m, or brings a stored m here, as spargo.Eval does.
	Eval(m spargo.Matrix) (spargo.Matrix, error)
	// ToCSR is Eval with the result as CSR.
	ToCSR(m spargo.Matrix) (spargo.Matrix, error)
	// WithValues returns a matrix with a copy of values on the pattern of m, which
	// must be stored on this device. Any other m or length is spargo.ErrData.
	WithValues(m spargo.Matrix, values V) (spargo.Matrix, error)
	// NewAssembler returns an assembler that has analysed nothing yet.
	NewAssembler() (Assembler, error)
	// MulVec sets y = m·x, with no set-up.
	MulVec(y V, m spargo.Matrix, x V) error
	// Prepare sets m up for many products, as spargo.Prepare does.
	Prepare(m spargo.Matrix, strategy ...spargo.Strategy) (Operator[T, V], error)

	// Memory returns the bytes that the GPU has, or the limit of spargo.SetMemoryLimit.
	Memory() int
	// Sync waits for the work queued so far. Call it before stopping a timer.
	Sync() error
}

// Operator is a *spargo.Operator or a *gpu.Operator.
type Operator[T promote.Number, V any] interface {
	Dims() (rows, cols int)
	MulVec(y, x V) error
	MulVecAdd(y V, alpha T, x V, beta T) error
	MulBlock(y, x V, k int) error
	MulBlockAdd(y V, alpha T, x V, beta T, k int) error
	Update(m spargo.Matrix) error
	Explain() string
}

// Assembler is like spargo.Assembler, but its results have the expression's own type.
type Assembler interface {
	ToCSR(m spargo.Matrix) (spargo.Matrix, error)
}

// Close closes those of the vectors, matrices, operators, assemblers and
// preconditioners that can be closed, and leaves the rest to the collector.
func Close(objects ...any) (err error) {
	for _, object := range objects {
		if c, ok := object.(io.Closer); ok {
			err = errors.Join(err, c.Close())
		}
	}
	return err
}

// as returns a constructor's result as the interface I, which is nil after an error.
func as[I any](result I, err error) (I, error) {
	if err != nil {
		var none I
		return none, err
	}
	return result, nil
}
