package plan

import (
	"slices"

	"github.com/spargo-la/spargo/internal/elem"
	"github.com/spargo-la/spargo/internal/expr"
	"github.com/spargo-la/spargo/internal/step"
	"github.com/spargo-la/spargo/internal/store"
	"github.com/spargo-la/spargo/promote"
)

// term is a scalar times a Kronecker product. The normal form of an expression
// is a sum of terms with the expression's pattern.
type term struct {
	scale   scalar
	factors []factor // with no two identities in a row, and none of order 1
}

// factor is an identity, or an atom: an expression that the normal form does
// not look into.
type factor struct {
	node       *expr.Node // nil for an identity
	rows, cols int
	entries    float64 // an estimate
}

func identity(n int) factor { return factor{nil, n, n, float64(n)} }

func (z *normalizer) atom(n *expr.Node) factor { return factor{n, n.Rows, n.Cols, z.facts[n].entries} }

// appendFactors appends to a list that the caller owns.
func appendFactors(list []factor, more ...factor) []factor {
	for _, f := range more {
		switch last := len(list) - 1; {
		case f == identity(1):
		case f.node == nil && last >= 0 && list[last].node == nil:
			list[last] = identity(list[last].rows * f.rows)
		default:
			list = append(list, f)
		}
	}
	return list
}

// joined returns the factors of a Kronecker product of lists, in a new list.
func joined(lists ...[]factor) []factor {
	n := 0
	for _, list := range lists {
		n += len(list)
	}
	all := make([]factor, 0, n)
	for _, list := range lists {
		all = appendFactors(all, list...)
	}
	return all
}

func isIdentity(factors []factor) bool {
	return len(factors) == 0 || len(factors) == 1 && factors[0].node == nil
}

// isWhole reports whether the term is one atom, with no structure to use.
func (t term) isWhole() bool { return len(t.factors) == 1 && t.factors[0].node != nil }

// view is what the nodes above have done to a node.
type view struct {
	transposed, conj bool
	inKron           bool
	skipsZeros       bool // the zeros of a kind that is not sparse make no entries
}

// Limits holds the sizes at which the planner changes course. Tests lower them,
// so that small expressions take the paths of large ones.
var Limits = struct {
	// SmallCells is the most cells in a Kronecker factor that is simply evaluated.
	SmallCells int
	// HostEntries is the most entries in the halves of a sum that the host lays out for a GPU.
	HostEntries float64
	// BakedEntries is the most entries for which keeping scalars apart costs a product little.
	BakedEntries float64
	// AlwaysCut uses a sum's structure even where the cost model would not.
	AlwaysCut bool
}{SmallCells: 1 << 12, HostEntries: 1 << 20, BakedEntries: 1 << 20}

// mostExpansion bounds the terms that a product of two sums is multiplied out to.
const mostExpansion = 64

// normalizer brings expressions into normal form.
type normalizer struct {
	*evaluator
	*tape
	precision promote.Type
	// applying says that the terms will act on vectors, and tunable that an Update
	// may change their scalars, which must then stay out of atoms and patterns.
	applying, tunable bool
	merged            bool // some terms were equal
	forms             map[viewed][]term
	derived           map[derivation]*expr.Node
	lists             map[listed]int
}

type viewed struct {
	node *expr.Node
	view view
}

// derivation names a node that the normalizer makes, so that equal ones are one.
type derivation struct {
	how  string
	a, b *expr.Node
	args [4]int
}

type listed struct {
	before int
	node   *expr.Node
	rows   int
}

func newNormalizer(e *evaluator, precision promote.Type) *normalizer {
	return &normalizer{evaluator: e, tape: newTape(), precision: precision}
}

func (z *normalizer) derive(d derivation, build func() *expr.Node) *expr.Node {
	if z.derived[d] == nil {
		n := build()
		z.know(n)
		put(&z.derived, d, n)
	}
	return z.derived[d]
}

// put adds to a map that is made at its first use.
func put[K comparable, V any](m *map[K]V, key K, value V) {
	if *m == nil {
		*m = map[K]V{}
	}
	(*m)[key] = value
}

