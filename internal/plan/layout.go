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

// interval is the rows from lo up to hi.
type interval struct{ lo, hi int }

// inHalves returns the rows of the left and the right halves that make up some rows.
func (r interval) inHalves(rightRows int) (left, right []interval) {
	left = []interval{{r.lo / rightRows, (r.hi-1)/rightRows + 1}}
	switch first, end := r.lo%rightRows, (r.hi-1)%rightRows+1; {
	case r.hi-r.lo >= rightRows:
		return left, []interval{{0, rightRows}}
	case first < end:
		return left, []interval{{first, end}}
	default:
		return left, []interval{{0, end}, {first, rightRows}}
	}
}

// kronSum forms the halves for some rows of terms of the given shape, unless a
// value is not finite. With nest set, the halves may be cut in their turn.
func (l *layout) kronSum(halves []halved, c, shape cut, rows interval, nest bool) (s step.KronSum, ok bool) {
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
	leftRows, rightRows := rows.inHalves(s.RightRows)
	if s.Left = l.form([][]term{lefts}, cut{c.rows, c.cols << s.Shift}, leftRows, nest); s.Left != nil {
		s.Right = l.form(rights, cut{s.RightRows, shape.cols / c.cols}, rightRows, nest)
	}
	return s, s.Right != nil
}

// form returns as CSR some sums of one shape, one below another, or nil if a
// value is not finite. It may leave empty the rows of each that are not needed.
func (l *layout) form(sums [][]term, shape cut, needed []interval, nest bool) *store.Matrix {
	entries, largest := 0.0, 0.0
	for _, t := range slices.Concat(sums...) {
		entries += entriesOf(t.factors)
		for _, f := range t.factors {
			largest = max(largest, l.facts[f.node].largest)
		}
	}
	listed := entries * shareOf(needed, shape.rows)
	return l.scoped(func() *store.Matrix {
		// Below this many entries, listing them takes less time than finding a cut.
		const fewEntries = 1 << 13
		if nest && (listed > fewEntries || Limits.AlwaysCut) {
			terms, whole := l.stacked(sums), cut{len(sums) * shape.rows, shape.cols}
			if c, cost := l.bestCut(terms, whole.rows, whole.cols); cost < halfCost*listed || Limits.AlwaysCut && c != (cut{}) {
				if m := l.formByCut(terms, c, whole); m != nil {
					return m
				}
			}
		}
		if max(listed, largest) <= Limits.HostEntries {
			return l.formFromTriplets(sums, shape, needed)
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

func shareOf(intervals []interval, rows int) (share float64) {
	for _, r := range intervals {
		share += float64(r.hi-r.lo) / float64(rows)
	}
	return share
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
	all := interval{0, shape.rows}
	s, ok := l.kronSum(halves, c, shape, all, false)
	extra := zero(shape.rows, shape.cols)
	if ok && len(rest) > 0 {
		extra = l.form([][]term{rest}, shape, []interval{all}, false)
	}
	if !ok || extra == nil {
		return nil
	}
	m := l.dev.Kernels(l.t).AssembleKronSum(s, store.Whole(shape.rows, shape.cols), extra, step.KeepZeros)
	if m == nil || !l.isFinite(m) {
		return nil
	}
	return m
}
