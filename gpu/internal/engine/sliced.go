package engine

import (
	"math"

	"github.com/spargo-la/spargo/gpu/internal/kernels"
	"github.com/spargo-la/spargo/internal/elem"
	"github.com/spargo-la/spargo/internal/step"
	"github.com/spargo-la/spargo/internal/store"
)

// sliced passes a Sliced matrix to a kernel, as sliced.cuh lays it out: Ptr
// holds the heads of its slices, Idx their codes, and Row the table of pairs.
type sliced struct{ *store.Matrix }

func slicer(m *store.Matrix, name string) kernel {
	return kernel{kernels.Module{File: kernels.Slice, S: m.Type}, name}
}

// Slice returns m in the layout that is quickest to apply.
func (c *Call) Slice(m *store.Matrix, coded bool) *store.Matrix {
	if m.Len == 0 || c.vendor {
		return m
	}
	if s := c.slice(m, coded); s != m || !coded {
		return s
	}
	return c.relabel(m)
}

// slice packs m unless its rows are too uneven. A thread walks each row, so a
// slice takes as long as its longest row.
func (c *Call) slice(m *store.Matrix, coded bool) *store.Matrix {
	mark, count, longestRow := c.Mark(), ceilDiv(m.Rows, step.SliceRows), min(96+m.Len>>15, 1<<20)
	s := &store.Matrix{Kind: store.Sliced, Type: m.Type, Rows: m.Rows, Cols: m.Cols, Len: m.Len, Ptr: c.alloc(16 * count)}
	if coded {
		const pairs, mostSamples = 256, 1 << 15
		s.Row = c.zeroed(pairs * (4 + elem.Size(m.Type)))
		samples, keys := min(m.Rows, mostSamples), c.zeroed(8*pairs)
		c.launch(slicer(m, "find_pairs"), blocksFor(samples, 1), s.Row, keys, m, samples, longestRow)
		if crowded(read[int](c, keys, pairs-1)) {
			s.Row = c.zeroed(pairs * (4 + elem.Size(m.Type)))
		}
	}
	words, values, totals := c.newOffsets(count, 0), c.newOffsets(count, 0), c.zeroed(16)
	c.launch(slicer(m, "measure_slices"), c.taskBlocks(blocksFor(m.Rows, 1)), s.Ptr, words, values, totals, m, s.Row, longestRow)
	sums := read[int](c, totals, 2)
	slots, tooLong := sums[0], sums[1] > 0
	if tooLong || slots > math.MaxInt32 {
		c.Release(mark, nil)
		return m
	}
	words, values = c.scan(words, count, slots), c.scan(values, count, slots)
	wordCount, valueCount := c.readOffsets(words, count, 1)[0], c.readOffsets(values, count, 1)[0]
	// Padding is free while the matrix stays in the cache.
	codeBytes, valueBytes := 4*step.SliceRows*wordCount, elem.Size(m.Type)*step.SliceRows*valueCount
	if codeBytes+valueBytes > max(c.config.CacheBytes/4, bytesIn(m)/4*5) {
		c.Release(mark, nil)
		return m
	}
	if s.Idx, s.Val = c.alloc(codeBytes), c.alloc(valueBytes); valueCount == slots {
		s.Row = store.Array{}
	}
	c.launch(slicer(m, "place_slices"), blocksFor(count, 1), s.Ptr, count, words, values)
	c.launch(slicer(m, "write_values"), blocksFor(m.Rows, 1), sliced{s}, m)
	bucketCount := min(count, 1<<14)
	buckets, owners := c.alloc(4*count), c.zeroed(4*bucketCount)
	c.launch(slicer(m, "write_codes"), blocksFor(m.Rows, 1), sliced{s}, m, buckets, owners, bucketCount)
	c.launch(slicer(m, "share_codes"), blocksFor(m.Rows, 1), sliced{s}, buckets, owners)
	c.Release(mark, s)
	return s
}

// Reslice gives new values to a layout that is not coded.
func (c *Call) Reslice(like, m *store.Matrix) *store.Matrix {
	if like.Kind != store.Sliced {
		return m
	}
	s := like.Clone()
	s.Type, s.Val = m.Type, c.alloc(elem.Size(m.Type)*like.Idx.Device.(*buffer).bytes/4) // a value for each code
	c.launch(slicer(m, "write_values"), blocksFor(m.Rows, 1), sliced{s}, m)
	return s
}

func (k typed) mulSliced(y *store.Matrix, alpha complex128, a, x *store.Matrix, beta complex128) {
	if x.Cols == 1 {
		run, blocks := k.slicedGrid(a, 0)
		k.launch(k.mixed(kernels.SlicedApply, a, "sliced_spmv"), blocks, y.Val, alpha, sliced{a}, x.Val, beta, run)
		return
	}
	name, shift := k.blockKernel("sliced_spmm", x.Cols)
	if bytes := x.Cols * elem.Size(k.t); bytes%128 == 0 && a.Len > 48*a.Rows {
		name, shift = "sliced_spmm_pairs", k.groupShift(bytes/32, 0)
	}
	run, blocks := k.slicedGrid(a, shift)
	k.launch(k.mixed(kernels.SlicedBlock, a, name), blocks, y.Val, alpha, sliced{a}, x.Val, beta, x.Cols, shift, run)
}

// slicedGrid returns how many tiles a block takes, and the number of blocks.
func (c *Call) slicedGrid(a *store.Matrix, shift int) (run, blocks int) {
	tiles, longest := blocksFor(a.Rows<<shift, 1), 1
	if shift > 0 {
		longest = 2
	} else if a.Row != (store.Array{}) {
		longest = 4
	}
	run = min(1+tiles/(8*c.residentBlocks()), longest)
	return run, ceilDiv(tiles, run)
}

func bytesIn(m *store.Matrix) (bytes int) {
	for _, a := range m.Arrays() {
		if b, ok := a.Device.(*buffer); ok {
			bytes += b.bytes
		}
	}
	return bytes
}

// crowded reports whether a pair may have found no place in the table. Which ones
// did would depend on timing, and so would the choice of kernel. Which places are taken does not.
func crowded(keys []int) bool {
	const probes = 32 // PROBES in slice.cu
	for i, run := 0, 0; i < len(keys)+probes; i++ {
		if run++; keys[i%len(keys)] == 0 {
			run = 0
		} else if run == probes {
			return true
		}
	}
	return false
}
