package plan

import (
	"slices"

	"github.com/spargo-la/spargo/internal/elem"
	"github.com/spargo-la/spargo/internal/expr"
	"github.com/spargo-la/spargo/internal/step"
	"github.com/spargo-la/spargo/internal/store"
	"github.com/spargo-la/spargo/promote"
)

// These reductions do not assemble a sum of Kronecker products. They give up at a
// value that is not finite, since regrouping would change what is NaN.

// diagonals is the normal form of a main diagonal: that of a Kronecker product of
// square factors is the product of theirs.
type diagonals struct {
	*normalizer
	terms  []term
	traces map[*expr.Node]complex128 // of the atoms
}

// diagonalsOf returns nil if n has no structure that its diagonal shares.
func diagonalsOf(dev step.Device, n *expr.Node, t promote.Type) *diagonals {
	e := newEvaluator(dev, n)
	if needHolds(t, n); !e.facts[n].isStructured() {
		return nil
	}
	d := &diagonals{normalizer: newNormalizer(e, elem.Computed(t).Real())}
	terms := d.termsOf(n, view{})
	if len(terms) == 0 || !allFinite(d.values) || slices.ContainsFunc(terms, func(t term) bool {
		return slices.ContainsFunc(t.factors, func(f factor) bool { return f.rows != f.cols })
	}) {
		return nil
	}
	for _, t := range terms {
		factors := slices.Clone(t.factors)
		for i, f := range factors {
			if f.node == nil {
				continue
			}
			if factors[i] = d.diagonalOf(f.node); !isFinite(d.traces[factors[i].node]) {
				return nil
			}
		}
		d.terms = append(d.terms, term{t.scale, factors})
	}
	return d
}

// diagonalOf computes an atom's diagonal and its trace, once.
func (d *diagonals) diagonalOf(a *expr.Node) factor {
	return d.atom(d.derive(derivation{how: "diagonal", a: a}, func() *expr.Node {
		n, t := expr.Hadamard(a, expr.Identity(a.Rows)), promote.Result(d.precision, complexity(a.Elem))
		m := d.scoped(func() *store.Matrix { return d.diagonal(d.summed(d.eval(a, want{precision: d.precision}), t), 0, t) })
		d.share(sharedKey{n, d.precision}, m)
		put(&d.traces, n, d.dev.Reduce(m, step.Sum, 1))
		return n
	}))
}

func (d *diagonals) trace() (sum complex128) {
	for _, t := range d.terms {
		product := d.values[t.scale].value
		for _, f := range t.factors {
			if f.node == nil {
				product *= complex(float64(f.rows), 0)
			} else {
				product *= d.traces[f.node]
			}
		}
		sum += product
	}
	return sum
}

// rowSumsByProduct returns n times a vector of ones, in the arithmetic type t, or nil.
func (e *evaluator) rowSumsByProduct(n *expr.Node, t promote.Type) *store.Matrix {
	if f := e.facts[n]; !f.isStructured() || f.entries <= float64(n.Cols) || n.Cols > store.MaxDim {
		return nil
	}
	return e.scoped(func() *store.Matrix {
		sums := e.newArray(store.Dense, n.Rows, 1, t)
		if MulBlock(e.dev, sums, n, e.constantArray(store.Dense, n.Cols, 1, 1, t), 1); !e.isFinite(sums) {
			return nil
		}
		return sums
	})
}
