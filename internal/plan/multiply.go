package plan

import (
	"math/bits"
	"slices"

	"github.com/spargo-la/spargo/internal/expr"
	"github.com/spargo-la/spargo/internal/store"
)

// multiplyOut returns the terms of a Kron, Mul, Real or Imag node, unless they
// would be too many or have no structure left.
func (z *normalizer) multiplyOut(n *expr.Node, v view) (terms []term, ok bool) {
	switch n.Op {
	case expr.OpKron:
		return z.kronTerms(n, v), true
	case expr.OpMul:
		return z.mulTerms(n, v)
	}
	return z.partTerms(n, v)
}

func explodes(a, b []term) bool { return len(a)*len(b) > max(mostExpansion, len(a), len(b)) }

// isOverlong reports whether a term has more factors than any but 1×1 ones allow.
func (t term) isOverlong() bool { return len(t.factors) > 2*bits.UintSize }

func (z *normalizer) kronTerms(n *expr.Node, v view) []term {
	v.inKron, v.skipsZeros = true, v.skipsZeros || z.facts[n].kind.IsSparse()
	product := []term{{}}
	for _, arg := range n.Args {
		next := z.termsOf(arg, v)
		if explodes(product, next) || slices.ContainsFunc(next, term.isOverlong) {
			seen := v
			seen.skipsZeros = v.skipsZeros && !z.facts[arg].kind.IsSparse()
			next = []term{{factors: []factor{z.atomOf(arg, seen)}}}
		}
		longer := make([]term, 0, len(product)*len(next))
		for _, a := range product {
			for _, b := range next {
				longer = append(longer, term{z.times(a.scale, b.scale), joined(a.factors, b.factors)})
			}
		}
		product = longer
	}
	return product
}

func (z *normalizer) mulTerms(n *expr.Node, v view) (product []term, ok bool) {
	for i := range n.Args {
		arg := n.Args[i]
		if v.transposed {
			arg = n.Args[len(n.Args)-1-i]
		}
		next := z.termsOf(arg, v)
		if i == 0 {
			product = next
			continue
		}
		if explodes(product, next) {
			return nil, false
		}
		longer := make([]term, 0, len(product)*len(next))
		for _, a := range product {
			for _, b := range next {
				t := term{z.times(a.scale, b.scale), z.mulFactors(a.factors, b.factors)}
				if !v.inKron && !z.worthForming(t, a, b) {
					return nil, false
				}
				longer = append(longer, t)
			}
		}
		product = longer
	}
	return product, true
}

// worthForming reports whether t, the product of a and b, is better than
// multiplying by them in turn.
func (z *normalizer) worthForming(t, a, b term) bool {
	if isIdentity(a.factors) || isIdentity(b.factors) {
		return true
	}
	return !t.isWhole() && (!z.applying || entriesOf(t.factors) <= 2*(entriesOf(a.factors)+entriesOf(b.factors)))
}

// mulFactors multiplies two Kronecker products in the smallest groups of
// factors whose inner sizes agree. Identities are split to make them agree.
func (z *normalizer) mulFactors(a, b []factor) (product []factor) {
	a, b, product = slices.Clone(a), slices.Clone(b), make([]factor, 0, len(a)+len(b))
	for len(a) > 0 && len(b) > 0 {
		left, right := make([]factor, 0, 4), make([]factor, 0, 4)
		cols, rows := 1, 1
		takeLeft := func(most int) {
			left = append(left, takeFactor(&a, most))
			cols *= left[len(left)-1].cols
		}
		takeRight := func(most int) {
			right = append(right, takeFactor(&b, most))
			rows *= right[len(right)-1].rows
		}
		takeLeft(b[0].rows)
		for takeRight(cols); cols != rows; {
			if common := gcd(cols, rows); common == rows || common != cols && cols > rows {
				takeRight(cols / common)
			} else {
				takeLeft(rows / common)
			}
		}
		switch left, right = appendFactors(left[:0], left...), appendFactors(right[:0], right...); {
		case isIdentity(left):
			product = appendFactors(product, right...)
		case isIdentity(right):
			product = appendFactors(product, left...)
		default:
			x, y := z.nodeOf(left), z.nodeOf(right)
			product = append(product, z.atom(z.derive(derivation{how: "mul", a: x, b: y}, func() *expr.Node { return expr.Mul(x, y) })))
		}
	}
	return appendFactors(appendFactors(product, a...), b...)
}

// takeFactor removes the first factor from a list. Of an identity it takes only
// the part that wanted shares with it, if there is one.
func takeFactor(list *[]factor, wanted int) factor {
	f := (*list)[0]
	if part := gcd(f.rows, wanted); f.node == nil && part > 1 && part < f.rows {
		(*list)[0] = identity(f.rows / part)
		return identity(part)
	}
	*list = (*list)[1:]
	return f
}

func gcd(a, b int) int {
	for b != 0 {
		a, b = b, a%b
	}
	return a
}

// partTerms returns the real or imaginary part of a sum, by writing each complex
// factor as its real part plus i times its imaginary part.
func (z *normalizer) partTerms(n *expr.Node, v view) (terms []term, ok bool) {
	const mostComplexFactors = 3
	v.conj = false
	for _, t := range z.termsOf(n.Args[0], v) {
		var split []int
		for i, f := range t.factors {
			if f.node != nil && f.node.Elem.IsComplex() {
				split = append(split, i)
			}
		}
		if t.isWhole() || len(split) > mostComplexFactors {
			return nil, false
		}
		for choice := range uint(1) << len(split) {
			factors, turns := slices.Clone(t.factors), bits.OnesCount(choice)
			for bit, i := range split {
				op, whole := []expr.Op{expr.OpReal, expr.OpImag}[choice>>bit&1], t.factors[i].node
				factors[i].node = z.derive(derivation{how: "part", a: whole, args: [4]int{int(op)}}, func() *expr.Node { return expr.Part(op, whole) })
			}
			if n.Op == expr.OpImag {
				turns += 3
			}
			turned := z.times(t.scale, z.constant([]complex128{1, 1i, -1, -1i}[turns%4]))
			terms = append(terms, term{z.combine(scalarReal, turned, one), factors})
		}
	}
	return terms, true
}

// stages returns a term as a product of terms with one atom each, if applying
// those in turn is much less work, as it is for dense factors.
func (z *normalizer) stages(t term) (stages [][]factor) {
	const passCost, leastEntries = 4, 1 << 16
	work, before, after := 0.0, 1, 1
	for _, f := range t.factors {
		after *= f.rows
	}
	for _, f := range t.factors {
		if after /= f.rows; f.node != nil {
			if store.Times(store.Times(before, after), max(f.rows, f.cols)) > 1<<62 {
				return nil
			}
			stages = append(stages, appendFactors(nil, identity(before), f, identity(after)))
			work += entriesOf(stages[len(stages)-1]) + passCost*float64(before)*float64(after)*float64(f.rows+f.cols)/2
		}
		before *= f.cols
	}
	if entries := entriesOf(t.factors); entries < 2*work || entries < leastEntries && !Limits.AlwaysCut {
		return nil
	}
	return stages
}
