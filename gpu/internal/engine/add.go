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
	case k.samePattern(a, b):
		return k.Zip(step.Plus, a, b)
	}
	place := k.newOffsets(b.Len, a.Len)
	lacking, count := k.mark(b.Len, func(set marks) {
		k.launch(k.kernel(kernels.Merge, "look_up"), k.entryBlocks(b.Len), place, set, a, b, false)
	})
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

// samePattern compares two CSR matrices of one shape.
func (c *Call) samePattern(a, b *store.Matrix) bool {
	if a.Len != b.Len {
		return false
	}
	differ := c.zeroed(8)
	c.launch(untyped(kernels.Pattern, "compare_patterns"), min(blocksFor(a.Len, 1), c.residentBlocks()), differ, a, b)
	return read[int](c, differ, 1)[0] == 0
}
