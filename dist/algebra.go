package dist

import (
	"github.com/spargo-la/spargo/dist/internal/team"
	"github.com/spargo-la/spargo/internal/elem"
	"github.com/spargo-la/spargo/internal/fault"
	"github.com/spargo-la/spargo/internal/space"
	"github.com/spargo-la/spargo/promote"
)

// group is a Comm as package space sees it.
type group Comm

func (g *group) Sum(values []complex128, failure error) error {
	return (*Comm)(g).do(func() {
		fault.Check(failure)
		g.team.Sum(team.View[float64](values)...)
	})
}

// Dot returns the sum of conj(x[i])·y[i], the same on every rank. It is collective.
func Dot[T promote.Number](x, y *Vector[T]) (dot T, err error) {
	err = inSpace("Dot", x, y, func(s *space.Space, x, y *space.Vector) { dot = elem.Narrow[T](s.Value(s.Dot(x, y))) })
	return dot, err
}

// Norm returns the Euclidean norm of x, the same on every rank, without overflow
// or underflow on the way. It is collective.
func Norm[T promote.Number](x *Vector[T]) (norm float64, err error) {
	err = inSpace("Norm", x, x, func(s *space.Space, x, _ *space.Vector) { norm = s.Norm(x) })
	return norm, err
}

// Axpy adds alpha·x to y. It is collective.
func Axpy[T promote.Number](y *Vector[T], alpha T, x *Vector[T]) error {
	return inSpace("Axpy", y, x, func(s *space.Space, y, x *space.Vector) {
		s.Alone(func() { s.Add(y, x.Times(s.Const(elem.Widen(alpha)))) })
	})
}

func inSpace[T promote.Number](name string, a, b *Vector[T], steps func(s *space.Space, a, b *space.Vector)) error {
	c := commOf(a, b)
	return c.do(func() {
		s, first := space.Open(a)
		defer s.Close()
		b.need(name+": the second vector", c, a.layout, a.gpu)
		steps(s, first, s.Adopt(b))
	})
}
