package engine

import (
	"errors"
	"sync/atomic"
	"weak"

	"github.com/spargo-la/spargo/internal/fault"
	"github.com/spargo-la/spargo/internal/store"
)

// Holding keeps device memory alive for a user's matrix, vector or operator,
// until it is closed or forgotten.
type Holding struct {
	dev    *Device
	what   string
	claim  *claim
	matrix *store.Matrix // if the holding is a matrix's Owner
	closed atomic.Bool
}

// Hold keeps the arrays of ms beyond this call. what names them in errors.
func (c *Call) Hold(what string, ms ...*store.Matrix) *Holding {
	h := &Holding{dev: c.Device, what: what, claim: &claim{}}
	h.claim.holder = weak.Make(h)
	c.memory.claims[h.claim] = struct{}{}
	c.Rehold(h, ms...)
	if c.memory.inUse > c.memory.collectAt {
		c.memory.collect()
	}
	return h
}

// Rehold makes h keep the arrays of ms in place of those it has.
func (c *Call) Rehold(h *Holding, ms ...*store.Matrix) {
	c.Use(h)
	old := h.claim.buffers
	h.claim.buffers = nil
	for _, m := range ms {
		h.claim.buffers = retain(h.claim.buffers, m)
	}
	for _, b := range old {
		c.memory.release(b)
	}
}

// Own returns m as a user's matrix, with the Holding that is its Owner.
func (c *Call) Own(m *store.Matrix) (*store.Matrix, *Holding) {
	h := c.Hold("matrix", m)
	h.matrix = m
	owned := m.Clone()
	owned.Owner = h
	return owned, h
}

// Use checks that h is open and on this device, and keeps it from being
// collected during the call.
func (c *Call) Use(h *Holding) {
	fault.Check(h.Err())
	if h.dev != c.Device {
		fault.Raise(ErrOtherDevice, "a %s belongs to another Device (%s) than the one doing the work (%s)", h.what, h.dev.info.Name, c.info.Name)
	}
	c.used = append(c.used, h)
}

// Err says why h cannot be used, or is nil.
func (h *Holding) Err() error {
	switch {
	case h == nil:
		return fault.New(fault.ErrData, "a device object is nil or was not made by its constructor")
	case h.closed.Load():
		return fault.New(fault.ErrClosed, "the %s is closed", h.what)
	case h.dev.closed.Load():
		return errDeviceClosed
	}
	return nil
}

// Do runs work on h's device, if h is open.
func (h *Holding) Do(work func(c *Call)) error {
	if h == nil {
		return h.Err()
	}
	return h.dev.Do(func(c *Call) {
		c.Use(h)
		work(c)
	})
}

// Download copies the matrix that h owns to the host.
func (h *Holding) Download() (m *store.Matrix, err error) {
	err = h.Do(func(c *Call) { m = c.download(h.matrix) })
	return m, err
}

// Close lets go of the memory. Later calls do nothing.
func (h *Holding) Close() error {
	err := h.Do(func(c *Call) {
		h.closed.Store(true)
		c.memory.drop(h.claim)
	})
	if h == nil || errors.Is(err, fault.ErrClosed) {
		return nil
	}
	return err
}
