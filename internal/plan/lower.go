package plan

import (
	"math/cmplx"

	"github.com/spargo-la/spargo/internal/elem"
	"github.com/spargo-la/spargo/internal/expr"
	"github.com/spargo-la/spargo/internal/store"
)

// term is a scalar times a chain of factors. An expression acts on vectors as a
// sum of terms.
type term struct {
	scale   complex128
	scaled  bool // it has a Scale, whose scalar an Update may change
	factors []*factor
}

// factor is a matrix that is stored for applying, or else a sum of terms.
type factor struct {
	rows   int
	node   *expr.Node
	matrix *store.Matrix // node's value
	terms  []term
	// vanishes says that a zero was hoisted out of a Kronecker factor whose zeros
	// are absent. matrix is kept for the next Update, but its values do not count.
	vanishes bool
}

// view is what the nodes above have done to a node.
type view struct {
	scale            complex128
	scaled           bool
	transposed, conj bool
}

// scaledBy returns v with s, a scalar from below it, folded in.
func (v view) scaledBy(s complex128) view {
	if v.conj {
		s = cmplx.Conj(s)
	}
	v.scale = elem.Mul(v.scale, s)
	return v
}

// of returns n transposed and conjugated as v says.
func (v view) of(n *expr.Node) *expr.Node {
	if v.conj {
		n = expr.Conj(n)
	}
	if v.transposed {
		n = expr.Transpose(n)
	}
	return n
}

// lowering turns an expression into terms.
type lowering struct {
	*evaluator
	// merge asks for the terms that have no scalar to be added up front, which
	// pays over many products.
	merge bool
}

func (l lowering) terms(n *expr.Node, v view) []term {
	terms := l.appendTerms(nil, n, v)
	if !l.merge {
		return terms
	}
	var kept []term
	var fixed []*expr.Node
	for _, t := range terms {
		switch node := t.factors[0].node; {
		case t.scaled || len(t.factors) > 1 || node == nil:
			kept = append(kept, t)
		case t.scale == -1:
			fixed = append(fixed, expr.Negate(node))
		default:
			fixed = append(fixed, node)
		}
	}
	if len(fixed) < 2 {
		return terms
	}
	sum := expr.Add("Add", fixed...)
	return append(kept, term{scale: 1, factors: []*factor{{rows: sum.Rows, node: sum}}})
}

func (l lowering) appendTerms(terms []term, n *expr.Node, v view) []term {
	switch {
	case l.facts[n].kind == store.Zero:
		return terms
	case l.facts[n].uses > 1: // formed once, not applied for each use
	case n.Op == expr.OpAdd:
		for _, a := range n.Args {
			terms = l.appendTerms(terms, a, v)
		}
		return terms
	case n.Op == expr.OpMul:
		return append(terms, l.chain(n, v))
	case n.Op == expr.OpTranspose:
		v.transposed = !v.transposed
		return l.appendTerms(terms, n.Args[0], v)
	case n.Op == expr.OpConj:
		v.conj = !v.conj
		return l.appendTerms(terms, n.Args[0], v)
	case n.Op == expr.OpNegate || isFoldable(n):
		v.scaled = v.scaled || n.Op == expr.OpScale
		return l.appendTerms(terms, n.Args[0], v.scaledBy(n.Scalar))
	}
	v.scaled = v.scaled || l.facts[n].scaled
	n, vanishes := l.hoist(n, &v, false)
	n = v.of(n)
	return append(terms, term{v.scale, v.scaled, []*factor{{rows: n.Rows, node: n, vanishes: vanishes}}})
}

// isFoldable reports whether n is a Scale that may act on the product instead
// of the matrix. Inf and NaN may not: they would reach the empty rows.
func isFoldable(n *expr.Node) bool {
	return n.Op == expr.OpScale && !cmplx.IsInf(n.Scalar) && !cmplx.IsNaN(n.Scalar)
}

// chain returns a product as one term.
func (l lowering) chain(n *expr.Node, v view) term {
	chain := term{scale: v.scale, scaled: v.scaled}
	for i := range n.Args {
		if v.transposed {
			i = len(n.Args) - 1 - i
		}
		terms := l.terms(n.Args[i], view{scale: 1, transposed: v.transposed, conj: v.conj})
		if len(terms) != 1 {
			chain.factors = append(chain.factors, &factor{rows: v.of(n.Args[i]).Rows, terms: terms})
			continue
		}
		chain.scale, chain.scaled = elem.Mul(chain.scale, terms[0].scale), chain.scaled || terms[0].scaled
		chain.factors = append(chain.factors, terms[0].factors...)
	}
	return chain
}

// hoist returns n without the scalars on it and on its Kronecker factors, and
// folds those into v.
func (l lowering) hoist(n *expr.Node, v *view, inKron bool) (_ *expr.Node, vanishes bool) {
	switch {
	case !l.facts[n].scaled:
	case isFoldable(n):
		*v = v.scaledBy(n.Scalar)
		a, vanishes := l.hoist(n.Args[0], v, inKron)
		return a, vanishes || inKron && n.Scalar == 0 && !l.facts[n].kind.IsSparse()
	case n.Op == expr.OpKron && l.facts[n].uses == 1:
		factors := make([]*expr.Node, len(n.Args))
		for i, a := range n.Args {
			f, gone := l.hoist(a, v, true)
			factors[i], vanishes = f, vanishes || gone
		}
		return expr.Kron(factors...), vanishes
	}
	return n, false
}

// eachStored calls visit for every factor that is a stored matrix, in order.
func eachStored(terms []term, visit func(*factor)) {
	for _, t := range terms {
		for _, f := range t.factors {
			if f.node != nil {
				visit(f)
			}
			eachStored(f.terms, visit)
		}
	}
}