// number returns the same number for equal lists of factors.
func (z *normalizer) number(factors []factor) (id int) {
	for _, f := range factors {
		key := listed{id, f.node, f.rows}
		if id = z.lists[key]; id == 0 {
			id = len(z.lists) + 1
			put(&z.lists, key, id)
		}
	}
	return id
}

// termsOf returns the normal form of n, with equal terms merged. The caller must not change it.
func (z *normalizer) termsOf(n *expr.Node, v view) []term {
	terms, known := z.forms[viewed{n, v}]
	if known {
		return terms
	}
	if terms = z.expand(nil, n, v, one); len(terms) > 1 {
		positions, merged := map[int]int{}, terms[:0]
		for _, t := range terms {
			id := z.number(t.factors)
			if at, seen := positions[id]; seen {
				merged[at].scale, z.merged = z.combine(scalarPlus, merged[at].scale, t.scale), true
			} else {
				positions[id], merged = len(merged), append(merged, t)
			}
		}
		terms = merged
	}
	if z.facts[n].uses > 1 || len(terms) > 1 {
		put(&z.forms, viewed{n, v}, terms)
	}
	return terms
}

// appendTerms appends the terms of scale·n. It expands a shared node once.
func (z *normalizer) appendTerms(terms []term, n *expr.Node, v view, scale scalar) []term {
	if z.facts[n].uses == 1 {
		return z.expand(terms, n, v, scale)
	}
	return z.appendScaled(terms, z.termsOf(n, v), scale)
}

func (z *normalizer) appendScaled(terms, more []term, scale scalar) []term {
	for _, t := range more {
		terms = append(terms, term{z.times(scale, t.scale), t.factors})
	}
	return terms
}

func (z *normalizer) expand(terms []term, n *expr.Node, v view, scale scalar) []term {
	f := z.facts[n]
	if f.kind.IsSparse() {
		v.skipsZeros = false
	}
	switch {
	case f.kind == store.Zero || n.Rows == 0 || n.Cols == 0:
		return terms
	case f.kind == store.Fill && (!z.tunable || !f.scaled):
		m := z.eval(n, want{precision: z.precision})
		if m.Kind == store.Zero || v.skipsZeros && elem.Round(m.Scalar, promote.Result(z.precision, promote.NeutralComplex)) == 0 {
			return terms
		}
		if isFinite(m.Scalar) {
			return append(terms, term{z.times(scale, z.seen(z.constant(m.Scalar), v)), appendFactors(nil, identity(n.Rows))})
		}
	case !z.opens(n, v):
	case n.Op == expr.OpAdd:
		z.expanded(n, v)
		for _, a := range n.Args {
			terms = z.appendTerms(terms, a, v, scale)
		}
		return terms
	case n.Op == expr.OpScale || n.Op == expr.OpFixedScale:
		z.expanded(n, v)
		return z.appendTerms(terms, n.Args[0], v, z.times(scale, z.of(n, v)))
	case n.Op == expr.OpTranspose || n.Op == expr.OpConj:
		return z.appendTerms(terms, n.Args[0], v.through(n), scale)
	default:
		if product, ok := z.multiplyOut(n, v); ok {
			return z.appendScaled(terms, product, scale)
		}
	}
	return append(terms, term{scale, []factor{z.atomOf(n, v)}})
}

// expanded notes that a node's terms have been considered as part of a larger
// sum, so that evaluating a long chain of sums does not consider them again.
func (z *normalizer) expanded(n *expr.Node, v view) {
	if f := z.facts[n]; !z.applying && !v.inKron && f.uses == 1 {
		f.considered = true
		z.facts[n] = f
	}
}

// through returns the view of the operand of a Transpose or Conj node.
func (v view) through(n *expr.Node) view {
	if n.Op == expr.OpTranspose {
		v.transposed = !v.transposed
	} else {
		v.conj = !v.conj
	}
	return v
}

