package engine

import (
	"math"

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

// Dot returns the sum of conj(x)·y over two arrays of one type, in double precision.
func (c *Call) Dot(x, y *store.Matrix) complex128 { return c.scaledDot(x, y, 1) }

func (c *Call) scaledDot(x, y *store.Matrix, factor float64) (sum complex128) {
	const mostParts = 1024
	count := min(blocksFor(x.Len, 4), mostParts)
	parts := c.alloc(16 * count)
	c.launch(kernel{kernels.Module{File: kernels.Reduce, S: x.Type}, "dot"}, count, parts, count, x.Val, y.Val, x.Len, factor)
	for _, part := range read[complex128](c, parts, count) {
		sum += part
	}
	return sum
}

// Norm returns the Euclidean norm of x's values, even where their squares leave
// the range of float64.
func (c *Call) Norm(x *store.Matrix) float64 {
	squares, factor := real(c.Dot(x, x)), 0x1p600
	switch {
	case math.IsInf(squares, 1):
		factor = 1 / factor
	case !(squares < 0x1p-900):
		return math.Sqrt(squares)
	}
	return math.Sqrt(real(c.scaledDot(x, x, factor))) / factor
}
