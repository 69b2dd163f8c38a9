package plan

import (
	"cmp"
	"math"
	"slices"

	"github.com/spargo-la/spargo/internal/expr"
	"github.com/spargo-la/spargo/internal/step"
	"github.com/spargo-la/spargo/internal/store"
)

// A cut writes each term as left ⊗ right, and is the shape of left. Near the
// middle, both halves have about the square root of the result's size, and the
// many terms that leave one half alone merge into one.
type cut struct{ rows, cols int }

// mostBlocks is the most pieces that a small atom across a cut is split into.
const mostBlocks = 36

// locate returns the factor that a cut falls in, and the shape of its part to
// the left, which is 1×1 if the cut falls before it.
func locate(factors []factor, c cut) (at int, inside cut, ok bool) {
	for at = 0; at < len(factors) && c != (cut{1, 1}); at++ {
		f := factors[at]
		if c.rows%f.rows != 0 || c.cols%f.cols != 0 {
			divides := f.rows%c.rows == 0 && f.cols%c.cols == 0
			if f.node == nil {
				return at, c, divides && c.rows == c.cols
			}
			return at, c, divides && c.rows*c.cols <= mostBlocks && store.Times(f.rows, f.cols) <= mostBlocks*mostBlocks
		}
		c = cut{c.rows / f.rows, c.cols / f.cols}
	}
	return at, c, c == cut{1, 1}
}

// halved is a term, or a piece of one, written as left ⊗ right.
type halved struct {
	scale       scalar
	left, right []factor
}

// halve cuts terms in two, and returns those that cannot be cut there.
func (z *normalizer) halve(terms []term, c cut) (halves []halved, rest []term) {
	halves = make([]halved, 0, len(terms))
	for _, t := range terms {
		at, inside, ok := locate(t.factors, c)
		add := func(left, right factor) {
			halves = append(halves, halved{t.scale, joined(t.factors[:at], []factor{left}), joined([]factor{right}, t.factors[at+1:])})
		}
		switch {
		case !ok:
			rest = append(rest, t)
		case inside == cut{1, 1}:
			halves = append(halves, halved{t.scale, t.factors[:at], t.factors[at:]})
		case t.factors[at].node == nil:
			add(identity(inside.rows), identity(t.factors[at].rows/inside.rows))
		default:
			f := t.factors[at]
			rows, cols := f.rows/inside.rows, f.cols/inside.cols
			for cell := range inside.rows * inside.cols {
				i, j := cell/inside.cols, cell%inside.cols
				add(z.unit(inside.rows, inside.cols, i, j), z.atom(z.derive(derivation{how: "block", a: f.node, args: [4]int{rows, cols, i, j}}, func() *expr.Node {
					return expr.Slice(expr.Prune(f.node, step.KeepZeros), i*rows, (i+1)*rows, j*cols, (j+1)*cols)
				})))
			}
		}
	}
	return halves, rest
}

// unit returns the matrix whose only entry is a 1 at (i, j).
func (z *normalizer) unit(rows, cols, i, j int) factor {
	return z.atom(z.derive(derivation{how: "unit", args: [4]int{rows, cols, i, j}}, func() *expr.Node { return expr.Unit(rows, cols, i, j) }))
}

// group is terms that share one half, so that their other halves can be added.
type group struct{ left, right []term }

// merge groups terms by whichever of their halves more of them share.
func (z *normalizer) merge(halves []halved) (groups []group) {
	// A key is twice a half's number, plus one if it is a right half.
	sharing, keys := make(map[int]int, len(halves)), make([][2]int, len(halves))
	for i, h := range halves {
		keys[i] = [2]int{2 * z.number(h.left), 2*z.number(h.right) + 1}
		sharing[keys[i][0]]++
		sharing[keys[i][1]]++
	}
	positions := map[int]int{}
	for i, h := range halves {
		key := keys[i][1]
		if !isIdentity(h.right) && (isIdentity(h.left) || sharing[keys[i][0]] > sharing[key]) {
			key = keys[i][0]
		}
		at, known := positions[key]
		isRight := key%2 == 1
		if !known {
			at, positions[key] = len(groups), len(groups)
			groups = append(groups, group{right: []term{{one, h.right}}})
			if !isRight {
				groups[at] = group{left: []term{{one, h.left}}}
			}
		}
		if isRight {
			groups[at].left = append(groups[at].left, term{h.scale, h.left})
		} else {
			groups[at].right = append(groups[at].right, term{h.scale, h.right})
		}
	}
	return groups
}

