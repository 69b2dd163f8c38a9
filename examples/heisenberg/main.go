// Heisenberg finds the ground energy of a chain of spins ½, with H = Σ Sᵢ·Sᵢ₊₁, by
// Lanczos' method. H is never formed. It uses the GPU if there is one, and checks
// the energy against the Bethe ansatz.
//
// Usage:
//
//	go run ./examples/heisenberg [-spins 20] [-ring] [-cpu]
package main

import (
	"context"
	"flag"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/spargo-la/spargo"
	"github.com/spargo-la/spargo/dense"
	"github.com/spargo-la/spargo/device"
	"github.com/spargo-la/spargo/diag"
	"github.com/spargo-la/spargo/examples/internal/demo"
	"github.com/spargo-la/spargo/gpu"
	"github.com/spargo-la/spargo/kron"
	"github.com/spargo-la/spargo/solve"
)

type chain struct {
	spins int
	ring  bool
}

func main() {
	var c chain
	flag.IntVar(&c.spins, "spins", 20, "the number of spins; each one more doubles the memory")
	flag.BoolVar(&c.ring, "ring", false, "add a bond from the last spin to the first")
	demo.Main(&c, run[[]float64], run[*gpu.Vector[float64]])
}

func (c *chain) Validate() error {
	if c.spins < 2 || c.spins > 62 {
		return fmt.Errorf("-spins is %d, and must be from 2 to 62", c.spins)
	}
	return nil
}

func (c *chain) bonds() int {
	if c.ring {
		return c.spins
	}
	return c.spins - 1
}

// hamiltonian writes S·S as Sᶻ·Sᶻ + (S⁺·S⁻ + S⁻·S⁺)/2, which is real.
func (c *chain) hamiltonian() spargo.Matrix {
	z := diag.New([]float64{0.5, -0.5})
	raise := dense.Of([][]float64{{0, 1}, {0, 0}})
	lower := spargo.Transpose(raise)

	dims := slices.Repeat([]int{2}, c.spins)
	var terms []spargo.Matrix
	for i := range c.bonds() {
		pair := func(a, b spargo.Matrix) spargo.Matrix {
			return spargo.Mul(kron.Embed(dims, i, a), kron.Embed(dims, (i+1)%c.spins, b))
		}
		terms = append(terms, pair(z, z), spargo.Scale(0.5, spargo.Add(pair(raise, lower), pair(lower, raise))))
	}
	return spargo.Add(terms...)
}

// run serves both devices: V is []float64 or *gpu.Vector[float64].
func run[V any](ctx context.Context, out io.Writer, dev device.Device[float64, V], c *chain) error {
	states := 1 << c.spins
	if err := demo.Holds(dev, 48, float64(states)); err != nil { // Lanczos' basis, and some to spare
		return err
	}
	fmt.Fprintf(out, "chain    %d spins, %d bonds, %d states\n", c.spins, c.bonds(), states)

	start := time.Now()
	h, err := dev.Prepare(c.hamiltonian(), spargo.MatrixFree)
	if err != nil {
		return err
	}
	ground, err := dev.MakeVector(states)
	if err != nil {
		return err
	}
	report, done := demo.Follow("Lanczos")
	result, err := solve.Lanczos(ctx, h, []V{ground}, &solve.EigenSettings{Progress: report})
	done()
	if err != nil {
		return err
	}
	fmt.Fprintf(out, "Lanczos  %d products, residual %.1e, %.3f s\n", result.Iterations, result.Residuals[0], time.Since(start).Seconds())
	fmt.Fprintf(out, "energy   %.10f\n", result.Values[0])
	return check(out, c, result.Values[0])
}
