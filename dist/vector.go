package dist

import (
	"github.com/spargo-la/spargo/gpu"
	"github.com/spargo-la/spargo/internal/cpu"
	"github.com/spargo-la/spargo/internal/elem"
	"github.com/spargo-la/spargo/internal/fault"
	"github.com/spargo-la/spargo/internal/space"
	"github.com/spargo-la/spargo/internal/store"
	"github.com/spargo-la/spargo/promote"
)

type handle = space.Handle

// Vector is a mutable vector of which each rank holds a contiguous part. A
// float16 matrix acts on vectors of float32.
type Vector[T promote.Number] struct {
	handle
	comm   *Comm
	layout layout
	gpu    *gpu.Device
	local  any  // a []T, or with a GPU a *gpu.Vector[T]
	isWork bool // a method of package solve made it, and will soon take a sum
}

// MakeVector returns a vector of n zeros. It is collective.
func MakeVector[T promote.Number](c *Comm, n int, options ...Option) (*Vector[T], error) {
	p := place(options)
	return newVector(c, p.gpu, func() layout { return c.spread("rows", promote.Of[T](), n, p.rows) }, func(*Vector[T]) {})
}

// NewVector returns the vector that has a copy of each rank's local values, one
// after another. It is collective.
func NewVector[T promote.Number](c *Comm, local []T, options ...Option) (*Vector[T], error) {
	return newVector(c, place(options).gpu, func() layout {
		owned := len(local)
		total := []float64{float64(owned)}
		c.team.Sum(total...)
		return c.spread("rows", promote.Of[T](), int(total[0]), &owned)
	}, func(v *Vector[T]) { fault.Check(v.Write(local)) })
}

func newVector[T promote.Number](c *Comm, dev *gpu.Device, spread func() layout, fill func(*Vector[T])) (v *Vector[T], err error) {
	err = c.agree(func() {
		l := spread()
		v = wrap[T](c, l, dev, makeLocal[T](dev, l.of(c.Rank()).Len()))
		fill(v)
	})
	if err != nil {
		_ = v.Close() // the first error is the one to report
		return nil, err
	}
	return v, nil
}

func makeLocal[T promote.Number](dev *gpu.Device, n int) any {
	if dev != nil {
		return fault.Must(gpu.MakeVector[T](dev, n))
	}
	return makeSlice[T](n)
}

func makeSlice[T promote.Number](n int) []T {
	if size, limit := elem.Size(promote.Of[T]()), (cpu.Device{}).Limit(); n > limit/size {
		fault.Raise(fault.ErrTooLarge, "%d values of %d bytes are more than the limit of %d bytes", n, size, limit)
	}
	return store.Make[T](n)
}

func wrap[T promote.Number](c *Comm, l layout, dev *gpu.Device, local any) *Vector[T] {
	part := space.Part{Group: (*group)(c), First: l[c.Rank()], Total: l.length(), Wrap: func(local any) any {
		work := wrap[T](c, l, dev, local)
		work.isWork = true
		return work
	}}
	return &Vector[T]{handle: space.Spread(local, part), comm: c, layout: l, gpu: dev, local: local}
}

// commOf returns the Comm of the first vector that has one.
func commOf[T promote.Number](vectors ...*Vector[T]) *Comm {
	for _, v := range vectors {
		if v != nil && v.comm != nil {
			return v.comm
		}
	}
	return nil
}

// need raises an error unless v is spread and kept as given.
func (v *Vector[T]) need(name string, c *Comm, l layout, dev *gpu.Device) {
	switch {
	case commOf(v) == nil:
		fault.Raise(fault.ErrData, "%s is nil or was not made by its constructor", name)
	case v.comm != c:
		fault.Raise(fault.ErrData, "%s belongs to another Comm", name)
	case v.Len() != l.length():
		fault.Raise(fault.ErrShape, "%s has %d values, but needs %d", name, v.Len(), l.length())
	case v.layout.of(c.Rank()) != l.of(c.Rank()):
		has, needs := v.layout.of(c.Rank()), l.of(c.Rank())
		fault.Raise(fault.ErrShape, "%s is spread differently: this rank has [%d:%d], but needs [%d:%d]", name, has.Lo, has.Hi, needs.Lo, needs.Hi)
	case v.gpu != dev:
		fault.Raise(gpu.ErrOtherDevice, "%s is not on the device that does the work", name)
	}
}

// Len returns the number of values on all ranks together.
func (v *Vector[T]) Len() int { return v.layout.length() }

// Range returns the indices from lo up to hi that this rank holds.
func (v *Vector[T]) Range() (lo, hi int) { return v.layout[v.comm.Rank()], v.layout[v.comm.Rank()+1] }

// Local returns this rank's values, not a copy, or nil if they are on a GPU.
func (v *Vector[T]) Local() []T {
	local, _ := v.local.([]T)
	return local
}

// LocalGPU returns this rank's values, not a copy, or nil if they are on the CPU.
func (v *Vector[T]) LocalGPU() *gpu.Vector[T] {
	local, _ := v.local.(*gpu.Vector[T])
	return local
}

// Read copies this rank's values to dst, of the same length. It is not collective.
func (v *Vector[T]) Read(dst []T) error {
	if commOf(v) != nil && v.gpu != nil {
		return v.LocalGPU().Read(dst)
	}
	return v.onHost("Read", len(dst), func() { copy(dst, v.Local()) })
}

// Write copies src, of the same length, to this rank's values. It is not collective.
func (v *Vector[T]) Write(src []T) error {
	if commOf(v) != nil && v.gpu != nil {
		return v.LocalGPU().Write(src)
	}
	return v.onHost("Write", len(src), func() { copy(v.Local(), src) })
}

func (v *Vector[T]) onHost(name string, n int, move func()) error {
	switch {
	case commOf(v) == nil:
		return fault.New(fault.ErrData, "%s: the vector is nil or was not made by its constructor", name)
	case n != len(v.Local()):
		return fault.New(fault.ErrShape, "%s: this rank has %d values, not %d", name, len(v.Local()), n)
	}
	move()
	return nil
}

// Close lets go of this rank's GPU memory, if it has any. It is not collective.
func (v *Vector[T]) Close() error {
	if v == nil {
		return nil
	}
	return v.LocalGPU().Close()
}
