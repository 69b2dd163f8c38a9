package main

import (
	"errors"
	"fmt"
	"io"
	"math"
	"math/cmplx"
	"math/rand/v2"

	"gonum.org/v1/gonum/blas/cblas128"
	"gonum.org/v1/gonum/cmplxs"

	"github.com/spargo-la/spargo"
)

// check compares H·x with what gonum computes from A's triplets alone. With x
// folded into a matrix X that has a column for each level, H·x is
// A·Aᴴ·X·|D|² + shift·X.
func check(out io.Writer, a, h spargo.Matrix) error {
	triplets, err := spargo.ToCOO[complex128](a)
	if err != nil {
		return err
	}
	rows, cols := a.Dims()
	n := len(levels)
	x, got := make([]complex128, rows*n), make([]complex128, rows*n)
	for i := range x {
		x[i] = complex(rand.NormFloat64(), rand.NormFloat64())
	}
	if err := spargo.MulVec(got, h, x); err != nil { // downloads h
		return err
	}

	row := func(block []complex128, i int32) cblas128.Vector {
		return cblas128.Vector{N: n, Inc: 1, Data: block[int(i)*n:]}
	}
	i, j, v := triplets.Raw()
	inner, want := make([]complex128, cols*n), make([]complex128, rows*n)
	for e := range v {
		cblas128.Axpy(cmplx.Conj(v[e]), row(x, i[e]), row(inner, j[e]))
	}
	for e := range v {
		cblas128.Axpy(v[e], row(inner, j[e]), row(want, i[e]))
	}
	for e := range want {
		want[e] = want[e]*levels[e%n]*cmplx.Conj(levels[e%n]) + shift*x[e]
	}

	size, distance := cmplxs.Norm(want, 2), cmplxs.Distance(got, want, 2)
	switch {
	case math.IsNaN(size) || math.IsInf(size, 0):
		return errors.New("the result cannot be checked: it has NaN or Inf values")
	case !(distance <= 1e-12*size):
		return fmt.Errorf("the result differs from gonum's by %.1e of its norm", distance/size)
	}
	fmt.Fprintf(out, "check    ok: H·x agrees with gonum to %.0e of its norm\n", distance/max(size, math.SmallestNonzeroFloat64))
	return nil
}
