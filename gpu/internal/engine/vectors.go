package engine

import (
	"github.com/spargo-la/spargo/gpu/internal/kernels"
	"github.com/spargo-la/spargo/internal/step"
	"github.com/spargo-la/spargo/internal/store"
	"github.com/spargo-la/spargo/promote"
)

// Multiply sets y[i] = x[i]·z[i]. y may be x or z.
func (c *Call) Multiply(y, x, z *store.Matrix) {
	c.launch(typed{c, y.Type}.kernel(kernels.Elementwise, "zip"), blocksFor(y.Len, mapItems), y.Val, x.Val, z.Val, y.Len, true)
}

// Norm1 returns the sum of the magnitudes of x's values, in double precision.
func (c *Call) Norm1(x *store.Matrix) float64 {
	magnitudes := c.NewValues(x, promote.Float64)
	c.Convert(magnitudes, x, step.Magnitude)
	return real(c.Reduce(magnitudes, step.Sum, 1))
}
