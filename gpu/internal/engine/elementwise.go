package engine

import (
	"github.com/spargo-la/spargo/gpu/internal/kernels"
	"github.com/spargo-la/spargo/internal/elem"
	"github.com/spargo-la/spargo/internal/step"
	"github.com/spargo-la/spargo/internal/store"
)

// Convert sets y's values to a part of x's.
func (c *Call) Convert(y, x *store.Matrix, part step.Part) {
	if y.Type == x.Type && part == step.Whole {
		c.copyItems(y.Val, 0, x.Val, 0, x.Len, elem.Size(x.Type))
		return
	}
	convert := kernel{kernels.Module{File: kernels.Convert, T: y.Type, S: x.Type}, "convert"}
	c.launch(convert, blocksFor(x.Len, mapItems), y.Val, x.Val, x.Len, int(part))
}

func (k typed) Set(y *store.Matrix, c complex128) {
	k.launch(k.kernel(kernels.Elementwise, "set_values"), blocksFor(y.Len, mapItems), y.Val, y.Len, c)
}

func (k typed) Axpby(y *store.Matrix, alpha complex128, x *store.Matrix, beta complex128) {
	k.launch(k.kernel(kernels.Elementwise, "axpby"), blocksFor(y.Len, mapItems), y.Val, alpha, x.Val, beta, y.Len)
}

func (k typed) Zip(op step.Op, a, b *store.Matrix) *store.Matrix {
	c := k.NewValues(a, k.t)
	k.launch(k.kernel(kernels.Elementwise, "zip"), blocksFor(c.Len, mapItems), c.Val, a.Val, b.Val, c.Len, op == step.Times)
	return c
}

func (k typed) ScaleRows(d, m *store.Matrix) *store.Matrix {
	c := k.NewValues(m, k.t)
	k.launch(k.kernel(kernels.Elementwise, "scale_rows"), k.entryBlocks(m.Len), c.Val, d.Val, m)
	return c
}

func (k typed) ScaleCols(m, d *store.Matrix) *store.Matrix {
	c := k.NewValues(m, k.t)
	k.launch(k.kernel(kernels.Elementwise, "scale_cols"), blocksFor(m.Len, mapItems), c.Val, m, d.Val)
	return c
}

func (k typed) Scatter(y, m *store.Matrix, add bool) {
	k.launch(k.kernel(kernels.Elementwise, "scatter"), k.entryBlocks(m.Len), y.Val, m, add)
}

// Reduce combines all of m's values, each times factor.
func (c *Call) Reduce(m *store.Matrix, r step.Reduction, factor float64) complex128 {
	return c.reduce(m, m, r, factor)
}

// Dot returns the sum of conj(x)·y over two arrays of one type, in double precision.
func (c *Call) Dot(x, y *store.Matrix) complex128 { return c.reduce(x, y, step.SumOfSquares, 1) }

func (c *Call) reduce(x, y *store.Matrix, r step.Reduction, factor float64) complex128 {
	const mostParts = 1024
	count := min(blocksFor(x.Len, 4), mostParts)
	parts := c.alloc(16 * count)
	c.launch(kernel{kernels.Module{File: kernels.Reduce, S: x.Type}, "reduce"}, count, parts, count, x.Val, y.Val, x.Len, int(r), factor)
	return r.Combine(read[complex128](c, parts, count))
}
