package engine

import (
	"github.com/spargo-la/spargo/gpu/internal/kernels"
	"github.com/spargo-la/spargo/internal/elem"
	"github.com/spargo-la/spargo/internal/step"
	"github.com/spargo-la/spargo/internal/store"
)

// sliced passes a Sliced matrix to a kernel, as sliced.cuh lays it out: Ptr
// holds the heads of its slices, and Idx their slots and indices.
type sliced struct{ *store.Matrix }

func slicer(m *store.Matrix, name string) kernel {
	return kernel{kernels.Module{File: kernels.Slice, S: m.Type}, name}
}

// Slice packs m unless its rows are too uneven. A thread walks each row, so a
// slice takes as long as its longest row.
func (c *Call) Slice(m *store.Matrix, coded bool) *store.Matrix {
	if m.Len == 0 || c.vendor {
		return m
	}
	count, longestRow := ceilDiv(m.Rows, step.SliceRows), min(96+m.Len>>15, 1<<20)
	s := &store.Matrix{Kind: store.Sliced, Type: m.Type, Rows: m.Rows, Cols: m.Cols, Len: m.Len, Ptr: c.alloc(16 * count)}
	slots, words, values := c.newOffsets(count, 0), c.newOffsets(count, 0), c.newOffsets(count, 0)
	c.launch(slicer(m, "measure_slices"), blocksFor(m.Rows, 1), s.Ptr, slots, words, values, m, coded, longestRow)
	total := func(counts *offsets, largest int) int {
		*counts = c.scan(*counts, count, largest)
		return c.readOffsets(*counts, count, 1)[0]
	}
	// Below this many slots for each slice, a launch costs more than idle lanes do.
	const free = 1 << 12
	if all := total(&slots, count<<30); all*step.SliceRows > 5*m.Len/2+m.Rows+free*step.SliceRows || all >= 1<<30 {
		return m
	}
	s.Idx, s.Val = c.alloc(8*total(&words, 2*m.Len+count)), c.alloc(elem.Size(m.Type)*total(&values, m.Len))
	c.launch(slicer(m, "place_slices"), blocksFor(count, 1), s.Ptr, count, words, values)
	c.launch(slicer(m, "write_slices"), blocksFor(m.Rows, 1), sliced{s}, m, coded)
	return s
}

// Reslice gives new values to a layout that is not coded.
func (c *Call) Reslice(like, m *store.Matrix) *store.Matrix {
	if like.Kind != store.Sliced {
		return m
	}
	s := like.Clone()
	s.Type, s.Val = m.Type, c.alloc(elem.Size(m.Type)*m.Len)
	c.launch(slicer(m, "write_slices"), blocksFor(m.Rows, 1), sliced{&store.Matrix{Ptr: s.Ptr, Val: s.Val}}, m, false)
	return s
}

func (k typed) mulSliced(y *store.Matrix, alpha complex128, a, x *store.Matrix, beta complex128) {
	if x.Cols == 1 {
		k.launch(k.mixed(kernels.SlicedApply, a, "sliced_spmv"), blocksFor(a.Rows, 1), y.Val, alpha, sliced{a}, x.Val, beta)
		return
	}
	const depth = 4 // DEPTH in sliced_apply.cu
	name, shift := k.blockKernel("sliced_spmm", x.Cols)
	threads := ceilDiv(a.Rows, step.SliceRows) * step.SliceRows / depth << shift
	k.launch(k.mixed(kernels.SlicedApply, a, name), blocksFor(threads, 1), y.Val, alpha, sliced{a}, x.Val, beta, x.Cols, shift)
}

func bytesIn(m *store.Matrix) (bytes int) {
	for _, a := range m.Arrays() {
		if b, ok := a.Device.(*buffer); ok {
			bytes += b.bytes
		}
	}
	return bytes
}
