package plan

import (
	"math"
	"slices"

	"github.com/spargo-la/spargo/internal/elem"
	"github.com/spargo-la/spargo/internal/expr"
	"github.com/spargo-la/spargo/internal/store"
)

// summand is a scalar times a chain of stages. An expression acts on vectors as
// a sum of them.
type summand struct {
	scale  scalar
	stages []*stage
}

// stage is a matrix that is formed, a Kronecker sum that is not, or else a sum of chains.
type stage struct {
	rows     int
	node     *expr.Node    // what is formed
	matrix   *store.Matrix // node's value
	finite   bool          // matrix is known to be
	sum      *kronSum
	summands []summand
}

// Strategy says how an operator treats Kronecker structure.
type Strategy int

// The strategies. The root package exports and documents them.
const (
	Automatic Strategy = iota
	MatrixFree
	Assembled
	once // for a single product, which no set-up pays for
)

// lowering turns an expression into summands.
type lowering struct {
	*normalizer
	strategy Strategy
	// updated says that the operator has had an Update. Until then, scalars may be
	// baked into a large sum that is quicker assembled; bakes says that some were.
	updated, bakes bool
	chained        map[*expr.Node]int // how often each product has been met
	exploded       bool               // one of them too often
}

func formed(scale scalar, n *expr.Node) summand {
	return summand{scale, []*stage{{rows: n.Rows, node: n}}}
}

func (l *lowering) summands(n *expr.Node, v view) []summand {
	if l.strategy == Assembled {
		return []summand{formed(one, n)}
	}
	// Scalars around the whole sum stay outside it, so that −i·H keeps H real.
	outer := one
	around := []expr.Op{expr.OpScale, expr.OpFixedScale, expr.OpTranspose, expr.OpConj}
	for ; slices.Contains(around, n.Op) && l.opens(n, v) && l.facts[n].kind != store.Zero; n = n.Args[0] {
		if n.Op == expr.OpScale || n.Op == expr.OpFixedScale {
			outer = l.times(outer, l.of(n, v))
		} else {
			v = v.through(n)
		}
	}
	rows, cols := n.Dims()
	if v.transposed {
		rows, cols = cols, rows
	}
	summands := l.lowerTerms(l.termsOf(n, v), rows, cols)
	for i := range summands {
		summands[i].scale = l.times(outer, summands[i].scale)
	}
	return summands
}

func (l *lowering) lowerTerms(terms []term, rows, cols int) (summands []summand) {
	var structured, loose []term
	for _, t := range terms {
		if product, v := l.productIn(t); product != nil {
			summands = append(summands, l.chain(product, v, t.scale))
		} else if t.isWhole() {
			loose = append(loose, t)
		} else if stages := l.stages(t); stages != nil {
			summands = append(summands, l.staged(stages, t.scale))
		} else {
			structured = append(structured, t)
		}
	}
	for slices.ContainsFunc(structured, func(t term) bool { return !isIdentity(t.factors) }) {
		c, choice := l.chooseCut(structured, rows, cols)
		if choice == baked {
			summands, structured, l.bakes = append(summands, formed(one, l.sumOf(structured))), nil, true
		}
		if choice != cutInTwo {
			break
		}
		var s summand
		s, structured = l.matrixFree(structured, c, rows)
		summands = append(summands, s)
	}
	return append(summands, l.formTerms(append(loose, structured...))...)
}

// formTerms returns terms as formed matrices. Those that no Update can change
// are added up front, which pays over many products.
func (l *lowering) formTerms(terms []term) (summands []summand) {
	var fixed []term
	for _, t := range terms {
		if n := l.nodeOf(t.factors); l.strategy == once || l.steps[t.scale].live || l.facts[n].scaled || n.Rows > store.MaxDim {
			summands = append(summands, formed(t.scale, n))
		} else {
			fixed = append(fixed, t)
		}
	}
	switch len(fixed) {
	case 0:
		return summands
	case 1:
		return append(summands, formed(fixed[0].scale, l.nodeOf(fixed[0].factors)))
	}
	return append(summands, formed(one, l.sumOf(fixed)))
}

// treatment is what becomes of terms with Kronecker structure.
type treatment int

const (
	formedApart treatment = iota // as far as an Update may change their scalars
	baked                        // formed as one matrix, scalars and all
	cutInTwo
)

