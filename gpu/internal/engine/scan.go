package engine

import (
	"github.com/spargo-la/spargo/gpu/internal/kernels"
	"github.com/spargo-la/spargo/internal/store"
)

// scanTile is SCAN_TILE in pattern.cu.
const scanTile = 8 * kernels.Block

// scan returns the n+1 running sums of n counts, which add up to at most largest.
func (c *Call) scan(counts offsets, n, largest int) offsets {
	tiles := n/scanTile + 1
	var tileSums offsets
	if tiles > 1 {
		totals := c.newOffsets(tiles, largest)
		c.launch(untyped(kernels.Pattern, "scan_totals"), tiles, totals, counts, n)
		tileSums = c.scan(totals, tiles, largest)
	}
	sums := c.newOffsets(n+1, largest)
	c.launch(untyped(kernels.Pattern, "scan"), tiles, sums, counts, n, tileSums)
	return sums
}

// fromCounts returns a CSR matrix with unwritten entries, whose rows have the
// given lengths. Those add up to at most largest.
func (k typed) fromCounts(rows, cols int, counts offsets, largest int) *store.Matrix {
	sums := k.scan(counts, rows, largest)
	c := k.NewValues(&store.Matrix{Kind: store.CSR, Rows: rows, Cols: cols, Len: k.readOffsets(sums, rows, 1)[0]}, k.t)
	if sums.wide() && c.Len <= k.config.NarrowLimit {
		narrow := k.newOffsets(rows+1, c.Len)
		k.copyOffsets(narrow, sums, 0, rows+1)
		sums = narrow
	}
	c.Ptr, c.Idx = sums.Array, k.alloc(4*c.Len)
	return c
}

// copyOffsets sets to the n values of from that start at first, less the first of them.
func (c *Call) copyOffsets(to, from offsets, first, n int) {
	c.launch(untyped(kernels.Pattern, "copy_offsets"), blocksFor(n, 1), to, from, first, n)
}

// marks is a set of positions: the Marks of matrix.cuh.
type marks struct {
	bits   store.Array
	counts offsets
}

// mark has record fill a set of positions below n, and returns it ready for
// counting, with its size.
func (c *Call) mark(n int, record func(marks)) (m marks, size int) {
	words := ceilDiv(n, c.info.Wave)
	m = marks{c.alloc(words * c.info.Wave / 8), c.newOffsets(words, 0)}
	record(m)
	m.counts = c.scan(m.counts, words, n)
	return m, c.readOffsets(m.counts, words, 1)[0]
}

// markedOffsets writes out's offsets: those in base, plus the marked entries of m.
func (c *Call) markedOffsets(out, m *store.Matrix, set marks, base any) {
	c.launch(untyped(kernels.Pattern, "marked_offsets"), blocksFor(m.Rows+1, 1), out, m, set, base)
}
