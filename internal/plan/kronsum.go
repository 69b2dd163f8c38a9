package plan

import (
	"math"
	"slices"

	"github.com/spargo-la/spargo/internal/expr"
	"github.com/spargo-la/spargo/internal/step"
	"github.com/spargo-la/spargo/internal/store"
	"github.com/spargo-la/spargo/promote"
)

// assemble returns n from its normal form, with a Prune and a Slice around it
// fused in. It returns nil if that is no better than evaluating n as written.
func (e *evaluator) assemble(n *expr.Node, t promote.Type, w want) *store.Matrix {
	kind, sum := e.facts[n].kind, n
	var window *store.Window
	tol := float64(step.KeepZeros)
	for sum == n || e.facts[sum].uses == 1 {
		if sum.Op == expr.OpPrune && tol < 0 {
			tol = max(real(sum.Scalar), step.KeepZeros)
		} else if sum.Op == expr.OpWindow && window == nil {
			window = &sum.Layout.Window
		} else {
			break
		}
		sum = sum.Args[0]
	}
	fused, f := sum != n, e.facts[sum]
	switch {
	case !f.isStructured() || f.considered || fused && f.uses > 1 || n.Rows == 0 || n.Cols == 0:
		return nil
	case fused && f.kind == store.Diag:
		// Indices pay only for a small slice. One that is CSR skips the zeros.
		if n.Op != expr.OpWindow || n.Args[0] != sum || n.Rows > sum.Rows/8 && !Limits.AlwaysCut {
			return nil
		}
		if kind == store.CSR {
			tol = 0
		}
	case !fused && sum.Op == expr.OpKron && !slices.ContainsFunc(e.flatten(sum), func(a *expr.Node) bool { return e.facts[a].hasKron }):
		return nil
	}
	if e.normal == nil || e.normal.precision != w.precision {
		e.normal = newNormalizer(e, w.precision)
	}
	z, rows, cols, inside := e.normal, sum.Rows, sum.Cols, store.Whole(sum.Rows, sum.Cols)
	if window != nil {
		inside = *window
	}
	if w.byColumn {
		rows, cols, inside = cols, rows, inside.T()
	}
	terms := z.termsOf(sum, view{transposed: w.byColumn})
	if !allFinite(z.values) || kind == store.Diag && !fused && len(terms) < 3 { // a few passes cost less than indices
		return nil
	}
	m := z.assembleTerms(terms, rows, cols, inside, tol, t, kind == store.CSR && !fused)
	switch {
	case m == nil:
		return nil
	case kind == store.Diag:
		return e.diagonal(m, 0, t)
	case w.byColumn:
		return m.T()
	}
	return m
}

// assembleTerms returns as CSR the part of a sum of terms that is inside a window
// and above tol, or nil. asKron allows a lone term to be formed as any kron is.
func (z *normalizer) assembleTerms(terms []term, rows, cols int, w store.Window, tol float64, t promote.Type, asKron bool) *store.Matrix {
	structured := slices.DeleteFunc(slices.Clone(terms), term.isWhole)
	if !slices.ContainsFunc(structured, func(t term) bool { return !isIdentity(t.factors) }) {
		return nil
	}
	result := &store.Matrix{Kind: store.CSR, Type: t, Rows: w.R1 - w.R0, Cols: w.C1 - w.C0}
	result.CheckSize(z.dev.Limit())
	if len(terms) == 1 && asKron && !Limits.AlwaysCut {
		return z.formKron(terms[0], t)
	}
	c, cost := z.bestCut(structured, rows, cols)
	if w == store.Whole(rows, cols) {
		cost += listingCost(structured)
	}
	if math.IsInf(cost, 1) || !Limits.AlwaysCut && !z.worthCutting(structured, rows, cost) {
		return nil
	}
	halves, rest := z.halve(structured, c)
	if tol < 0 && w == store.Whole(rows, cols) { // refuse at once what would take long to count
		result.Len = z.fewestEntries(structured)
		result.CheckSize(z.dev.Limit())
	}
	s, ok := z.newLayout(structured, t).kronSum(halves, c, cut{rows, cols}, interval{w.R0, w.R1}, true)
	if !ok {
		return nil
	}
	for _, whole := range terms {
		if whole.isWhole() {
			rest = append(rest, whole)
		}
	}
	extra := zero(result.Rows, result.Cols)
	if len(rest) > 0 {
		if extra = z.scoped(func() *store.Matrix { return z.extra(rest, w, t) }); !z.isFinite(extra) {
			return nil
		}
	}
	return z.dev.Kernels(t).AssembleKronSum(s, w, extra, tol)
}

// listingCost is what a cut pays to list and sort the entries of the atoms. It
// decides only where the other factors of a large atom are tiny.
func listingCost(terms []term) (cost float64) {
	const entryCost = 64
	for _, t := range terms {
		for _, f := range t.factors {
			if f.node != nil {
				cost += entryCost * max(f.entries, float64(f.rows)) // other terms list an identity of its order
			}
		}
	}
	return cost
}

// worthCutting compares a cut's cost with forming each term and adding them in pairs.
func (z *normalizer) worthCutting(terms []term, rows int, cost float64) bool {
	const termCost, longRow, manyRows = 1 << 12, 256, 1 << 15
	entries := 0.0
	for _, t := range terms {
		entries += entriesOf(t.factors)
	}
	if entries > longRow*float64(rows)*float64(len(terms)) && rows < manyRows { // a GPU gives each row one thread
		return false
	}
	n := float64(len(terms))
	return cost+4*termCost < streamCost*entries*(1+math.Log2(n+1))+n*termCost
}

// fewestEntries returns the size of the largest term whose atoms are stored
// compressed, and so have a known size.
func (z *normalizer) fewestEntries(terms []term) (fewest int) {
	for _, t := range terms {
		if !slices.ContainsFunc(t.factors, func(f factor) bool {
			return f.node != nil && (f.node.Op != expr.OpStored || f.node.Stored.Kind < store.CSR)
		}) {
			fewest = max(fewest, int(min(entriesOf(t.factors), 1<<62)))
		}
	}
	return fewest
}

// formKron returns one term as CSR, or nil if regrouping it may have moved a NaN.
func (z *normalizer) formKron(t term, typ promote.Type) *store.Matrix {
	n := z.scaledNode(t)
	z.know(n)
	if n.Op != expr.OpKron {
		return nil
	}
	factors := make([]*store.Matrix, len(n.Args))
	for i, a := range n.Args {
		if factors[i] = z.eval(a, want{precision: z.precision}); !z.isFinite(factors[i]) {
			return nil
		}
	}
	return z.kronOfAtoms(&store.Matrix{Kind: store.CSR, Type: typ, Rows: n.Rows, Cols: n.Cols}, factors)
}

// extra returns the terms that were not cut, as AssembleKronSum takes them.
func (z *normalizer) extra(terms []term, w store.Window, t promote.Type) *store.Matrix {
	n := z.sumOf(terms)
	if w != store.Whole(n.Rows, n.Cols) {
		n = expr.Window(expr.Prune(n, step.KeepZeros), w)
		z.know(n)
	}
	switch m := z.eval(n, want{precision: z.precision}); m.Kind {
	case store.Zero:
		return m
	case store.Fill, store.Diag:
		return z.as(m, store.Diag, t)
	default:
		return z.csr(m, t, step.KeepZeros)
	}
}
