package engine

import (
	"slices"

	"github.com/x448/float16"

	"github.com/spargo-la/spargo/gpu/internal/driver"
	"github.com/spargo-la/spargo/gpu/internal/kernels"
	"github.com/spargo-la/spargo/internal/fault"
	"github.com/spargo-la/spargo/internal/store"
)

// selfCheck refuses a device that shows one of the faults that GPU libraries
// have shipped as silently wrong answers.
func (c *Call) selfCheck() {
	for _, check := range []struct {
		name   string
		passes func() bool
	}{
		{"wave width", c.checkWave},
		{"argument layout", c.checkArguments},
		{"grid coverage", c.checkGrid},
		{"float16 conversion", c.checkHalf},
	} {
		if !check.passes() {
			fault.Raise(driver.ErrDevice, "%s fails the self-check of %s, so it is refused", c.info.Name, check.name)
		}
	}
}

func (c *Call) checkWave() bool {
	const threads = kernels.Block
	out, wave := c.zeroed(8*5), c.info.Wave
	c.launch(untyped(kernels.SelfCheck, "check_wave"), 1, out)
	return slices.Equal(read[int](c, out, 5), []int{wave, wave, wave * (wave - 1) / 2, (threads - 1) * (threads - 2) / 2, threads * (threads - 1) / 2})
}

func (c *Call) checkArguments() bool {
	out := c.zeroed(8 * 7)
	c.launch(untyped(kernels.SelfCheck, "check_arguments"), 1, out, -1<<40, 2-3i, &store.Matrix{Kind: store.Dense, Rows: 5, Cols: 7, Len: 35}, 0.25)
	return slices.Equal(read[float64](c, out, 7), []float64{-1 << 40, 2, -3, 7, 5, 35, 0.25})
}

// checkGrid covers a ragged range with a full grid and with one that must loop.
func (c *Call) checkGrid() bool {
	const n = 5*mapItems*kernels.Block + 1
	for _, blocks := range []int{blocksFor(n, mapItems), 2} {
		out := c.zeroed(8 * n)
		c.launch(untyped(kernels.SelfCheck, "check_grid"), blocks, out, n)
		for i, v := range read[int](c, out, n) {
			if v != i {
				return false
			}
		}
	}
	return true
}

// checkHalf sends every float16 there and back.
func (c *Call) checkHalf() bool {
	const n = 1 << 16
	halves := make([]float16.Float16, n)
	for bits := range halves {
		halves[bits] = float16.Float16(bits)
	}
	wide, back := c.zeroed(4*n), c.zeroed(2*n)
	c.launch(untyped(kernels.SelfCheck, "check_half"), blocksFor(n/2, 8), c.upload(store.Host(halves)), wide, back, n/2)
	floats, rounded := read[float32](c, wide, n), read[float16.Float16](c, back, n)
	for i, h := range halves {
		if h.IsNaN() != rounded[i].IsNaN() || !h.IsNaN() && (floats[i] != h.Float32() || rounded[i] != h) {
			return false
		}
	}
	return true
}
