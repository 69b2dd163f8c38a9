package space

import (
	"io"

	"github.com/spargo-la/spargo/internal/expr"
	"github.com/spargo-la/spargo/internal/fault"
	"github.com/spargo-la/spargo/internal/step"
	"github.com/spargo-la/spargo/internal/store"
	"github.com/spargo-la/spargo/promote"
)

// Device is what a Space needs of the host or a GPU. Vectors are passed in the
// device's public type. Close frees all that the other methods have made.
type Device interface {
	io.Closer
	Type() promote.Type
	// Queues reports whether Run returns before the work is done.
	Queues() bool
	// New returns an unwritten vector.
	New(n int) (any, error)
	// Describe checks a vector, and returns it as an operand, with its length.
	Describe(vector any) (step.Vector, int, error)
	// Read and Write copy a vector to and from the host.
	Read(vector any, host store.Array) error
	Write(vector any, host store.Array) error

	// Fuses reports whether Run takes op, a user's operator on vectors of length n.
	Fuses(op any, n int) bool
	// Run runs a pass. If op is not nil, the only statement is a Dot, and its Z is
	// first set to op·X.
	Run(p *step.Pass, op any) error
	// Records fills dst with the first records.
	Records(dst []complex128) error

	Diagonal(m expr.Matrix) (any, error)
	Prepare(m expr.Matrix) (func(y any, alpha complex128, x any, beta complex128) error, error)
	Triangular(m expr.Matrix) (func(x, b any) error, error)
	// Compute runs steps, and returns the matrices that they give as a user's, which
	// may be closed early if they are an io.Closer.
	Compute(steps func(step.Device) []*store.Matrix) ([]expr.Matrix, error)
}

// Operator sets y from x, in any Space of their device.
type Operator struct {
	Apply func(s *Space, y, x *Vector)
	// Kind tells apart operators that split passes, and so sums over ranks, differently.
	Kind string
	user any // what Apply calls, if it does no more
}

// Calling returns the Operator that calls a user's, on whole vectors.
func Calling[V any](op interface{ MulVec(y, x V) error }) Operator {
	return Operator{Kind: "the user's", user: op, Apply: func(s *Space, y, x *Vector) {
		s.Flush()
		s.Check(op.MulVec(y.user.(V), x.user.(V)))
	}}
}

// Product sets y = alpha·m·x + beta·y for some matrix m, on local values.
type Product func(s *Space, y *Vector, alpha complex128, x *Vector, beta complex128)

// The methods below are for set-up, inside Alone.

// Prepare makes m ready for products on the space's device.
func (s *Space) Prepare(m expr.Matrix) Product {
	multiply := fault.Must(s.device.Prepare(m))
	return func(s *Space, y *Vector, alpha complex128, x *Vector, beta complex128) {
		s.Flush()
		s.Check(multiply(y.local, alpha, x.local, beta))
	}
}

// Triangular returns the inverse of a triangular m, on local values. Its y may be its x.
func (s *Space) Triangular(m expr.Matrix) Operator {
	substitute := fault.Must(s.device.Triangular(m))
	return Operator{Apply: func(s *Space, y, x *Vector) {
		s.Flush()
		s.Check(substitute(y.local, x.local))
	}}
}

// Diagonal returns the main diagonal of m as a new local vector.
func (s *Space) Diagonal(m expr.Matrix) *Vector { return s.Adopt(fault.Must(s.device.Diagonal(m))) }

// Compute is Device.Compute.
func (s *Space) Compute(steps func(step.Device) []*store.Matrix) []expr.Matrix {
	s.Flush()
	return fault.Must(s.device.Compute(steps))
}

// Read copies v's local values to the host.
func (s *Space) Read(v *Vector, host store.Array) {
	s.Flush()
	fault.Check(s.device.Read(v.local, host))
}

// Write sets v's local values from the host.
func (s *Space) Write(v *Vector, host store.Array) {
	s.Flush()
	fault.Check(s.device.Write(v.local, host))
}
