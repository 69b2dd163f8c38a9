package engine

import (
	"github.com/spargo-la/spargo/gpu/internal/driver"
	"github.com/spargo-la/spargo/internal/cpu"
	"github.com/spargo-la/spargo/internal/elem"
	"github.com/spargo-la/spargo/internal/fault"
	"github.com/spargo-la/spargo/internal/par"
	"github.com/spargo-la/spargo/internal/store"
)

// Load uploads a host matrix, or checks that a device matrix can be used here.
func (c *Call) Load(m *store.Matrix) *store.Matrix {
	if h, ok := m.Owner.(*Holding); ok {
		c.Use(h)
		return h.matrix
	}
	if !m.Kind.HasValues() {
		return m
	}
	d := c.NewValues(m, m.Type)
	c.Write(d.Val, m.Val)
	if m.Kind.IsSparse() {
		d.Idx = c.upload(m.Idx)
	}
	switch m.Kind {
	case store.COO:
		d.Row = c.upload(m.Row)
	case store.CSR, store.CSC:
		ptr := store.View[int](m.Ptr)
		o, host := c.newOffsets(len(ptr), m.Len), m.Ptr
		if !o.wide() {
			host = store.Host(converted[int32](ptr))
		}
		c.Write(o.Array, host)
		d.Ptr = o.Array
	}
	return d
}

// Fetch downloads a matrix that is on this device.
func (c *Call) Fetch(m *store.Matrix) *store.Matrix {
	if m.Owner == nil {
		return m
	}
	return c.download(c.Load(m))
}

func converted[To, From int | int32](from []From) []To {
	to := store.Make[To](len(from))
	par.For(len(from), 1, func(lo, hi int) {
		for i := lo; i < hi; i++ {
			to[i] = To(from[i])
		}
	})
	return to
}

func (c *Call) upload(host store.Array) store.Array {
	a := c.alloc(len(store.View[byte](host)))
	c.Write(a, host)
	return a
}

// Write copies a host array to the start of a device array.
func (c *Call) Write(device, host store.Array) {
	if bytes := store.View[byte](host); len(bytes) > 0 {
		fault.Check(c.drv.Upload(address(device), bytes))
	}
}

// Read fills a host array from the start of a device array.
func (c *Call) Read(host, device store.Array) {
	if bytes := store.View[byte](host); len(bytes) > 0 {
		fault.Check(c.drv.Download(bytes, address(device)))
	}
}

func read[T any](c *Call, device store.Array, n int) []T {
	host := store.Make[T](n)
	c.Read(store.Host(host), device)
	return host
}

// readOffsets returns n of o's values, from position first on.
func (c *Call) readOffsets(o offsets, first, n int) []int {
	from := skip(o.Array, first*o.size())
	if o.wide() {
		return read[int](c, from, n)
	}
	return converted[int](read[int32](c, from, n))
}

func (c *Call) download(d *store.Matrix) *store.Matrix {
	if !d.Kind.HasValues() {
		return d
	}
	m := cpu.Device{}.NewValues(d, d.Type)
	c.Read(m.Val, d.Val)
	if d.Kind.IsSparse() {
		m.Idx = store.Host(read[int32](c, d.Idx, d.Len))
	}
	switch d.Kind {
	case store.COO:
		m.Row = store.Host(read[int32](c, d.Row, d.Len))
	case store.CSR:
		m.Ptr = store.Host(c.readOffsets(offsets{d.Ptr}, 0, d.Rows+1))
	case store.CSC:
		m.Ptr = store.Host(c.readOffsets(offsets{d.Ptr}, 0, d.Cols+1))
	}
	return m
}

// copyItems copies n items of the given size between device arrays.
func (c *Call) copyItems(to store.Array, at int, from store.Array, first, n, size int) {
	if n > 0 {
		fault.Check(c.drv.Copy(address(to)+driver.Ptr(at*size), address(from)+driver.Ptr(first*size), n*size))
	}
}

// Clear sets m's values to zero.
func (c *Call) Clear(m *store.Matrix) {
	if m.Len > 0 {
		fault.Check(c.drv.Clear(address(m.Val), m.Len*elem.Size(m.Type)))
	}
}
