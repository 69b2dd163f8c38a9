package plan

import (
	"math/bits"
	"slices"

	"github.com/spargo-la/spargo/internal/expr"
	"github.com/spargo-la/spargo/internal/step"
	"github.com/spargo-la/spargo/internal/store"
	"github.com/spargo-la/spargo/promote"
)

// layout forms the halves of a sum that is to be assembled. No Update follows,
// so their terms need not be kept apart.
type layout struct {
	*normalizer
	t     promote.Type
	host  *evaluator                   // for small atoms
	atoms map[*expr.Node]*store.Matrix // their values, as complex128 CSR
}

func (z *normalizer) newLayout(terms []term, t promote.Type) *layout {
	l := &layout{normalizer: z, t: t, host: newEvaluator(fetching{from: z.dev})}
	for _, t := range terms {
		for _, f := range t.factors {
			if f.node != nil && l.host.facts[f.node].uses == 0 {
				l.host.survey(f.node)
			}
		}
	}
	return l
}

// kronSum forms the halves of terms of the given shape, unless a value is not
// finite. With nest set, the halves may be cut in their turn.
func (l *layout) kronSum(halves []halved, c, shape cut, nest bool) (s step.KronSum, ok bool) {
	groups := l.merge(halves)
	s = step.KronSum{Terms: len(groups), Shift: bits.Len(uint(len(groups) - 1)), RightRows: shape.rows / c.rows, LeftOnly: -1, RightOnly: -1}
	s.RightStride = s.RightRows
	var lefts []term
	rights := make([][]term, len(groups))
	for i, g := range groups {
		unit := l.unit(1, 1<<s.Shift, 0, i)
		for _, t := range g.left {
			lefts = append(lefts, term{t.scale, joined(t.factors, []factor{unit})})
		}
		if rights[i] = g.right; isPlainIdentity(g.right) {
			s.LeftOnly = i
		}
	}
	if s.Left = l.form([][]term{lefts}, cut{c.rows, c.cols << s.Shift}, nest); s.Left != nil {
		s.Right = l.form(rights, cut{s.RightRows, shape.cols / c.cols}, nest)
	}
	return s, s.Right != nil
}

// form returns as CSR some sums of one shape, one below another, or nil if a
// value is not finite.
func (l *layout) form(sums [][]term, shape cut, nest bool) *store.Matrix {
	entries, largest := 0.0, 0.0
	for _, t := range slices.Concat(sums...) {
		entries += entriesOf(t.factors)
		for _, f := range t.factors {
			largest = max(largest, l.facts[f.node].largest)
		}
	}
	return l.scoped(func() *store.Matrix {
		// Below this many entries, listing them takes less time than finding a cut.
		const fewEntries = 1 << 13
		if nest && (entries > fewEntries || Limits.AlwaysCut) {
			terms, whole := l.stacked(sums), cut{len(sums) * shape.rows, shape.cols}
			if c, cost := l.bestCut(terms, whole.rows, whole.cols); cost < halfCost*entries || Limits.AlwaysCut && c != (cut{}) {
				return l.formByCut(terms, c, whole)
			}
		}
		if max(entries, largest) <= Limits.HostEntries {
			return l.formFromTriplets(sums, shape)
		}
		h := half{stride: shape.rows}
		for _, terms := range sums {
			h.add(l.normalizer, terms)
		}
		stacker := newEvaluator(l.dev, h.pieces...)
		stacker.shared = l.shared
		h.build(l.evaluator, stacker, l.values, l.t)
		return h.product
	})
}

// stacked returns sums, one below another, as one sum.
func (l *layout) stacked(sums [][]term) (terms []term) {
	if len(sums) == 1 {
		return sums[0]
	}
	for i, sum := range sums {
		unit := l.unit(len(sums), 1, i, 0)
		for _, t := range sum {
			terms = append(terms, term{t.scale, joined([]factor{unit}, t.factors)})
		}
	}
	return terms
}

// formByCut assembles a half as the whole is assembled. The host then lays out
// only about the fourth root of the result.
func (l *layout) formByCut(terms []term, c, shape cut) *store.Matrix {
	halves, rest := l.halve(terms, c)
	s, ok := l.kronSum(halves, c, shape, false)
	extra := zero(shape.rows, shape.cols)
	if ok && len(rest) > 0 {
		extra = l.form([][]term{rest}, shape, false)
	}
	if !ok || extra == nil {
		return nil
	}
	m := l.dev.Kernels(l.t).AssembleKronSum(s, store.Whole(shape.rows, shape.cols), extra, step.KeepZeros)
	if !l.isFinite(m) {
		return nil
	}
	return m
}