// candidates lists cuts worth pricing: between factors and within identities,
// nearest the middle first.
func candidates(terms []term, rows, cols int) (cuts []cut) {
	const mostTerms, mostCuts = 64, 24
	add := func(c cut) {
		if c != (cut{rows, cols}) && !slices.Contains(cuts, c) {
			cuts = append(cuts, c)
		}
	}
	for i := 0; i < len(terms); i += 1 + len(terms)/mostTerms {
		c := cut{1, 1}
		for _, f := range terms[i].factors {
			for m, p, rest := 1, 2, f.rows; f.node == nil && p < rest && p < 64 && i < 2; {
				if rest%p != 0 {
					p++
					continue
				}
				m, rest = m*p, rest/p
				add(cut{c.rows * m, c.cols * m})
			}
			c = cut{c.rows * f.rows, c.cols * f.cols}
			add(c)
		}
	}
	size := func(c cut) int { return max(c.rows, c.cols, rows/c.rows, cols/c.cols) }
	slices.SortFunc(cuts, func(a, b cut) int {
		return cmp.Or(cmp.Compare(size(a), size(b)), cmp.Compare(a.rows, b.rows), cmp.Compare(a.cols, b.cols))
	})
	return cuts[:min(len(cuts), mostCuts)]
}

// bestCut returns the cheapest cut of terms and its cost, in units of one entry
// read from the cache. The cost is infinite if there is no cut.
func (z *normalizer) bestCut(terms []term, rows, cols int) (best cut, least float64) {
	least = math.Inf(1)
	for _, c := range candidates(terms, rows, cols) {
		if cost := z.price(terms, c, rows, cols); cost < least {
			best, least = c, cost
		}
	}
	return best, least
}

// The cost of an entry that is laid out in a half, and of one that is streamed
// from memory, against one that comes from the cache.
const (
	halfCost   = 8
	streamCost = 3
)

func (z *normalizer) price(terms []term, c cut, rows, cols int) float64 {
	var covered, uncovered, laidOut, pieces, crossing float64
	leftRows, rightRows := float64(c.rows), float64(rows/c.rows)
	for _, t := range terms {
		at, inside, ok := locate(t.factors, c)
		if !ok {
			uncovered += entriesOf(t.factors) + float64(rows)
			continue
		}
		whole, n := entriesOf(t.factors), 1.0
		left := entriesOf(t.factors[:at]) * float64(inside.rows)
		if inside != (cut{1, 1}) && t.factors[at].node != nil {
			n = float64(inside.rows * inside.cols)
		}
		hasAtom := func(f factor) bool { return f.node != nil }
		if n > 1 || slices.ContainsFunc(t.factors[:at], hasAtom) && slices.ContainsFunc(t.factors[at:], hasAtom) {
			crossing += n
		}
		covered, pieces = covered+whole, pieces+n
		laidOut += left + whole/max(left, 1) + n*(leftRows+rightRows)
	}
	// The halves of all pieces are stacked, so they must fit one matrix.
	if tallest := max(leftRows, rightRows+step.SliceRows, 2*float64(c.cols)); pieces == 0 || pieces*tallest > store.MaxDim || cols/c.cols > store.MaxDim {
		return math.Inf(1)
	}
	if z.applying { // rows of a right half are taken a slice at a time
		covered *= math.Ceil(rightRows/step.SliceRows) * step.SliceRows / rightRows
	}
	// Crossing terms merge too, when they are many.
	return covered + halfCost*laidOut + math.Sqrt(crossing)*float64(rows)/2 + 2*streamCost*uncovered
}
