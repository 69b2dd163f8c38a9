package engine

import (
	"math/bits"

	"github.com/spargo-la/spargo/gpu/internal/kernels"
	"github.com/spargo-la/spargo/internal/elem"
	"github.com/spargo-la/spargo/internal/store"
)

func (k typed) Assemble(m *store.Matrix) *store.Matrix {
	sorted, unique, count := k.sortTriplets(m)
	if count < m.Len {
		return k.keepMarked(sorted, unique, count, true)
	}
	return sorted
}

// sortTriplets returns COO in CSR arrays with its duplicates in order, and
// marks and counts the first entry at each position.
func (k typed) sortTriplets(m *store.Matrix) (sorted *store.Matrix, unique marks, count int) {
	mark := k.Mark()
	if m.Cols > 1<<digitBits && k.hasShortRows(m) {
		m = k.sortByRow(m)
		sorted = k.sortShortRows(k.compressRows(m))
	}
	if sorted == nil {
		m = k.sortByRow(k.sortByRow(m.T()).T())
		sorted = k.compressRows(m)
	}
	sorted.Row = m.Row
	k.Release(mark, sorted)
	unique, count = k.mark(m.Len, func(set marks) {
		k.launch(untyped(kernels.Pattern, "mark_unique"), blocksFor(m.Len, 1), set, m.Row, sorted.Idx, m.Len)
	})
	sorted.Row = store.Array{}
	return sorted, unique, count
}

// shortRow is the length up to which comparing all pairs in a row beats the passes of a radix sort.
const shortRow = 128

// hasShortRows guesses, from how often two sampled triplets share a row, whether most lie in short rows.
func (c *Call) hasShortRows(m *store.Matrix) bool {
	if m.Len < 2 || m.Len/shortRow > m.Rows {
		return false
	}
	step := 1 + bits.Len(uint(m.Len>>16))*16
	samples, buckets := m.Len/step, min(m.Rows, m.Len)
	counts, pairs := c.zeroed(4*buckets), c.zeroed(8)
	c.launch(untyped(kernels.Pattern, "count_sampled_pairs"), blocksFor(samples, 1), pairs, counts, buckets, m.Row, samples, step)
	return 2*read[int](c, pairs, 1)[0]*step <= shortRow*samples
}

// sortShortRows sorts each row of m, and keeps the order of duplicates. It returns nil
// if one row alone would take long.
func (k typed) sortShortRows(m *store.Matrix) *store.Matrix {
	if k.longestRow(m) > 8*shortRow {
		return nil
	}
	c := k.NewValues(m, k.t)
	c.Idx = k.alloc(4 * m.Len)
	k.launch(k.kernel(kernels.Sort, "sort_rows"), k.entryBlocks(m.Len), c, m, 0)
	return c
}

func (k typed) Transpose(m *store.Matrix) *store.Matrix {
	switch {
	case m.Kind == store.Dense:
		const side = 32 // SIDE in elementwise.cu
		c := k.NewValues(m, k.t)
		c.Rows, c.Cols = m.Cols, m.Rows
		k.launch(k.kernel(kernels.Elementwise, "transpose_dense"), ceilDiv(m.Rows, side)*ceilDiv(m.Cols, side), c.Val, m.Val, m.Rows, m.Cols)
		return c
	case k.vendorTransposes(m):
		if t := k.vendorTranspose(m); t != nil {
			return t
		}
	}
	return k.compressRows(k.sortByRow(k.Expand(m).T()))
}

// sortByRow sorts triplets by row, and keeps their order within each.
func (k typed) sortByRow(m *store.Matrix) *store.Matrix { return k.sortByRowBits(m, 0) }

const digitBits = 8

// sortByRowBits is sortByRow, blind to the rows' lowest bits.
func (k typed) sortByRowBits(m *store.Matrix, lowest int) *store.Matrix {
	tile := 16 * kernels.Block // TILE in sort.cu
	if elem.Size(k.t) > 8 {
		tile /= 2
	}
	tiles, mark := ceilDiv(m.Len, tile), k.Mark()
	for shift := lowest; shift < bits.Len(uint(m.Rows-1)) && m.Len > 1; shift += digitBits {
		counts := k.newOffsets(tiles<<digitBits, 0)
		k.launch(k.kernel(kernels.Sort, "count_digits"), tiles, counts, m.Row, m.Len, shift)
		destinations := k.scan(counts, tiles<<digitBits, m.Len)
		next := k.NewValues(m, k.t)
		next.Row, next.Idx = k.alloc(4*m.Len), k.alloc(4*m.Len)
		k.launch(k.kernel(kernels.Sort, "move_by_digit"), tiles, next.Row, next.Idx, next.Val, m.Row, m.Idx, m.Val, m.Len, shift, destinations)
		m = next
		k.Release(mark, m)
	}
	return m
}

// compressRows returns triplets that are sorted by row in CSR arrays.
func (k typed) compressRows(m *store.Matrix) *store.Matrix {
	c := m.Clone()
	c.Kind, c.Row = store.CSR, store.Array{}
	c.CheckSize(k.Limit())
	c.Ptr = k.newOffsets(m.Rows+1, m.Len).Array
	k.launch(untyped(kernels.Pattern, "compress_rows"), k.entryBlocks(m.Rows+1), c, m.Row)
	return c
}

// countUp lists the numbers below n.
func (c *Call) countUp(n int) store.Array {
	list := c.alloc(4 * n)
	c.launch(untyped(kernels.Pattern, "count_up"), blocksFor(n, mapItems), list, n)
	return list
}

func (c *Call) invert(permutation store.Array, n int) store.Array {
	inverse := c.alloc(4 * n)
	c.launch(untyped(kernels.Pattern, "invert"), blocksFor(n, 1), inverse, permutation, n)
	return inverse
}
