package conformance

import (
	"slices"

	"pgregory.net/rapid"

	"github.com/spargo-la/spargo/internal/elem"
	"github.com/spargo-la/spargo/internal/reference"
	"github.com/spargo-la/spargo/internal/store"
	"github.com/spargo-la/spargo/promote"
)

// mostCells is the size of the largest matrix that may be dense.
const mostCells = 20_000

// generator draws one random case. Its choices go through rapid, so that a
// failure shrinks towards the first of each list.
type generator struct {
	source
	t      *rapid.T
	widest promote.Type // holds every leaf; otherwise nearly all results would be complex128
	// inProduct is set below a product. Whether the zeros of an intermediate
	// meet a NaN depends on the association, so such cases have no chains.
	inProduct  bool
	structured bool // roots are sums of Kronecker products
	made       []*reference.Expr
}

func newGenerator(t *rapid.T, v values) *generator {
	g := &generator{source: newSource(rapid.Uint64().Draw(t, "seed"), v), t: t}
	g.widest = oneOf(g, reference.Types...)
	return g
}

// evenly draws from [0, n) without rapid's leaning towards small numbers.
func evenly(n int) *rapid.Generator[int] {
	return rapid.Custom(func(t *rapid.T) (v int) {
		for range 8 {
			if v *= 2; rapid.Bool().Draw(t, "") {
				v++
			}
		}
		return v * n >> 8
	})
}

func (g *generator) below(n int) int { return evenly(n).Draw(g.t, "") }

func (g *generator) flip() bool { return rapid.Bool().Draw(g.t, "") }

// rarely is true one time in n.
func (g *generator) rarely(n int) bool { return g.below(n) == n-1 }

func oneOf[T any](g *generator, choices ...T) T { return choices[g.below(len(choices))] }

func where[T any](list []T, keep func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(list), func(v T) bool { return !keep(v) })
}

// typeWithin draws a type that g.widest holds and that holds t's imaginary part.
func (g *generator) typeWithin(t promote.Type) promote.Type {
	return oneOf(g, where(reference.Types, func(c promote.Type) bool {
		return elem.Holds(g.widest, c) && (c.IsComplex() || !t.IsComplex())
	})...)
}

// typeAbove draws a type that holds t.
func (g *generator) typeAbove(t promote.Type) promote.Type {
	if !elem.IsNeutral(t) && !g.flip() {
		return t
	}
	return oneOf(g, where(reference.Types, func(c promote.Type) bool { return elem.Holds(c, t) })...)
}

func (g *generator) smallSize() int { return oneOf(g, 1, 2, 2, 3, 3, 4, 4, 4, 5, 6, 6, 6, 8, 9, 12, 0) }

// longSize lies past the tiles of any kernel, or just beside their edges.
func (g *generator) longSize() int { return oneOf(g, 255, 256, 257, 1024, 1025, 2049, 2310, 4100) }

func (g *generator) shape() (rows, cols int) {
	rows, cols = g.smallSize(), g.smallSize()
	switch g.below(32) {
	case 28:
		rows, cols = oneOf(g, 31, 32, 33, 48, 65), oneOf(g, 31, 32, 33, 48, 65)
	case 29:
		return min(rows, 4), g.longSize()
	case 30:
		return g.longSize(), min(cols, 4)
	case 31:
		rows = g.longSize()
		return rows, rows
	}
	if g.flip() {
		return rows, cols
	}
	return rows, rows
}

// root draws an expression of any shape.
func (g *generator) root() *reference.Expr {
	if g.structured {
		return g.structuredRoot()
	}
	rows, cols := g.shape()
	depth := oneOf(g, 0, 1, 1, 2, 2, 2, 3, 3, 3, 4)
	if max(rows, cols) > 12 {
		depth = min(depth, 2)
	}
	return g.expr(rows, cols, depth)
}

// expr draws an expression of a given shape, at most depth operations deep.
func (g *generator) expr(rows, cols, depth int) (e *reference.Expr) {
	earlier := where(g.made, func(e *reference.Expr) bool {
		return e.Rows == rows && e.Cols == cols && elem.Holds(g.widest, e.Type) && (e.Stored != nil || g.allowsChains() && rows*cols <= mostCells)
	})
	if len(earlier) > 0 && g.rarely(5) {
		return oneOf(g, earlier...)
	}
	if depth > 0 {
		e = oneOf(g, operations()...)(g, rows, cols, depth-1)
	}
	if e == nil {
		e = g.stored(rows, cols)
	}
	g.made = append(g.made, e)
	return e
}

func (g *generator) allowsChains() bool { return g.values != nonFinite || !g.inProduct }

// stored draws a leaf.
func (g *generator) stored(rows, cols int) *reference.Expr {
	t := g.typeWithin(promote.Neutral)
	earlier := where(g.made, func(e *reference.Expr) bool {
		return e.Rows == rows && e.Cols == cols && e.Stored != nil && e.Value.Kind.IsSparse() && elem.Holds(g.widest, e.Type)
	})
	if len(earlier) > 0 && g.rarely(3) {
		like := oneOf(g, earlier...)
		if g.flip() { // the same pattern in other arrays
			return g.sparse(oneOf(g, sparseKinds...), t, rows, cols, like.Value.Entries)
		}
		return g.revalued(like)
	}
	kinds := slices.Concat(sparseKinds, sparseKinds)
	if rows*cols <= mostCells {
		kinds = append(kinds, store.Dense, store.Dense)
	}
	if rows == cols {
		kinds = append(kinds, store.Diag, store.Diag, store.Diag, store.Fill, store.Fill)
	}
	kind := oneOf(g, kinds...)
	if g.rarely(24) {
		kind = store.Zero
	}
	if kind == store.Fill && g.flip() {
		t = promote.Neutral
	}
	return g.leaf(kind, t, rows, cols, oneOf(g, scattered, scattered, scattered, scattered, longRow, longRow, emptyRows, noEntries))
}

// product draws the vectors and scalars for an operator with e's shape.
func (g *generator) product(e *reference.Expr, t promote.Type) product {
	p := overwrite(e.Rows, g.vectors(e, t))
	// The rules do not say whether alpha = 0 reads x.
	if alpha := g.finite(t); g.flip() && (alpha != 0 || g.values != nonFinite) {
		p.alpha = alpha
	}
	if p.beta = oneOf(g, 0, 1, g.finite(t)); p.beta != 0 {
		p.y = g.block(t, e.Rows, p.x.Cols)
	}
	return p
}

// vectors draws a block that e can act on.
func (g *generator) vectors(e *reference.Expr, t promote.Type) *reference.Expr {
	k := oneOf(g, 1, 1, 1, 1, 1, 1, 2, 3, 4, 7, 33, 0)
	if max(e.Rows, e.Cols) > 100 {
		k = min(k, 3)
	}
	return g.block(t, e.Cols, k)
}
