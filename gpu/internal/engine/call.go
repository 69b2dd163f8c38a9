package engine

import (
	"iter"
	"slices"

	"github.com/spargo-la/spargo/internal/elem"
	"github.com/spargo-la/spargo/internal/fault"
	"github.com/spargo-la/spargo/internal/step"
	"github.com/spargo-la/spargo/internal/store"
	"github.com/spargo-la/spargo/promote"
)

// Call is one turn on a device. It is the planner's step.Device, and fails by fault.Raise.
type Call struct {
	*Device
	vendor    bool
	allocated []*buffer // in order, each with a reference that Release or end drops
	pinned    []*buffer
	used      []*Holding
	args      []uint64
}

func (c *Call) end() {
	c.Release(0, nil)
	for _, b := range c.pinned {
		c.memory.release(b)
	}
	clear(c.pinned)
	clear(c.used)
	c.pinned, c.used = c.pinned[:0], c.used[:0]
	fault.Check(c.memory.takeErr())
}

// Mark returns a point to Release back to.
func (c *Call) Mark() int { return len(c.allocated) }

// Release frees what was allocated since mark, except the arrays of keep.
func (c *Call) Release(mark int, keep *store.Matrix) {
	recent := slices.DeleteFunc(c.allocated[mark:], func(b *buffer) bool {
		for kept := range buffersOf(keep) {
			if kept == b {
				return false
			}
		}
		c.memory.release(b)
		return true
	})
	c.allocated = c.allocated[:mark+len(recent)]
}

// Pin keeps m's arrays until the call ends.
func (c *Call) Pin(m *store.Matrix) { c.pinned = retain(c.pinned, m) }

// retain adds a reference to each of m's buffers, and appends them to list.
func retain(list []*buffer, m *store.Matrix) []*buffer {
	for b := range buffersOf(m) {
		b.refs++
		list = append(list, b)
	}
	return list
}

// buffersOf yields the buffers that m needs, or none if it is nil.
func buffersOf(m *store.Matrix) iter.Seq[*buffer] {
	return func(yield func(*buffer) bool) {
		for part := m; part != nil; part = part.ForBlocks {
			for _, a := range part.Arrays() {
				if b, ok := a.Device.(*buffer); ok && !yield(b) {
					return
				}
			}
		}
	}
}

// Limit returns the most bytes that a result may take.
func (c *Call) Limit() int { return c.config.MemoryLimit }

// Kernels returns the steps on type t.
func (c *Call) Kernels(t promote.Type) step.Kernels { return typed{c, t} }

// typed is the steps on one type.
type typed struct {
	*Call
	t promote.Type
}

// Sync waits for the work queued so far.
func (c *Call) Sync() { fault.Check(c.drv.Sync()) }

// InUse returns the bytes held by objects that are open.
func (c *Call) InUse() int { return c.memory.inUse }

// Trim frees forgotten objects and returns unused memory to the system.
func (c *Call) Trim() {
	c.memory.collect()
	c.memory.dropSpare()
	fault.Check(c.drv.Trim())
}

func (c *Call) alloc(bytes int) store.Array {
	b := fault.Must(c.memory.alloc(bytes))
	c.allocated = append(c.allocated, b)
	return store.Array{Device: b}
}

func (c *Call) zeroed(bytes int) store.Array {
	a := c.alloc(bytes)
	if bytes > 0 {
		fault.Check(c.drv.Clear(address(a), bytes))
	}
	return a
}

// offsets is an array of integers, 32-bit if the largest allows it.
type offsets struct{ store.Array }

func (o offsets) wide() bool {
	b, ok := o.Device.(*buffer)
	return ok && b.wide
}

func (o offsets) size() int {
	if o.wide() {
		return 8
	}
	return 4
}

func (c *Call) newOffsets(n, largest int) offsets {
	if largest <= c.config.NarrowLimit {
		return offsets{c.alloc(4 * n)}
	}
	a := c.alloc(8 * n)
	a.Device.(*buffer).wide = true
	return offsets{a}
}

// NewValues returns a matrix with the pattern of like and new values of type t.
func (c *Call) NewValues(like *store.Matrix, t promote.Type) *store.Matrix {
	m := like.Clone()
	m.Type = t
	m.CheckSize(c.Limit())
	m.Val = c.alloc(m.Len * elem.Size(t))
	return m
}

// newCSR returns an unwritten CSR matrix.
func (c *Call) newCSR(rows, cols, entries int, t promote.Type) *store.Matrix {
	m := c.NewValues(&store.Matrix{Kind: store.CSR, Rows: rows, Cols: cols, Len: entries}, t)
	m.Ptr, m.Idx = c.newOffsets(rows+1, entries).Array, c.alloc(4*entries)
	return m
}

// Empty returns a CSR matrix with no entries.
func (c *Call) Empty(rows, cols int, t promote.Type) *store.Matrix {
	m := c.newCSR(rows, cols, 0, t)
	fault.Check(c.drv.Clear(address(m.Ptr), 4*(rows+1)))
	return m
}
