package solve

import (
	"github.com/spargo-la/spargo"
	"github.com/spargo-la/spargo/internal/fault"
	"github.com/spargo-la/spargo/internal/space"
)

// Preconditioner is an approximate inverse, on the device of the vector that it was
// made for. It serves one goroutine at a time.
type Preconditioner[V any] struct {
	space    *space.Space
	shape    space.Shape
	operator space.Operator
	closed   bool
}

// newPreconditioner calls build in the space of like, which then keeps all that build made.
func newPreconditioner[V any](like V, build func(s *space.Space, like *space.Vector) space.Operator) (m *Preconditioner[V], err error) {
	defer fault.Catch(&err)
	s, v := space.Open(like)
	defer func() {
		if m == nil {
			_ = s.Close() // the first error says it all
		}
	}()
	operator := build(s, v)
	s.Records()
	return &Preconditioner[V]{space: s, shape: v.Shape(), operator: operator}, nil
}

// fromMatrix is newPreconditioner for one that is built from a, which across ranks
// is each rank's diagonal block, and acts on each rank's own values.
func fromMatrix[V any](name string, a spargo.Matrix, like V, build func(s *space.Space) space.Operator) (*Preconditioner[V], error) {
	return newPreconditioner(like, func(s *space.Space, like *space.Vector) (operator space.Operator) {
		s.Alone(func() {
			fault.Check(spargo.Check(a))
			if rows, cols := a.Dims(); rows != like.Len || cols != like.Len {
				fault.Raise(fault.ErrShape, "%s: the matrix is %d×%d, but the vector has %v", name, rows, cols, like)
			}
			operator = build(s)
			operator.Kind = name
		})
		return operator
	})
}

// check raises an error unless m can act on v.
func (m *Preconditioner[V]) check(name string, v *space.Vector) {
	switch {
	case m.space == nil:
		fault.Check(errUnmade)
	case m.closed:
		fault.Raise(fault.ErrClosed, "%s: the preconditioner is closed", name)
	case v.Shape() != m.shape:
		fault.Raise(fault.ErrShape, "%s: the preconditioner is for %v, but the vector has %v", name, m.shape, v)
	}
}

var errUnmade = fault.New(fault.ErrData, "a Preconditioner is nil or was not made by its constructor")

// apply joins the passes of the caller's space, which MulVec cannot.
func (m *Preconditioner[V]) apply(s *space.Space, y, x *space.Vector) {
	if m.closed {
		s.Check(fault.New(fault.ErrClosed, "the preconditioner is closed"))
		return
	}
	m.operator.Apply(s, y, x)
}

// MulVec sets y to the approximate inverse times x.
func (m *Preconditioner[V]) MulVec(y, x V) (err error) {
	defer fault.Catch(&err)
	if m == nil || m.space == nil {
		return errUnmade
	}
	s := m.space
	var out, in *space.Vector
	s.Alone(func() {
		out, in = s.Adopt(y), s.Adopt(x)
		m.check("MulVec", out)
		if m.check("MulVec", in); out.Overlaps(in) {
			fault.Raise(fault.ErrAlias, "MulVec: y shares memory with x")
		}
	})
	m.apply(s, out, in)
	s.Alone(func() {})
	return nil
}

// Close frees the preconditioner's device memory. Later calls do nothing.
func (m *Preconditioner[V]) Close() error {
	if m == nil || m.space == nil {
		return nil
	}
	m.closed, m.operator = true, space.Operator{}
	return m.space.Close()
}
