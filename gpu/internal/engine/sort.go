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
	m = k.sortByRow(k.sortByRow(m.T()).T())
	k.Release(mark, m)
	unique, count = k.mark(m.Len, func(set marks) {
		k.launch(untyped(kernels.Pattern, "mark_unique"), blocksFor(m.Len, 1), set, m.Row, m.Idx, m.Len)
	})
	return k.compressRows(m), unique, count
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
		return k.vendorTranspose(m)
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
	k.launch(untyped(kernels.Pattern, "compress_rows"), blocksFor(m.Rows+1, 1), c, m.Row)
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
