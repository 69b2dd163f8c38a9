package engine

import (
	"slices"

	"github.com/spargo-la/spargo/gpu/internal/kernels"
	"github.com/spargo-la/spargo/internal/elem"
	"github.com/spargo-la/spargo/internal/step"
	"github.com/spargo-la/spargo/internal/store"
	"github.com/spargo-la/spargo/promote"
)

func (k typed) Join(rows, cols int, bands []step.Band) *store.Matrix {
	total := 0
	for _, band := range bands {
		total += entriesIn(band)
	}
	c := k.newCSR(rows, cols, total, k.t)
	written, base := 0, 0
	place := func(b step.Block) {
		blocks := max(blocksFor(b.Len, mapItems), blocksFor(b.Top+b.Rows+1-written, 1))
		k.launch(k.kernel(kernels.Rearrange, "place_block"), blocks, c, written, b.Top, base, b.Matrix, b.Left)
		written = b.Top + b.Rows + 1
	}
	skipTo := func(row int) {
		if row >= written {
			place(step.Block{Matrix: &store.Matrix{}, Top: row})
		}
	}
	for _, band := range bands {
		if len(band) == 1 {
			place(band[0])
		} else {
			skipTo(band[0].Top - 1)
			k.placeBand(c, base, band)
			written = band[0].Top + band[0].Rows + 1
		}
		base += entriesIn(band)
	}
	skipTo(rows)
	return c
}

func entriesIn(band step.Band) (entries int) {
	for _, b := range band {
		entries += b.Len
	}
	return entries
}

// placeBand copies blocks that stand side by side to c, from entry base on.
func (k typed) placeBand(c *store.Matrix, base int, band step.Band) {
	mark, top, rows := k.Mark(), band[0].Top, band[0].Rows
	k.args = k.args[:0]
	for _, b := range band {
		k.pack(b.Matrix)
		k.pack(b.Left)
	}
	table := k.upload(store.Host(k.args))
	pieces := &store.Matrix{Kind: store.CSR, Rows: rows * len(band), Len: entriesIn(band)}
	pieces.Ptr = k.newOffsets(pieces.Rows+1, pieces.Len).Array
	k.launch(k.kernel(kernels.Rearrange, "band_offsets"), blocksFor(rows+1, 1), c, top, base, pieces, table, len(band))
	k.launch(k.kernel(kernels.Rearrange, "place_band"), k.entryBlocks(pieces.Len), c, base, pieces, table, len(band))
	k.Release(mark, nil)
}

func (k typed) Crop(m *store.Matrix, w store.Window) *store.Matrix {
	if w.IsRectangle() && w.C1-w.C0 == m.Cols {
		return k.rowRange(m, w.R0, w.R1)
	}
	return k.takeRuns(m, w.R1-w.R0, store.Array{}, w, m.Len)
}

func (k typed) CropDense(m *store.Matrix, w store.Window) *store.Matrix {
	c := k.NewValues(store.Header(store.Dense, w.R1-w.R0, w.C1-w.C0), k.t)
	k.launch(k.kernel(kernels.Rearrange, "crop_dense"), blocksFor(c.Len, mapItems), c, m, w)
	return c
}

func (k typed) PickRows(m *store.Matrix, rows []int32) *store.Matrix {
	return k.takeRuns(m, len(rows), k.upload(store.Host(rows)), store.Whole(m.Rows, m.Cols), len(rows)*min(m.Len, m.Cols))
}

// takeRuns returns n rows of m, cut to a window: the listed ones, or with no
// list the window's. They have at most mostEntries.
func (k typed) takeRuns(m *store.Matrix, n int, rows store.Array, w store.Window, mostEntries int) *store.Matrix {
	firsts, counts := k.newOffsets(n, m.Len), k.newOffsets(n, 0)
	k.launch(k.kernel(kernels.Rearrange, "find_runs"), blocksFor(n, 1), firsts, counts, n, m, rows, w)
	c := k.fromCounts(n, w.C1-w.C0, counts, mostEntries)
	k.launch(k.kernel(kernels.Rearrange, "copy_runs"), k.entryBlocks(c.Len), c, m, firsts, w.C0)
	return c
}

