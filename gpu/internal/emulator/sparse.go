package emulator

import (
	"errors"

	"github.com/spargo-la/spargo/gpu/internal/driver"
	"github.com/spargo-la/spargo/promote"
)

// Sparse returns a stand-in for a vendor's library, written in plain Go. It
// checks the preconditions of [driver.Sparse] and takes workspace, so it tests
// its callers. It proves nothing about cuSPARSE or rocSPARSE.
func (d *Device) Sparse() (driver.Sparse, error) {
	if err := d.call("Sparse", func() error { return nil }); err != nil {
		return nil, err
	}
	return standIn{d}, nil
}

// standIn hands each call to the routines of its element type.
type standIn struct{ device *Device }

// routines is the stand-in for one element type, during one call.
type routines interface {
	mulBlock(y driver.Ptr, alpha complex128, a driver.CSR, x driver.Ptr, beta complex128, k int) error
	add(a, b driver.CSR) (driver.CSR, error)
	mul(a, b driver.CSR) (driver.CSR, error)
	transpose(a driver.CSR) (driver.CSR, error)
	analyse(a driver.CSR, lower bool, k int) (workspace driver.Ptr, err error)
	solve(x driver.Ptr, a driver.CSR, b driver.Ptr, lower bool, k int) error
}

func (standIn) Name() string {
	return "emulator stand-in (not a vendor library)"
}

// call runs work as one call of the device, with the routines for type t.
func (s standIn) call(name string, t promote.Type, alloc driver.Allocator, work func(routines) error) error {
	d := s.device
	// The allocator calls the device in its turn.
	nested := func(bytes int) (driver.Ptr, error) {
		d.busy.Store(false)
		defer d.busy.Store(true)
		return alloc(bytes)
	}
	return d.call(name, func() error {
		d.count(func(s *Stats) { s.VendorCalls++ })
		switch t {
		case promote.Float32:
			return work(typed[float32]{&d.heap, nested})
		case promote.Float64:
			return work(typed[float64]{&d.heap, nested})
		case promote.Complex64:
			return work(typed[complex64]{&d.heap, nested})
		case promote.Complex128:
			return work(typed[complex128]{&d.heap, nested})
		default:
			return faultf("no routines for %v", t)
		}
	})
}

func (s standIn) MulVec(y driver.Ptr, alpha complex128, a driver.CSR, x driver.Ptr, beta complex128, alloc driver.Allocator) error {
	return s.call("MulVec", a.Type, alloc, func(r routines) error { return r.mulBlock(y, alpha, a, x, beta, 1) })
}

func (s standIn) MulBlock(y driver.Ptr, alpha complex128, a driver.CSR, x driver.Ptr, beta complex128, k int, alloc driver.Allocator) error {
	return s.call("MulBlock", a.Type, alloc, func(r routines) error { return r.mulBlock(y, alpha, a, x, beta, k) })
}

func (s standIn) Add(a, b driver.CSR, alloc driver.Allocator) (c driver.CSR, err error) {
	err = s.call("Add", a.Type, alloc, func(r routines) error {
		c, err = r.add(a, b)
		return err
	})
	return c, err
}

func (s standIn) Mul(a, b driver.CSR, alloc driver.Allocator) (c driver.CSR, err error) {
	err = s.call("Mul", a.Type, alloc, func(r routines) error {
		c, err = r.mul(a, b)
		return err
	})
	return c, err
}

func (s standIn) Transpose(a driver.CSR, alloc driver.Allocator) (c driver.CSR, err error) {
	err = s.call("Transpose", a.Type, alloc, func(r routines) error {
		c, err = r.transpose(a)
		return err
	})
	return c, err
}

func (s standIn) Triangular(a driver.CSR, lower bool, k int, alloc driver.Allocator) (driver.Solver, error) {
	t := &solver{standIn: s, a: a, lower: lower, k: k}
	err := s.call("Triangular", a.Type, alloc, func(r routines) (err error) {
		t.workspace, err = r.analyse(a, lower, k)
		return err
	})
	if err != nil {
		return nil, err
	}
	return t, nil
}

type solver struct {
	standIn   standIn
	a         driver.CSR
	lower     bool
	k         int
	workspace driver.Ptr
	closed    bool
}

func (t *solver) Solve(x, b driver.Ptr) error {
	return t.standIn.call("Solve", t.a.Type, nil, func(r routines) error {
		if t.closed {
			return fault("the solver is closed")
		}
		if _, err := t.standIn.device.heap.bytes(t.workspace, 1); err != nil {
			return errors.Join(fault("the solver's workspace was freed"), err)
		}
		return r.solve(x, t.a, b, t.lower, t.k)
	})
}

func (t *solver) Close() error {
	return t.standIn.device.call("Solver.Close", func() error {
		t.closed = true
		return nil
	})
}