// chooseCut returns where to cut terms, and whether that beats assembling them.
func (l *lowering) chooseCut(terms []term, rows, cols int) (cut, treatment) {
	// Below this many entries a product takes no longer than its launch.
	const fewEntries, fewScalars = 1 << 18, 2
	c, cost := l.bestCut(terms, rows, cols)
	entries, live, absent := 0.0, 0, false
	for _, t := range terms {
		entries, absent = entries+entriesOf(t.factors), absent || l.values[t.scale].absent
		if l.steps[t.scale].live {
			live++
		}
	}
	storable := max(rows, cols) <= store.MaxDim && entries*float64(4+2*elem.Size(l.precision)) < float64(l.dev.Limit())/2
	canCut, quicker := !math.IsInf(cost, 1), cost+fewEntries < streamCost*entries
	switch {
	case canCut && (l.strategy == MatrixFree || Limits.AlwaysCut || !storable):
		return c, cutInTwo
	case l.strategy == once && canCut && l.worthCutting(terms, rows, cost), l.strategy == Automatic && quicker:
		return c, cutInTwo
	case l.strategy != Automatic || !storable || live == 0 || len(terms) == 1:
		return c, formedApart
	case !l.updated && !absent && entries > Limits.BakedEntries:
		return c, baked
	case live > fewScalars && cost < streamCost*(entries+float64(live)*(float64(rows)+fewEntries)):
		return c, cutInTwo
	}
	return c, formedApart
}

// matrixFree returns the terms that a cut suits as one stage, and the others.
func (l *lowering) matrixFree(terms []term, c cut, rows int) (_ summand, rest []term) {
	covered, scale := slices.Clone(terms), one
	covered = slices.DeleteFunc(covered, func(t term) bool {
		_, _, ok := locate(t.factors, c)
		if !ok {
			rest = append(rest, t)
		}
		return !ok
	})
	if len(covered) == 1 {
		scale, covered[0].scale = covered[0].scale, one
	}
	halves, _ := l.halve(covered, c)
	return summand{scale, []*stage{{rows: rows, sum: l.newKronSum(halves, c, rows)}}}, rest
}

// productIn returns the Mul node that a term is, if it is applied factor by factor.
func (l *lowering) productIn(t term) (n *expr.Node, v view) {
	if !t.isWhole() {
		return nil, v
	}
	for n = t.factors[0].node; n.Op == expr.OpTranspose || n.Op == expr.OpConj; n = n.Args[0] {
		v = v.through(n)
	}
	if n.Op != expr.OpMul {
		return nil, v
	}
	// Sharing can double the work at each level, so a shared product is formed once.
	// One with structure may not fit, and is applied at each use while those are few.
	put(&l.chained, n, l.chained[n]+1)
	uses := max(l.chained[n], l.facts[n].uses)
	if l.facts[n].hasKron && l.strategy != once || l.strategy == MatrixFree {
		if l.exploded = l.exploded || uses > mostExpansion; !l.exploded {
			return n, v
		}
	}
	if uses > 1 {
		return nil, v
	}
	return n, v
}

// chain returns a product as one summand.
func (l *lowering) chain(n *expr.Node, v view, scale scalar) summand {
	chain := summand{scale: scale}
	for i := range n.Args {
		arg, rows := n.Args[i], n.Args[i].Rows
		if v.transposed {
			arg = n.Args[len(n.Args)-1-i]
			rows = arg.Cols
		}
		l.extend(&chain, rows, l.summands(arg, v))
	}
	return chain
}

// staged returns a product of Kronecker products as one summand.
func (l *lowering) staged(products [][]factor, scale scalar) summand {
	chain := summand{scale: scale}
	for _, factors := range products {
		rows, cols := l.nodeOf(factors).Dims()
		l.extend(&chain, rows, l.lowerTerms([]term{{one, factors}}, rows, cols))
	}
	return chain
}

// extend multiplies a chain on the right by a sum with the given rows.
func (l *lowering) extend(chain *summand, rows int, sum []summand) {
	if len(sum) != 1 {
		chain.stages = append(chain.stages, &stage{rows: rows, summands: sum})
		return
	}
	chain.scale, chain.stages = l.times(chain.scale, sum[0].scale), append(chain.stages, sum[0].stages...)
}

// eachLeafStage calls visit for every stage that is not a sum of chains, in order.
func eachLeafStage(summands []summand, visit func(*stage)) {
	for _, s := range summands {
		for _, st := range s.stages {
			if st.node != nil || st.sum != nil {
				visit(st)
			}
			eachLeafStage(st.summands, visit)
		}
	}
}
