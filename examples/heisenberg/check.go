package main

import (
	"fmt"
	"io"
	"math"
)

func check(out io.Writer, c *chain, energy float64) error {
	exact := betheEnergy(c)
	if !(math.Abs(energy-exact) <= 5e-11) {
		return fmt.Errorf("the energy is %.12f, but the Bethe ansatz gives %.12f", energy, exact)
	}
	fmt.Fprintf(out, "check    ok: the Bethe ansatz differs by %.0e\n", math.Abs(energy-exact))
	return nil
}

// betheEnergy returns the exact ground energy, with no matrix. Each of the m spins
// that point down has a rapidity λ, and these solve
//
//	ring:  n·atan(2λⱼ) = π·Iⱼ + Σₖ atan(λⱼ − λₖ)
//	open: 2n·atan(2λⱼ) = π·Iⱼ + Σₖ atan(λⱼ − λₖ) + atan(λⱼ + λₖ)
//
// with k ≠ j. The ground state has consecutive quantum numbers I.
func betheEnergy(c *chain) float64 {
	n, m := float64(c.spins), c.spins/2
	length, first := 2*n, 1.0
	if c.ring {
		length, first = n, float64(1-m+c.spins%2)/2
	}
	rapidities := make([]float64, m)
	for range 1000 { // far more sweeps than rounding needs
		for j, own := range rapidities {
			phase := math.Pi * (first + float64(j))
			for k, other := range rapidities {
				if k == j {
					continue
				}
				phase += math.Atan(own - other)
				if !c.ring { // reflected from an end
					phase += math.Atan(own + other)
				}
			}
			rapidities[j] = math.Tan(phase/length) / 2
		}
	}
	energy := float64(c.bonds()) / 4
	for _, r := range rapidities {
		energy -= 2 / (1 + 4*r*r)
	}
	return energy
}
