package main

import (
	"math"
	"slices"

	"github.com/spargo-la/spargo"
	"github.com/spargo-la/spargo/csr"
	"github.com/spargo-la/spargo/dense"
	"github.com/spargo-la/spargo/fill"
	"github.com/spargo-la/spargo/kron"
)

// These models are written as a user would write them, with no thought for the
// planner. They show whether its gains carry over, so do not tune to them.

var (
	pauliX = dense.Of([][]float64{{0, 1}, {1, 0}})
	pauliY = dense.Of([][]complex128{{0, -1i}, {1i, 0}})
	pauliZ = dense.Of([][]float64{{1, 0}, {0, -1}})
)

// banded returns the matrix of order n with value(k) along one diagonal.
func banded(n, offset int, value func(k float64) float64) spargo.Matrix {
	values := make([]float64, n-offset)
	for k := range values {
		values[k] = value(float64(k))
	}
	return must(csr.Banded(n, n, []int{offset}, [][]float64{values}))
}

// spin returns S⁺ and Sᶻ for a site with the given number of levels.
func spin(levels int, place formFunc) (raise, z spargo.Matrix) {
	top := float64(levels - 1)
	return place(banded(levels, 1, func(k float64) float64 { return math.Sqrt((k + 1) * (top - k)) })),
		place(banded(levels, 0, func(k float64) float64 { return top/2 - k }))
}

// couple returns a on site i times b on site j.
func couple(dims []int, i int, a spargo.Matrix, j int, b spargo.Matrix) spargo.Matrix {
	return spargo.Mul(kron.Embed(dims, i, a), kron.Embed(dims, j, b))
}

func longRange(spins int, place formFunc) spargo.Matrix {
	dims := slices.Repeat([]int{2}, spins)
	raise, z := spin(2, place)
	lower := spargo.Adjoint(raise)
	var terms []spargo.Matrix
	for i := range spins {
		for j := range i {
			strength := (1 + valueStream.uniform(i*spins+j)/2) / math.Pow(float64(i-j), 1.5)
			terms = append(terms,
				spargo.Scale(strength/2, spargo.Add(couple(dims, i, raise, j, lower), couple(dims, i, lower, j, raise))),
				spargo.Scale(strength, couple(dims, i, z, j, z)))
		}
	}
	return spargo.Add(terms...)
}

func mixedSpins(sites int, place formFunc) spargo.Matrix {
	dims, raise, z := make([]int, sites), make([]spargo.Matrix, sites), make([]spargo.Matrix, sites)
	for i := range dims {
		dims[i] = 2 + i%3
		raise[i], z[i] = spin(dims[i], place)
	}
	var terms []spargo.Matrix
	for i := range sites - 1 {
		hop := couple(dims, i, raise[i], i+1, spargo.Adjoint(raise[i+1]))
		terms = append(terms, spargo.Scale(0.5, spargo.Add(hop, spargo.Adjoint(hop))), couple(dims, i, z[i], i+1, z[i+1]))
	}
	return spargo.Add(terms...)
}

func lattice(length int, place formFunc) spargo.Matrix {
	const width, field = 3, 0.7
	dims, x, z := slices.Repeat([]int{2}, width*length), place(pauliX), place(pauliZ)
	var terms []spargo.Matrix
	for i := range dims {
		beside, below := i/width*width+(i+1)%width, (i+width)%len(dims)
		terms = append(terms, couple(dims, i, x, beside, x), couple(dims, i, x, below, x), spargo.Scale(field, kron.Embed(dims, i, z)))
	}
	return spargo.Scale(-1, spargo.Add(terms...))
}

func jaynesCummings(scale int, place formFunc) spargo.Matrix {
	const atom, coupling = 0.9, 0.05
	levels := 1 << scale
	// The top level's energy is about 1, which float16 can hold.
	a := place(banded(levels, 1, func(k float64) float64 { return math.Sqrt((k + 1) / float64(levels)) }))
	raise, z := spin(2, place)
	absorb := kron.Product(a, raise)
	return spargo.Add(
		kron.Product(spargo.Mul(spargo.Adjoint(a), a), fill.Identity(2)),
		spargo.Scale(atom, kron.Product(fill.Identity(levels), z)),
		spargo.Scale(coupling, spargo.Add(absorb, spargo.Adjoint(absorb))))
}

func pauliChain(spins int, place formFunc) spargo.Matrix {
	dims, paulis := slices.Repeat([]int{2}, spins), []spargo.Matrix{place(pauliX), place(pauliY), place(pauliZ)}
	var terms []spargo.Matrix
	for i := range spins - 1 {
		for _, p := range paulis {
			terms = append(terms, couple(dims, i, p, i+1, p))
		}
	}
	return spargo.Prune(spargo.Real(spargo.Add(terms...)), 0)
}

// drive is a field along x on every spin.
func drive(spins int, place formFunc) spargo.Matrix {
	return kron.Sum(slices.Repeat([]spargo.Matrix{place(pauliX)}, spins)...)
}