// opens reports whether it is right, and of use, to look into n.
func (z *normalizer) opens(n *expr.Node, v view) bool {
	f := z.facts[n]
	tunable := z.tunable && f.scaled
	switch {
	case n.Op == expr.OpKron, tunable:
	case v.inKron && (!f.hasKron || store.Times(n.Rows, n.Cols) <= Limits.SmallCells):
		return false
	case !f.hasKron && (!z.applying || f.uses > 1):
		return false
	}
	// Where zeros are skipped, arithmetic decides the pattern.
	exact := !v.skipsZeros
	switch n.Op {
	case expr.OpKron, expr.OpTranspose, expr.OpConj:
		return true
	case expr.OpScale, expr.OpFixedScale: // Inf and NaN would reach the empty rows
		return isFinite(n.Scalar) && (exact || tunable)
	case expr.OpAdd:
		return exact || tunable
	case expr.OpMul:
		return exact && f.kind != store.Dense && (f.hasKron || v.inKron)
	case expr.OpReal, expr.OpImag:
		return f.kind.IsSparse() && f.hasKron
	}
	return false
}

// atomOf returns n as a view sees it. If its zeros make no entries it is made
// sparse without them, so that its pattern no longer depends on its neighbours.
func (z *normalizer) atomOf(n *expr.Node, v view) factor {
	if v.conj && n.Elem.IsComplex() {
		n = z.derive(derivation{how: "conj", a: n}, func() *expr.Node { return expr.Conj(n) })
	}
	if v.transposed {
		n = z.derive(derivation{how: "transpose", a: n}, func() *expr.Node { return expr.Transpose(n) })
	}
	if v.skipsZeros {
		n = z.derive(derivation{how: "skip zeros", a: n}, func() *expr.Node { return expr.Prune(n, 0) })
	}
	if f := z.facts[n]; v.inKron {
		f.inKron = true
		z.facts[n] = f
	}
	return z.atom(n)
}

// nodeOf returns the Kronecker product of factors, with all of their entries.
func (z *normalizer) nodeOf(factors []factor) *expr.Node {
	if len(factors) == 1 && factors[0].node != nil {
		return factors[0].node
	}
	return z.derive(derivation{how: "kron", args: [4]int{z.number(factors)}}, func() *expr.Node {
		nodes := make([]*expr.Node, len(factors))
		sparse := slices.ContainsFunc(factors, func(f factor) bool { return f.node != nil && !z.facts[f.node].kind.IsDiagonal() })
		for i, f := range factors {
			switch nodes[i] = f.node; {
			case f.node == nil:
				nodes[i] = expr.Identity(f.rows)
			case sparse && z.facts[f.node].kind == store.Diag:
				nodes[i] = z.derive(derivation{how: "keep zeros", a: f.node}, func() *expr.Node { return expr.Prune(f.node, step.KeepZeros) })
			}
		}
		n := expr.Kron(nodes...)
		n.Regrouped = true
		return n
	})
}

// sumOf returns terms as an expression, with the values that their scalars have now.
func (z *normalizer) sumOf(terms []term) *expr.Node {
	nodes := make([]*expr.Node, len(terms))
	for i, t := range terms {
		nodes[i] = z.scaledNode(t)
	}
	sum := nodes[0]
	if len(nodes) > 1 {
		sum = expr.Add("Add", nodes...)
	}
	z.know(sum)
	return sum
}

// scaledNode returns a term as an expression, with its scalar on its smallest atom.
func (z *normalizer) scaledNode(t term) *expr.Node {
	if t.scale == one {
		return z.nodeOf(t.factors)
	}
	kind, smallest := promote.Neutral, -1
	if z.steps[t.scale].complex {
		kind = promote.NeutralComplex
	}
	for i, f := range t.factors {
		if f.node != nil && (smallest < 0 || f.entries < t.factors[smallest].entries) {
			smallest = i
		}
	}
	if smallest < 0 {
		return expr.FixedScale(z.values[t.scale].value, kind, z.nodeOf(t.factors))
	}
	factors := slices.Clone(t.factors)
	factors[smallest].node = expr.FixedScale(z.values[t.scale].value, kind, factors[smallest].node)
	z.know(factors[smallest].node)
	return z.nodeOf(factors)
}

// entriesOf estimates the entries in a Kronecker product.
func entriesOf(factors []factor) float64 {
	product := 1.0
	for _, f := range factors {
		product *= f.entries
	}
	return product
}
