package engine

import (
	"github.com/spargo-la/spargo/gpu/internal/kernels"
	"github.com/spargo-la/spargo/internal/step"
	"github.com/spargo-la/spargo/internal/store"
)

func (k typed) Add(a, b *store.Matrix) *store.Matrix {
	if a.Len < b.Len {
		a, b = b, a // only b's entries are looked up
	}
	switch {
	case b.Len == 0:
		return a
	case k.vendor && k.vendorTakes(a, b) && a.Len+b.Len <= k.config.NarrowLimit:
		return k.vendorAdd(a, b)
	case k.SamePattern(a, b):
		return k.Zip(step.Plus, a, b)
	}
	place, lacking, count := k.lookUp(a, b, false)
	var c, target *store.Matrix
	if count == 0 { // the sum shares a's pattern, so only values are written
		c = k.NewValues(a, k.t)
		target = c.Clone()
		target.Idx = store.Array{}
	} else {
		c = k.newCSR(a.Rows, a.Cols, a.Len+count, k.t)
		k.markedOffsets(c, b, lacking, offsets{a.Ptr})
		target = c
	}
	tiles := blocksFor(c.Len, 4) // ITEMS in merge.cu
	firsts := k.newOffsets(tiles+1, b.Len)
	k.launch(k.kernel(kernels.Merge, "split_sum"), blocksFor(tiles+1, 1), firsts, tiles, place, lacking, b.Len)
	k.launch(k.kernel(kernels.Merge, "write_sum"), tiles, target, a, b, place, lacking, firsts)
	return c
}

// lookUp finds where each entry of b stands among a's, and marks and counts
// those that a shares or those that it lacks.
func (k typed) lookUp(a, b *store.Matrix, shared bool) (place offsets, set marks, count int) {
	place = k.newOffsets(b.Len, a.Len)
	set, count = k.mark(b.Len, func(set marks) {
		k.launch(k.kernel(kernels.Merge, "look_up"), k.entryBlocks(b.Len), place, set, a, b, shared)
	})
	return place, set, count
}

func (k typed) Hadamard(a, b *store.Matrix) *store.Matrix {
	switch {
	case b.Kind == store.Dense:
		c := k.NewValues(a, k.t)
		k.launch(k.kernel(kernels.Merge, "times_dense"), k.entryBlocks(a.Len), c.Val, a, b.Val)
		return c
	case k.SamePattern(a, b):
		return k.Zip(step.Times, a, b)
	case a.Len < b.Len:
		a, b = b, a
	}
	place, shared, count := k.lookUp(a, b, true)
	c := k.newCSR(a.Rows, a.Cols, count, k.t)
	k.markedOffsets(c, b, shared, strided(0))
	k.launch(k.kernel(kernels.Merge, "write_products"), blocksFor(b.Len, 1), c, a, b, place, shared)
	return c
}

// SamePattern compares the indices of two CSR or two COO matrices of one shape.
func (c *Call) SamePattern(a, b *store.Matrix) bool {
	if a.Len != b.Len || a.Len == 0 || a.SharesPattern(b) {
		return a.Len == b.Len
	}
	differ := c.zeroed(8)
	compare := func(a, b *store.Matrix) {
		c.launch(untyped(kernels.Pattern, "compare_patterns"), min(blocksFor(max(a.Len, a.Rows), 1), c.residentBlocks()), differ, a, b)
	}
	if a.Kind == store.COO { // as matrices with no rows, and so no offsets
		compare(&store.Matrix{Idx: a.Row, Len: a.Len}, &store.Matrix{Idx: b.Row})
		a, b = &store.Matrix{Idx: a.Idx, Len: a.Len}, &store.Matrix{Idx: b.Idx}
	}
	compare(a, b)
	return read[int](c, differ, 1)[0] == 0
}
