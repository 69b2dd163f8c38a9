package main

import (
	"fmt"
	"io"
	"math"
)

// manufacture returns u = p₁(x)·p₂(y)·p₃(z) and f = −Δu on a grid, where
// pₖ(s) = exp(k·s)·sin(π·s). Sines alone would be an eigenvector of the operator,
// which conjugate gradients find in one step.
func manufacture(g *grid) (u, f []float64) {
	type point struct{ value, curvature float64 }
	profile := func(k float64) (p []point) {
		for i := range g.n {
			s := float64(i+1) * g.h
			sin, cos := math.Sincos(math.Pi * s)
			p = append(p, point{math.Exp(k*s) * sin, math.Exp(k*s) * ((k*k-math.Pi*math.Pi)*sin + 2*k*math.Pi*cos)})
		}
		return p
	}
	xs, ys, zs := profile(1), profile(2), profile(3)
	u, f = make([]float64, 0, g.n*g.n*g.n), make([]float64, 0, g.n*g.n*g.n)
	for _, x := range xs {
		for _, y := range ys {
			for _, z := range zs {
				u = append(u, x.value*y.value*z.value)
				f = append(f, -x.curvature*y.value*z.value-x.value*y.curvature*z.value-x.value*y.value*z.curvature)
			}
		}
	}
	return u, f
}

// check finds the power of h with which the error falls from each grid to the next.
func check(out io.Writer, grids []*grid) error {
	var order float64
	for i, fine := range grids[1:] {
		coarse := grids[i]
		order = math.Log(coarse.err/fine.err) / math.Log(coarse.h/fine.h)
		if !(math.Abs(order-2) <= 0.1) {
			return fmt.Errorf("from %v to %v the error falls as h^%.3f, not as h²", coarse, fine, order)
		}
	}
	fmt.Fprintf(out, "check    ok: the error falls as h^%.3f\n", order)
	return nil
}
