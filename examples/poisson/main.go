// Poisson solves −Δu = f in the unit cube, with u = 0 on its faces, by finite
// differences and preconditioned conjugate gradients. It uses the GPU if there is
// one. f is made from a known u, and over three grids the error must fall as h².
//
// Usage:
//
//	go run ./examples/poisson [-size 128] [-preconditioner multigrid] [-plot file.png] [-cpu]
package main

import (
	"context"
	"flag"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"
	"time"

	"gonum.org/v1/gonum/floats"

	"github.com/spargo-la/spargo"
	"github.com/spargo-la/spargo/csr"
	"github.com/spargo-la/spargo/device"
	"github.com/spargo-la/spargo/examples/internal/demo"
	"github.com/spargo-la/spargo/gpu"
	"github.com/spargo-la/spargo/kron"
	"github.com/spargo-la/spargo/solve"
)

var preconditioners = []string{"multigrid", "ic0", "chebyshev", "jacobi", "none"}

type options struct {
	size                 int
	preconditioner, plot string
}

func main() {
	var o options
	flag.IntVar(&o.size, "size", 128, "the unknowns along each edge of the finest grid")
	flag.StringVar(&o.preconditioner, "preconditioner", preconditioners[0], "one of "+strings.Join(preconditioners, ", "))
	demo.PlotFlag(&o.plot)
	demo.Main(&o, run[[]float64], run[*gpu.Vector[float64]])
}

func (o *options) Validate() error {
	switch {
	case o.size < 16:
		return fmt.Errorf("-size is %d, and must be at least 16", o.size)
	case !slices.Contains(preconditioners, o.preconditioner):
		return fmt.Errorf("-preconditioner is %q, and must be one of %s", o.preconditioner, strings.Join(preconditioners, ", "))
	}
	return nil
}

// run serves both devices: V is []float64 or *gpu.Vector[float64].
func run[V any](ctx context.Context, out io.Writer, dev device.Device[float64, V], o *options) error {
	if err := demo.Holds(dev, vectorsFor(o.preconditioner), math.Pow(float64(o.size), 3)); err != nil {
		return err
	}
	var grids []*grid
	for _, n := range []int{o.size / 4, o.size / 2, o.size} {
		g := &grid{n: n, h: 1 / float64(n+1)}
		if err := solveOn(ctx, dev, g, o.preconditioner); err != nil {
			return err
		}
		fmt.Fprintf(out, "%-8s error %.3e, %3d iterations, set-up %.3f s, solve %.3f s\n", g, g.err, g.iterations, g.setUp.Seconds(), g.solve.Seconds())
		grids = append(grids, g)
	}
	if err := check(out, grids); err != nil {
		return err
	}
	return draw(out, grids, o)
}

// grid is n³ unknowns that lie h apart, and what solving for them gave.
type grid struct {
	n            int
	h            float64
	err          float64 // as a part of the solution's norm
	iterations   int
	residuals    []float64
	setUp, solve time.Duration
}

func (g *grid) String() string { return fmt.Sprintf("%d³", g.n) }

func solveOn[V any](ctx context.Context, dev device.Device[float64, V], g *grid, preconditioner string) error {
	report, done := demo.Follow(g.String())
	defer done()

	exact, f := manufacture(g)
	settings := solve.Settings[V]{Tolerance: 1e-10} // far below the grid's own error
	settings.Progress = func(p solve.Progress) {
		report(p)
		g.residuals = append(g.residuals, p.RelativeResidual)
	}
	b, err := dev.NewVector(f)
	if err != nil {
		return err
	}
	x, err := dev.MakeVector(len(f))
	if err != nil {
		return err
	}

	start := time.Now()
	t, err := csr.ConstBanded(g.n, g.n, []int{-1, 0, 1}, []float64{-1, 2, -1})
	if err != nil {
		return err
	}
	a := spargo.Scale(1/(g.h*g.h), kron.Sum(t, t, t))
	op, err := dev.Prepare(a)
	if err != nil {
		return err
	}
	if preconditioner != "none" {
		m, err := precondition(preconditioner, a, op, x)
		if err != nil {
			return err
		}
		defer m.Close()
		settings.Preconditioner = m
	}
	g.setUp = time.Since(start)

	result, err := solve.CG(ctx, op, x, b, &settings)
	if err != nil {
		return err
	}
	g.iterations, g.solve = result.Iterations, time.Since(start)-g.setUp

	u := f // no longer needed
	if err := dev.Read(u, x); err != nil {
		return err
	}
	g.err = floats.Distance(u, exact, 2) / floats.Norm(exact, 2)
	return nil
}

// precondition approximates a's inverse, for vectors like x and on their device.
func precondition[V any](name string, a spargo.Matrix, op solve.Operator[V], x V) (*solve.Preconditioner[V], error) {
	switch name {
	case "ic0":
		return solve.IC0(a, x)
	case "chebyshev":
		return solve.Chebyshev(op, nil, x, nil)
	case "jacobi":
		return solve.Jacobi(a, x)
	}
	return solve.Multigrid(a, x, nil)
}

// vectorsFor estimates the peak of memory, in vectors.
func vectorsFor(preconditioner string) int {
	if preconditioner == "multigrid" || preconditioner == "ic0" { // these form matrices
		return 70
	}
	return 16
}