func (k typed) PickCols(m *store.Matrix, cols []int32) *store.Matrix {
	if m.Cols <= 4*(m.Len+len(cols)) {
		if c := k.renumberCols(m, cols); c != nil {
			return c
		}
		return k.Transpose(k.PickRows(k.Transpose(m), cols))
	}
	// Offsets for all columns would be far larger than the job, so each is searched for.
	n, byColumn := len(cols), k.sortByRow(k.Expand(m).T())
	firsts, counts := k.newOffsets(n, m.Len), k.newOffsets(n, 0)
	k.launch(k.kernel(kernels.Rearrange, "search_runs"), blocksFor(n, 1), firsts, counts, n, k.upload(store.Host(cols)), byColumn.Row, m.Len)
	c := k.fromCounts(n, m.Rows, counts, n*min(m.Len, m.Rows))
	k.launch(k.kernel(kernels.Rearrange, "copy_runs"), k.entryBlocks(c.Len), c, &store.Matrix{Idx: byColumn.Idx, Val: byColumn.Val}, firsts, 0)
	return k.Transpose(c)
}

// renumberCols is PickCols with no transposition. It returns nil if the list has
// repeats, or a row is too long to be sorted by comparing all of its pairs.
func (k typed) renumberCols(m *store.Matrix, cols []int32) *store.Matrix {
	if k.hasRowOver(shortRow, m) {
		return nil
	}
	mark, n, places, repeats := k.Mark(), len(cols), k.zeroed(4*m.Cols), k.zeroed(8)
	k.launch(k.kernel(kernels.Rearrange, "find_places"), blocksFor(n, 1), places, repeats, k.upload(store.Host(cols)), n)
	if read[int](k.Call, repeats, 1)[0] != 0 {
		k.Release(mark, nil)
		return nil
	}
	placed := m.Clone()
	placed.Idx = typed{k.Call, promote.Float32}.pickValues(m, m.Idx, &store.Matrix{Len: m.Cols, Val: places}).Val
	kept, count := k.mark(m.Len, func(set marks) {
		k.launch(k.kernel(kernels.Rearrange, "mark_placed"), blocksFor(m.Len, 1), set, placed.Idx, m.Len)
	})
	c := k.newCSR(m.Rows, n, count, k.t)
	k.markedOffsets(c, m, kept, strided(0))
	k.launch(k.kernel(kernels.Sort, "sort_rows"), k.entryBlocks(m.Len), c, placed, 1)
	return c
}

// hasRowOver reports whether any of these is CSR with a row longer than length.
func (c *Call) hasRowOver(length int, ms ...*store.Matrix) bool {
	ms = slices.DeleteFunc(ms, func(m *store.Matrix) bool { return m.Kind != store.CSR || min(m.Len, m.Cols) <= length })
	return len(ms) > 0 && c.longestRow(ms...) > length
}

func (c *Call) longestRow(ms ...*store.Matrix) int {
	longest := c.zeroed(8)
	for _, m := range ms {
		c.launch(untyped(kernels.Pattern, "longest_row"), min(blocksFor(m.Rows, 1), c.residentBlocks()), longest, m)
	}
	return read[int](c, longest, 1)[0]
}

func (k typed) PickCells(m *store.Matrix, rows, cols []int32) *store.Matrix {
	c := k.NewValues(store.Header(store.Dense, len(rows), len(cols)), k.t)
	k.launch(k.kernel(kernels.Rearrange, "pick_cells"), blocksFor(c.Len, mapItems), c, m, k.upload(store.Host(rows)), k.upload(store.Host(cols)))
	return c
}

func (k typed) Paste(y *store.Matrix, b step.Block) {
	k.launch(k.kernel(kernels.Rearrange, "paste"), blocksFor(b.Len, 1), y, b.Matrix, b.Top, b.Left)
}

func (k typed) Diagonal(m *store.Matrix, top, left, n int) *store.Matrix {
	d := k.NewValues(store.Header(store.Diag, n, n), k.t)
	k.launch(k.kernel(kernels.Rearrange, "take_diagonal"), blocksFor(n, mapItems), d.Val, m, top, left, n)
	return d
}

func (c *Call) entryRange(m *store.Matrix, lo, hi int) (first, end int) {
	if hi-lo == m.Rows {
		return 0, m.Len
	}
	return c.readOffsets(offsets{m.Ptr}, lo, 1)[0], c.readOffsets(offsets{m.Ptr}, hi, 1)[0]
}

// rowRange returns rows lo to hi of a CSR matrix.
func (c *Call) rowRange(m *store.Matrix, lo, hi int) *store.Matrix {
	if hi-lo == m.Rows {
		return m
	}
	first, end := c.entryRange(m, lo, hi)
	part := c.newCSR(hi-lo, m.Cols, end-first, m.Type)
	c.copyOffsets(offsets{part.Ptr}, offsets{m.Ptr}, lo, hi-lo+1)
	c.copyItems(part.Idx, 0, m.Idx, first, part.Len, 4)
	c.copyItems(part.Val, 0, m.Val, first, part.Len, elem.Size(m.Type))
	return part
}
