package gpu

import (
	"github.com/spargo-la/spargo/gpu/internal/engine"
	"github.com/spargo-la/spargo/internal/fault"
	"github.com/spargo-la/spargo/internal/plan"
	"github.com/spargo-la/spargo/internal/space"
	"github.com/spargo-la/spargo/internal/step"
	"github.com/spargo-la/spargo/internal/store"
	"github.com/spargo-la/spargo/promote"
)

// Vector is a mutable vector, or row-major block of vectors, in device memory.
type Vector[T promote.Element] struct {
	handle
	holding *engine.Holding
	values  *store.Matrix // with no shape: a block may be longer than a matrix can be tall
}

// NewVector returns a copy of host on the device.
func NewVector[T promote.Element](dev *Device, host []T) (*Vector[T], error) {
	return newVector[T](dev, len(host), func(c *engine.Call, v *store.Matrix) { c.Write(v.Val, store.Host(host)) })
}

// MakeVector returns a vector of n zeros on the device.
func MakeVector[T promote.Element](dev *Device, n int) (*Vector[T], error) {
	if n < 0 {
		return nil, fault.New(fault.ErrShape, "MakeVector: the length %d is negative", n)
	}
	return newVector[T](dev, n, (*engine.Call).Clear)
}

func newVector[T promote.Element](dev *Device, n int, set func(*engine.Call, *store.Matrix)) (*Vector[T], error) {
	return vectorOf[T](dev, func(c *engine.Call) *store.Matrix {
		values := c.NewValues(&store.Matrix{Kind: store.Dense, Len: n}, promote.Of[T]())
		set(c, values)
		return values
	})
}

// vectorOf returns the vector that takes over a new array of values.
func vectorOf[T promote.Element](dev *Device, compute func(*engine.Call) *store.Matrix) (v *Vector[T], err error) {
	err = dev.do(func(c *engine.Call) {
		m := compute(c)
		values := &store.Matrix{Kind: store.Dense, Type: m.Type, Len: m.Len, Val: m.Val}
		v = &Vector[T]{space.OnDevice(func() (space.Device, error) { return openSpace[T](dev) }), c.Hold("vector", values), values}
	})
	return v, err
}

func (v *Vector[T]) held() *engine.Holding {
	if v == nil {
		return nil
	}
	return v.holding
}

// in returns a header of the caller's own over v's values.
func (v *Vector[T]) in(c *engine.Call) *store.Matrix {
	c.Use(v.held())
	return v.values.Clone()
}

// Len returns the number of values.
func (v *Vector[T]) Len() int { return v.values.Len }

// Read waits for the work queued so far and copies v to dst, of the same length.
func (v *Vector[T]) Read(dst []T) error {
	return v.held().Do(func(c *engine.Call) {
		plan.NeedLength("Read", v.Len(), len(dst))
		c.Read(store.Host(dst), v.values.Val)
	})
}

// Write copies src, of the same length, to v. src may be changed once it returns.
func (v *Vector[T]) Write(src []T) error {
	return v.held().Do(func(c *engine.Call) {
		plan.NeedLength("Write", v.Len(), len(src))
		c.Write(v.values.Val, store.Host(src))
	})
}

// CopyFrom copies src, of the same length and on the same device, to v.
func (v *Vector[T]) CopyFrom(src *Vector[T]) error {
	return v.with("CopyFrom", src, func(c *engine.Call, y, x *store.Matrix) {
		if v != src {
			c.Convert(y, x, step.Whole)
		}
	})
}

// with runs work on v and another vector of its length.
func (v *Vector[T]) with(name string, other *Vector[T], work func(c *engine.Call, v, other *store.Matrix)) error {
	return v.held().Do(func(c *engine.Call) {
		o := other.in(c)
		plan.NeedLength(name, v.Len(), o.Len)
		work(c, v.values, o)
	})
}

// Close lets go of the vector's memory.
func (v *Vector[T]) Close() error { return v.held().Close() }
