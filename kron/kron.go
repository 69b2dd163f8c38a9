// Package kron builds Kronecker products and sums.
//
// Its functions return expressions: they compute nothing and cannot fail. Pass
// the result to spargo.Eval, spargo.Prepare or a GPU, which report any error.
package kron

import "github.com/spargo-la/spargo/internal/expr"

// Matrix is spargo.Matrix: a stored matrix of any kind, or an expression.
type Matrix = expr.Matrix

// Product returns factors[0] ⊗ factors[1] ⊗ …, or the 1×1 identity if there are
// none. The exact zeros of a diagonal, fill or dense factor make no entries.
func Product(factors ...Matrix) Matrix { return expr.Kron(expr.All(factors)...) }

// Sum returns the Kronecker sum of square terms: Sum(A, B) is A⊗I + I⊗B. With
// no terms it is the 1×1 zero matrix.
func Sum(terms ...Matrix) Matrix { return expr.KronSum(expr.All(terms)...) }

// Embed returns I ⊗ … ⊗ op ⊗ … ⊗ I, the operator on a product of spaces with
// sizes dims that acts as op on the space numbered site, counting from 0.
func Embed(dims []int, site int, op Matrix) Matrix {
	return expr.Embed("kron.Embed", dims, site, expr.Of(op))
}
