package main

import (
	"errors"
	"math"

	"github.com/spargo-la/spargo"
	"github.com/spargo-la/spargo/csr"
	"github.com/spargo-la/spargo/dense"
	"github.com/spargo-la/spargo/kron"
)

// annihilator returns a, which takes |n⟩ to √n·|n−1⟩.
func annihilator(levels int) (spargo.Matrix, error) {
	roots := make([]float64, levels-1)
	for n := range roots {
		roots[n] = math.Sqrt(float64(n + 1))
	}
	return csr.Banded(levels, levels, []int{1}, [][]float64{roots})
}

// liouvillian returns the L in dρ/dt = L·ρ, as a function of the drive's value. ρ is
// a vector, row after row, so that A·ρ·B is (A ⊗ Bᵀ)·ρ, and A·ρ + ρ·B is kron.Sum(A, Bᵀ)·ρ.
func liouvillian(a spargo.Matrix) func(f float64) spargo.Matrix {
	create := spargo.Adjoint(a)
	undriven := spargo.Add(
		commutator(spargo.Scale(detuning, spargo.Mul(create, a))),
		spargo.Scale(decay*(thermal+1), dissipator(a)),
		spargo.Scale(decay*thermal, dissipator(create)),
	)
	drive := commutator(spargo.Add(a, create))
	return func(f float64) spargo.Matrix { return spargo.Add(undriven, spargo.Scale(f, drive)) }
}

// commutator takes ρ to −i[h, ρ].
func commutator(h spargo.Matrix) spargo.Matrix {
	return spargo.Scale(-1i, kron.Sum(h, spargo.Scale(-1, spargo.Transpose(h))))
}

// dissipator takes ρ to D[c]ρ.
func dissipator(c spargo.Matrix) spargo.Matrix {
	loss := spargo.Scale(0.5, spargo.Mul(spargo.Adjoint(c), c))
	return spargo.Sub(kron.Product(c, spargo.Conj(c)), kron.Sum(loss, spargo.Transpose(loss)))
}

// sample holds ⟨a⟩, ⟨a†a⟩ and ⟨1⟩ at one time.
type sample struct {
	t                         float64
	amplitude, photons, trace complex128
}

func measure(t float64, a spargo.Matrix, values []complex128) (sample, error) {
	levels, _ := a.Dims()
	rho, err := dense.New(levels, levels, values)
	if err != nil {
		return sample{}, err
	}
	amplitude, err1 := spargo.Trace[complex128](spargo.Mul(a, rho))
	photons, err2 := spargo.Trace[complex128](spargo.Mul(spargo.Adjoint(a), a, rho))
	trace, err3 := spargo.Trace[complex128](rho)
	return sample{t, amplitude, photons, trace}, errors.Join(err1, err2, err3)
}
