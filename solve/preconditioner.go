package solve

import (
	"errors"

	"github.com/spargo-la/spargo"
	"github.com/spargo-la/spargo/internal/fault"
	"github.com/spargo-la/spargo/internal/space"
)

// Preconditioner is an approximate inverse, on the device of the vector that it was
// made for. It serves one goroutine at a time.
type Preconditioner[V any] struct {
	space    *space.Space // has what outlasts an Update
	values   *space.Space // has the rest
	like     *space.Vector
	build    builder
	operator space.Operator
	closed   bool
}

// builder makes a preconditioner's operator for a. s keeps what it makes until the
// next Update, and lasting until Close.
type builder func(s, lasting *space.Space, like *space.Vector, a spargo.Matrix) space.Operator

func newPreconditioner[V any](a spargo.Matrix, like V, build builder) (_ *Preconditioner[V], err error) {
	defer fault.Catch(&err)
	m := &Preconditioner[V]{build: build}
	m.space, m.like = space.Open(like)
	m.values = m.space.Another()
	if err := m.Update(a); err != nil {
		_ = m.Close() // the first error says it all
		return nil, err
	}
	return m, nil
}

// fromMatrix is newPreconditioner for one that is built from a, which across ranks
// is each rank's diagonal block, and acts on each rank's own values.
func fromMatrix[V any](name string, a spargo.Matrix, like V, build func(s, lasting *space.Space, a spargo.Matrix) space.Operator) (*Preconditioner[V], error) {
	return newPreconditioner(a, like, func(s, lasting *space.Space, like *space.Vector, a spargo.Matrix) (operator space.Operator) {
		s.Alone(func() {
			fault.Check(spargo.Check(a))
			if rows, cols := a.Dims(); rows != like.Len || cols != like.Len {
				fault.Raise(fault.ErrShape, "%s: the matrix is %d×%d, but the vector has %v", name, rows, cols, like)
			}
			operator = build(s, lasting, a)
			operator.Kind = name
		})
		return operator
	})
}

// Update makes m serve a, which is its matrix with new values. Multigrid keeps its
// groups and the matrices that lead between its levels, which saves much of the
// set-up; the others are built again. Chebyshev does not read a, but estimates its
// range anew, so update its operators first.
//
// The errors are those of m's constructor. After one, m is as it was.
func (m *Preconditioner[V]) Update(a spargo.Matrix) (err error) {
	defer fault.Catch(&err)
	if m == nil || m.space == nil {
		return errUnmade
	}
	m.space.Alone(func() { m.check("Update", m.like) })
	spare := m.space.Another()
	defer func() { err = errors.Join(err, spare.Close()) }()
	operator := m.build(spare, m.space, m.like, a)
	spare.Records()
	m.operator, m.values, spare = operator, spare, m.values
	return nil
}

// check raises an error unless m can act on v.
func (m *Preconditioner[V]) check(name string, v *space.Vector) {
	switch {
	case m.space == nil:
		fault.Check(errUnmade)
	case m.closed:
		fault.Raise(fault.ErrClosed, "%s: the preconditioner is closed", name)
	case v.Shape() != m.like.Shape():
		fault.Raise(fault.ErrShape, "%s: the preconditioner is for %v, but the vector has %v", name, m.like, v)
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
	m.closed, m.operator, m.build = true, space.Operator{}, nil
	return errors.Join(m.values.Close(), m.space.Close())
}
