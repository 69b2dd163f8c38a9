package dist

import (
	"errors"

	"github.com/spargo-la/spargo"
	"github.com/spargo-la/spargo/gpu"
	"github.com/spargo-la/spargo/internal/elem"
	"github.com/spargo-la/spargo/internal/expr"
	"github.com/spargo-la/spargo/internal/fault"
	"github.com/spargo-la/spargo/internal/space"
	"github.com/spargo-la/spargo/promote"
)

// Operator is a matrix whose rows are spread over the ranks, ready for products
// with vectors of type T.
type Operator[T promote.Number] struct {
	comm       *Comm
	rows, cols layout
	gpu        *gpu.Device
	block      spargo.Matrix

	device *space.Space // of this rank alone; nil after Close
	own    space.Product
	halo   *halo
}

func newOperator[T promote.Number](c *Comm, p placement, assemble func(*Operator[T]) strip) (*Operator[T], error) {
	op := &Operator[T]{comm: c, gpu: p.gpu}
	err := c.agree(func() {
		s := assemble(op)
		empty := makeLocal[T](p.gpu, 0)
		op.device, _ = space.Open(empty)
		if v, ok := empty.(*gpu.Vector[T]); ok {
			op.device.Own(v)
		}
		op.halo = planHalo(c.team, op.device, s.outer, op.rows, op.cols)
		op.block = fault.Must(spargo.Eval(expr.Stored(s.own)))
		op.own = op.device.Prepare(op.block)
	})
	if err != nil {
		return nil, errors.Join(err, op.Close())
	}
	return op, nil
}

// Dims returns the shape of the whole matrix.
func (op *Operator[T]) Dims() (rows, cols int) { return op.rows.length(), op.cols.length() }

// DiagonalBlock returns, as CSR on the host, this rank's rows in the columns that
// it owns. A preconditioner that package solve makes from it acts on each rank's
// own values.
func (op *Operator[T]) DiagonalBlock() spargo.Matrix { return op.block }

// MakeVectors returns zero vectors that suit y = op·x, on the operator's device. It is collective.
func (op *Operator[T]) MakeVectors() (y, x *Vector[T], err error) {
	zeros := func(l layout) (*Vector[T], error) {
		return newVector(op.comm, op.gpu, func() layout { return l }, func(*Vector[T]) {})
	}
	if op == nil {
		op = new(Operator[T])
	}
	if y, err = zeros(op.rows); err != nil {
		return nil, nil, err
	}
	if x, err = zeros(op.cols); err != nil {
		return nil, nil, errors.Join(err, y.Close())
	}
	return y, x, nil
}

// MulVec sets y = op·x. It is collective.
func (op *Operator[T]) MulVec(y, x *Vector[T]) error { return op.MulVecAdd(y, 1, x, 0) }

// MulVecAdd sets y = alpha·op·x + beta·y. If beta is 0, y is not read. It is collective.
func (op *Operator[T]) MulVecAdd(y *Vector[T], alpha T, x *Vector[T], beta T) error {
	if op == nil || op.comm == nil {
		return commOf(y, x).do(func() { fault.Raise(fault.ErrData, "an Operator is nil or was not made by its constructor") })
	}
	c, s := op.comm, op.device
	return c.do(func() {
		if s == nil {
			fault.Raise(fault.ErrClosed, "the operator is closed")
		}
		y.need("MulVec: y", c, op.rows, op.gpu)
		x.need("MulVec: x", c, op.cols, op.gpu)
		localY, localX := s.Adopt(y.local), s.Adopt(x.local)
		op.halo.start(localX)
		op.own(s, localY, elem.Widen(alpha), localX, elem.Widen(beta))
		op.halo.finish(localY, elem.Widen(alpha))
		// In a solver, a product waits for neighbours alone, and the next sum tells of a failure.
		if !y.isWork && !x.isWork {
			c.team.Sum()
		}
	})
}

// Close lets go of this rank's part. It is not collective.
func (op *Operator[T]) Close() error {
	if op == nil || op.device == nil {
		return nil
	}
	s := op.device
	op.device, op.own, op.halo, op.block = nil, nil, nil, nil
	return s.Close()
}
