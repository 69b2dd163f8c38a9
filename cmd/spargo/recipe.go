package main

import (
	"cmp"
	"slices"

	"github.com/spargo-la/spargo"
	"github.com/spargo-la/spargo/csr"
	"github.com/spargo-la/spargo/internal/fault"
)

const (
	cg, minres, bicgstab, gmres, lsmr  = "cg", "minres", "bicgstab", "gmres", "lsmr"
	none, jacobi, ic0, ilu0, multigrid = "none", "jacobi", "ic0", "ilu0", "multigrid"
)

var (
	methodNames         = []string{cg, minres, bicgstab, gmres, lsmr}
	preconditionerNames = []string{none, jacobi, ic0, ilu0, multigrid}
)

// recipe is a method with its preconditioner.
type recipe struct{ method, preconditioner string }

func (r recipe) String() string {
	if r.preconditioner == none {
		return r.method
	}
	return r.method + " with " + r.preconditioner
}

// traits are what the choice of a recipe depends on.
type traits struct {
	square, hermitian bool
	fullDiagonal      bool // has no zero
	sign              int  // of all the diagonal, or 0 if it has no one sign
	emptyRow          int  // the first, or −1
	large             bool // enough for multigrid to repay its set-up
}

func traitsOf[T float64 | complex128](a *csr.Matrix[T]) (t traits) {
	rows, cols := a.Dims()
	if t.square = rows == cols; !t.square {
		return t
	}
	const roundingInFiles, largeOrder = 1e-13, 100_000
	diagonal := fault.Must(spargo.Diagonal[complex128](a, 0))
	t.hermitian = fault.Must(spargo.IsHermitian(a, roundingInFiles))
	t.fullDiagonal = !slices.Contains(diagonal, 0)
	for _, sign := range []int{-1, 1} {
		if !slices.ContainsFunc(diagonal, func(v complex128) bool { return real(v)*float64(sign) <= 0 }) {
			t.sign = sign
		}
	}
	t.large, t.emptyRow = rows >= largeOrder, -1
	ptr, _, _ := a.Raw()
	for i := rows - 1; i >= 0; i-- {
		if ptr[i] == ptr[i+1] {
			t.emptyRow = i
		}
	}
	return t
}

// recipes returns what to try, in order. It never departs from what r names.
func (t traits) recipes(r request) (list []recipe) {
	add := func(suits bool, recipes ...recipe) {
		for _, c := range recipes {
			c.preconditioner = cmp.Or(r.preconditioner, c.preconditioner)
			allowed := c.method == r.method || r.method == "" && (c.method != lsmr || c.preconditioner == none)
			if suits && allowed && !slices.Contains(list, c) {
				list = append(list, c)
			}
		}
	}
	// CG and MINRES need a preconditioner that is Hermitian and definite.
	definite := t.sign != 0 && r.preconditioner != ilu0 || cmp.Or(r.preconditioner, none) == none
	hermitian := r.method == cg || r.method == minres || r.method == "" && t.hermitian && definite
	unsymmetric := t.square && !hermitian
	add(hermitian && t.sign != 0 && t.large, recipe{cg, multigrid})
	add(hermitian && t.sign != 0, recipe{cg, jacobi}, recipe{minres, jacobi})
	add(hermitian && t.sign == 0, recipe{cmp.Or(r.method, minres), none})
	add(unsymmetric && t.fullDiagonal, recipe{bicgstab, ilu0}, recipe{gmres, ilu0}, recipe{bicgstab, jacobi})
	add(unsymmetric, recipe{gmres, none})
	add(len(list) == 0 || r.method == "", recipe{cmp.Or(r.method, lsmr), none})
	return list
}
