package gpu

import (
	"errors"
	"io"

	"github.com/spargo-la/spargo"
	"github.com/spargo-la/spargo/gpu/internal/engine"
	"github.com/spargo-la/spargo/internal/elem"
	"github.com/spargo-la/spargo/internal/fault"
	"github.com/spargo-la/spargo/internal/space"
	"github.com/spargo-la/spargo/internal/step"
	"github.com/spargo-la/spargo/internal/store"
	"github.com/spargo-la/spargo/promote"
)

type handle = space.Handle

// spaceDevice is the space.Device of vectors of type T on one GPU.
type spaceDevice[T promote.Element] struct {
	dev     *Device
	machine *engine.Machine // made at the first pass
	owned   []io.Closer
}

func openSpace[T promote.Element](dev *Device) (space.Device, error) {
	if promote.Of[T]() == promote.Float16 {
		return nil, space.Unsupported((*Vector[T])(nil))
	}
	return &spaceDevice[T]{dev: dev}, nil
}

func (s *spaceDevice[T]) own(c io.Closer, err error) (any, error) {
	s.owned = append(s.owned, c) // closing a nil one does nothing
	return c, err
}

func (s *spaceDevice[T]) Close() (err error) {
	for _, c := range s.owned {
		err = errors.Join(err, c.Close())
	}
	s.owned = nil
	return err
}

func (*spaceDevice[T]) Type() promote.Type { return promote.Of[T]() }
func (*spaceDevice[T]) Queues() bool       { return true }

func (s *spaceDevice[T]) New(n int) (any, error) {
	return s.own(newVector[T](s.dev, n, func(*engine.Call, *store.Matrix) {}))
}

func (s *spaceDevice[T]) Describe(vector any) (step.Vector, int, error) {
	v, ok := vector.(*Vector[T])
	if !ok {
		return step.Vector{}, 0, fault.New(fault.ErrType, "a %T is used with a %T", vector, v)
	}
	return step.Vector{Values: v.values.Val, Owner: v.holding}, v.Len(), v.holding.Err()
}

func (*spaceDevice[T]) Read(vector any, host store.Array) error {
	return vector.(*Vector[T]).Read(store.View[T](host))
}

func (*spaceDevice[T]) Write(vector any, host store.Array) error {
	return vector.(*Vector[T]).Write(store.View[T](host))
}

func (*spaceDevice[T]) Fuses(op any, n int) bool {
	prepared, _ := op.(*Operator[T])
	if prepared.held() == nil {
		return false
	}
	_, a, sum := prepared.plan.Sole()
	return (sum != nil || a != nil && a.Kind == store.Sliced && a.ForBlocks == nil) && prepared.plan.Rows == n && prepared.plan.Cols == n && n > 0
}

func (s *spaceDevice[T]) Run(p *step.Pass, op any) error {
	return s.dev.do(func(c *engine.Call) {
		if s.machine == nil {
			s.machine = c.NewMachine()
			s.owned = append(s.owned, s.machine)
		}
		c.Use(s.machine.Holding)
		if prepared, ok := op.(*Operator[T]); ok {
			c.Use(prepared.holding)
			alpha, a, sum := prepared.plan.Sole()
			s.machine.RunWithProduct(c, p, alpha, a, sum)
		} else {
			s.machine.Run(c, p)
		}
	})
}

func (s *spaceDevice[T]) Records(dst []complex128) error {
	if s.machine == nil {
		return fault.New(ErrDevice, "no pass has run")
	}
	return s.machine.Do(func(c *engine.Call) { s.machine.Records(c, dst) })
}

func (s *spaceDevice[T]) Diagonal(m spargo.Matrix) (any, error) {
	return s.own(Diagonal[T](s.dev, m, 0))
}

func (s *spaceDevice[T]) Prepare(m spargo.Matrix) (func(any, complex128, any, complex128) error, error) {
	op, err := Prepare[T](s.dev, m)
	s.owned = append(s.owned, op)
	return func(y any, alpha complex128, x any, beta complex128) error {
		return op.MulVecAdd(y.(*Vector[T]), elem.Narrow[T](alpha), x.(*Vector[T]), elem.Narrow[T](beta))
	}, err
}

func (s *spaceDevice[T]) Triangular(m spargo.Matrix) (func(x, b any) error, error) {
	t, err := PrepareTriangular[T](s.dev, m)
	s.owned = append(s.owned, t)
	return func(x, b any) error { return t.Solve(x.(*Vector[T]), b.(*Vector[T])) }, err
}

func (s *spaceDevice[T]) Compute(steps func(step.Device) []*store.Matrix) (results []spargo.Matrix, err error) {
	err = s.dev.do(func(c *engine.Call) {
		for _, m := range steps(c) {
			result := own(c, m)
			results, s.owned = append(results, result), append(s.owned, result)
		}
	})
	return results, err
}
