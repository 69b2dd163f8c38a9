package engine

import (
	"math"
	"slices"

	"github.com/spargo-la/spargo/gpu/internal/kernels"
	"github.com/spargo-la/spargo/internal/elem"
	"github.com/spargo-la/spargo/internal/step"
	"github.com/spargo-la/spargo/internal/store"
)

// sliced passes a Sliced matrix to a kernel, as sliced.cuh lays it out: Ptr
// holds the heads of its slices, Idx their codes, and Row the table of pairs.
type sliced struct{ *store.Matrix }

// rowApart is a row that is too long for its slice, and where its entries are in CSR.
type rowApart struct{ row, first, len int }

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

// longestSliced returns the length of the longest row that a slice takes. A thread
// walks each row, so a longer one would hold up the product.
func longestSliced(m *store.Matrix) int { return min(96+m.Len>>15, 1<<20) }

// slice packs m unless its rows are too uneven. A few long rows stay in m, which is then kept as ForBlocks.
func (c *Call) slice(m *store.Matrix, coded bool) *store.Matrix {
	mark, count, longestRow := c.Mark(), ceilDiv(m.Rows, step.SliceRows), longestSliced(m)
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
	mostLong := min(8*m.Len/c.config.CacheBytes, 32) // each takes launches of its own
	words, values, totals := c.newOffsets(count, 0), c.newOffsets(count, 0), c.zeroed(8*(2+3*mostLong))
	c.launch(slicer(m, "measure_slices"), c.taskBlocks(blocksFor(m.Rows, 1)), s.Ptr, words, values, totals, m, s.Row, longestRow, mostLong)
	sums := read[int](c, totals, 2+3*mostLong)
	slots, long, packedLen := sums[0], sums[1], m.Len
	if long > mostLong || slots > math.MaxInt32 {
		c.Release(mark, nil)
		return m
	}
	for row := range slices.Chunk(sums[2:2+3*long], 3) {
		heads := s.Ptr.Device.(*buffer)
		heads.apart = append(heads.apart, rowApart{row[0], row[1], row[2]})
		s.ForBlocks, packedLen = m, packedLen-row[2]
	}
	words, values = c.scan(words, count, slots), c.scan(values, count, slots)
	wordCount, valueCount := c.readOffsets(words, count, 1)[0], c.readOffsets(values, count, 1)[0]
	// Padding is free while the matrix stays in the cache.
	codeBytes, valueBytes := 4*step.SliceRows*wordCount, elem.Size(m.Type)*step.SliceRows*valueCount
	if csrBytes := bytesIn(m) - (m.Len-packedLen)*(4+elem.Size(m.Type)); packedLen < m.Len/2 || codeBytes+valueBytes > max(c.config.CacheBytes/4, csrBytes/4*5) {
		c.Release(mark, nil)
		return m
	}
	if s.Idx, s.Val = c.alloc(codeBytes), c.alloc(valueBytes); valueCount == slots {
		s.Row = store.Array{}
	}
	c.launch(slicer(m, "place_slices"), blocksFor(count, 1), s.Ptr, count, words, values)
	c.launch(slicer(m, "write_values"), blocksFor(m.Rows, 1), sliced{s}, m, longestRow)
	bucketCount := min(count, 1<<14)
	buckets, owners := c.alloc(4*count), c.zeroed(4*bucketCount)
	c.launch(slicer(m, "write_codes"), blocksFor(m.Rows, 1), sliced{s}, m, longestRow, buckets, owners, bucketCount)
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
	c.launch(slicer(m, "write_values"), blocksFor(m.Rows, 1), sliced{s}, m, longestSliced(m))
	if len(s.Ptr.Device.(*buffer).apart) > 0 {
		s.ForBlocks = m
	}
	return s
}

func (k typed) mulSliced(y *store.Matrix, alpha complex128, a, x *store.Matrix, beta complex128) {
	k.mulSlices(y, alpha, a, x, beta)
	for _, r := range a.Ptr.Device.(*buffer).apart {
		// Dense stands for the offsets of one row.
		row := &store.Matrix{Kind: store.Dense, Type: a.Type, Rows: 1, Cols: r.len, Len: r.len,
			Idx: skip(a.ForBlocks.Idx, 4*r.first), Val: skip(a.ForBlocks.Val, elem.Size(a.Type)*r.first)}
		k.Apply(&store.Matrix{Len: x.Cols, Val: skip(y.Val, r.row*x.Cols*elem.Size(k.t))}, alpha, row, x, 1)
	}
}

func (k typed) mulSlices(y *store.Matrix, alpha complex128, a, x *store.Matrix, beta complex128) {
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
	for b := range buffersOf(m) {
		bytes += b.bytes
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
