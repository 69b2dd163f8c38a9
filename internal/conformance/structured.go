package conformance

import (
	"testing"

	"github.com/spargo-la/spargo/fill"
	"github.com/spargo-la/spargo/internal/plan"
	"github.com/spargo-la/spargo/internal/reference"
	"github.com/spargo-la/spargo/internal/store"
	"github.com/spargo-la/spargo/promote"
)

// runStructured checks sums of Kronecker products, with the planner's limits
// lowered so that small ones take the paths of large ones.
func runStructured(t *testing.T, engine Engine) {
	usual := plan.Limits
	defer func() { plan.Limits = usual }()
	plan.Limits.BakedEntries = 50
	t.Run("usual", func(t *testing.T) { checkProperties(t, engine, engine.Checks()/8, true, rewritten) })
	plan.Limits.AlwaysCut = true
	t.Run("cut", func(t *testing.T) { checkProperties(t, engine, engine.Checks()/4, true, rewritten) })
	plan.Limits.SmallCells, plan.Limits.HostEntries = 0, 0
	t.Run("opened", func(t *testing.T) { checkProperties(t, engine, engine.Checks()/4, true, rewritten) })
	t.Run("any", func(t *testing.T) { checkProperties(t, engine, engine.Checks()/4, false, rewritten) })
}

// sites is the sizes of the factors along one side of a Kronecker product.
type sites []int

func (s sites) order() int {
	order := 1
	for _, size := range s {
		order *= size
	}
	return order
}

func (g *generator) sites(n int) sites {
	s := make(sites, n)
	for i := range s {
		if s[i] = oneOf(g, 2, 2, 2, 3, 3, 4, 1, 5, 37); s[:i+1].order() > 80 {
			s[i] = 1
		}
	}
	return s
}

// structuredRoot draws a sum of Kronecker products, and what users put around one.
func (g *generator) structuredRoot() *reference.Expr {
	rows := g.sites(2 + g.below(3))
	cols := rows
	if g.rarely(4) {
		cols = g.sites(len(rows))
	}
	e := g.structuredSum(rows, cols, 1)
	if g.rarely(8) {
		e = g.diagonalSum(rows)
	}
	for range g.below(3) {
		switch r, c := g.below(e.Rows+1), g.below(e.Cols+1); g.below(9) {
		case 0, 1:
			e = reference.Prune(e, oneOf(g, 0, 0, 1.0))
		case 2:
			e = reference.Slice(e, r/2, r, 0, e.Cols)
		case 3:
			e = reference.Slice(e, r, e.Rows, c/2, c)
		case 4:
			e = oneOf(g, reference.Triu, reference.Tril)(e, c-r)
		case 5:
			e = oneOf(g, reference.Real, reference.Imag)(e)
		case 6:
			e = oneOf(g, reference.Transpose, reference.Adjoint)(e)
		case 7:
			e = g.scaled(e)
		case 8:
			end := min(r, e.Cols)
			e = reference.Slice(e, end/2, end, end/2, end)
		}
	}
	return e
}

func (g *generator) structuredSum(rows, cols sites, depth int) *reference.Expr {
	terms := list(1+g.below(2+4*depth), func(int) *reference.Expr { return g.structuredTerm(rows, cols, depth) })
	if g.rarely(6) {
		terms = append(terms, g.scaled(terms[0]))
	}
	return reference.Add(terms...)
}

// diagonalSum draws a sum of Kronecker products that have only diagonal factors.
func (g *generator) diagonalSum(orders sites) *reference.Expr {
	return reference.Add(list(1+g.below(4), func(int) *reference.Expr {
		return g.scaled(reference.Kron(list(len(orders), func(i int) *reference.Expr {
			if g.flip() {
				return reference.Leaf(fill.Identity(orders[i]))
			}
			return g.leaf(store.Diag, g.typeWithin(promote.Neutral), orders[i], orders[i], scattered)
		})...))
	})...)
}

func (g *generator) structuredTerm(rows, cols sites, depth int) *reference.Expr {
	switch choice := g.below(12); {
	case choice == 8:
		return g.scaled(g.structuredTerm(rows, cols, depth))
	case choice == 9:
		return g.stored(rows.order(), cols.order())
	case choice == 10 && depth > 0:
		return reference.Adjoint(g.structuredSum(cols, rows, depth-1))
	case choice >= 11 && depth > 0 && g.allowsChains():
		defer func(outer bool) { g.inProduct = outer }(g.inProduct)
		g.inProduct = true
		return reference.Mul(g.structuredSum(rows, cols, depth-1), g.structuredSum(cols, cols, depth-1))
	}
	var factors []*reference.Expr
	for i := 0; i < len(rows); i++ {
		r, c := rows[i], cols[i]
		if i+1 < len(rows) && g.rarely(6) { // one factor for two sites
			i++
			r, c = r*rows[i], c*cols[i]
		}
		if r == c && g.flip() {
			factors = append(factors, reference.Leaf(fill.Identity(r)))
		} else {
			factors = append(factors, g.expr(r, c, oneOf(g, 0, 0, 0, 1)))
		}
	}
	return reference.Kron(factors...)
}
