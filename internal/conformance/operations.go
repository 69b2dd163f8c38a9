package conformance

import (
	"github.com/spargo-la/spargo/internal/reference"
	"github.com/spargo-la/spargo/promote"
)

// operation draws an expression of a given shape whose operands are at most
// depth deep, or returns nil if it cannot have that shape.
type operation func(g *generator, rows, cols, depth int) *reference.Expr

// operations lists what random expressions are made of. Some come more than
// once, to be drawn more often.
func operations() []operation {
	return []operation{
		turned(reference.Transpose), turned(reference.Adjoint), drawConj,
		drawScale, drawScale, drawConvert, drawPrune,
		drawAdd, drawAdd, drawSub, drawMul, drawMul, drawMul,
		drawKron, drawKron, drawKron, drawKronSum, drawEmbed,
		drawHadamard, drawHadamard, drawPart, drawJoin, drawJoin, drawSlice, drawSelect, drawTriangle,
	}
}

func turned(turn func(*reference.Expr) *reference.Expr) operation {
	return func(g *generator, rows, cols, depth int) *reference.Expr { return turn(g.expr(cols, rows, depth)) }
}

func drawConj(g *generator, rows, cols, depth int) *reference.Expr {
	return reference.Conj(g.expr(rows, cols, depth))
}

func drawScale(g *generator, rows, cols, depth int) *reference.Expr {
	return g.scaled(g.expr(rows, cols, depth))
}

func (g *generator) scaled(a *reference.Expr) *reference.Expr {
	s := g.value(promote.Complex128, 4)
	if g.widest.IsComplex() && g.flip() {
		return reference.Scale(s, a)
	}
	return reference.Scale(real(s), a)
}

func drawConvert(g *generator, rows, cols, depth int) *reference.Expr {
	widest := g.widest
	g.widest = oneOf(g, widest, promote.Result(widest, promote.Float64))
	a := g.expr(rows, cols, depth)
	g.widest = widest
	return reference.Convert(a, g.typeWithin(a.Type))
}

func drawPrune(g *generator, rows, cols, depth int) *reference.Expr {
	return reference.Prune(g.expr(rows, cols, depth), oneOf(g, 0, 0, 0.5, 1, 2))
}

func drawPart(g *generator, rows, cols, depth int) *reference.Expr {
	defer func(widest promote.Type) { g.widest = widest }(g.widest)
	if g.widest != promote.Float16 { // which is no part of any complex type
		g.widest = promote.Result(g.widest, promote.NeutralComplex)
	}
	return oneOf(g, reference.Real, reference.Imag)(g.expr(rows, cols, depth))
}

func drawHadamard(g *generator, rows, cols, depth int) *reference.Expr {
	return reference.Hadamard(g.expr(rows, cols, depth), g.expr(rows, cols, depth))
}

// count draws a number of operands.
func (g *generator) count() int { return oneOf(g, 1, 2, 2, 2, 2, 2, 3, 3) }

func list(n int, item func(i int) *reference.Expr) []*reference.Expr {
	items := make([]*reference.Expr, n)
	for i := range items {
		items[i] = item(i)
	}
	return items
}

func drawAdd(g *generator, rows, cols, depth int) *reference.Expr {
	return reference.Add(list(g.count(), func(int) *reference.Expr { return g.expr(rows, cols, depth) })...)
}

func drawSub(g *generator, rows, cols, depth int) *reference.Expr {
	return reference.Sub(g.expr(rows, cols, depth), g.expr(rows, cols, depth))
}

func drawMul(g *generator, rows, cols, depth int) *reference.Expr {
	if !g.allowsChains() {
		return nil
	}
	defer func(outer bool) { g.inProduct = outer }(g.inProduct)
	g.inProduct = true
	n, isSmall := g.count(), max(rows, cols) <= 12
	switch {
	case rows*cols > mostCells: // leaves have no long columns, so this stays sparse
		return reference.Mul(g.stored(rows, rows), g.stored(rows, cols))
	case max(rows, cols) <= 4 && g.rarely(24):
		inner := g.longSize()
		return reference.Mul(g.expr(rows, inner, min(depth, 1)), g.expr(inner, cols, min(depth, 1)))
	case !isSmall || !g.allowsChains():
		n = min(n, 2)
	}
	sizes := []int{rows}
	for range n - 1 {
		sizes = append(sizes, oneOf(g, rows, cols, min(g.smallSize(), max(rows, cols, 4), mostCells/max(rows, cols, 1))))
	}
	sizes = append(sizes, cols)
	return reference.Mul(list(n, func(i int) *reference.Expr { return g.expr(sizes[i], sizes[i+1], depth) })...)
}

// split draws n sizes whose product is size.
func (g *generator) split(size, n int) []int {
	sizes := make([]int, n)
	for i := range sizes {
		divisors := []int{1}
		for d := 2; d <= size; d++ {
			if size%d == 0 {
				divisors = append(divisors, d, d)
			}
		}
		if size == 0 {
			divisors = append(divisors, 2, 3)
		}
		sizes[i] = oneOf(g, divisors...)
		if i == n-1 {
			sizes[i] = size
		}
		size /= max(sizes[i], 1)
	}
	turn := g.below(n)
	return append(sizes[turn:], sizes[:turn]...)
}

func drawKron(g *generator, rows, cols, depth int) *reference.Expr {
	if rows*cols > mostCells {
		return nil
	}
	n := g.count()
	r, c := g.split(rows, n), g.split(cols, n)
	if rows == cols && g.flip() { // only square factors can be diagonal
		c = r
	}
	return reference.Kron(list(n, func(i int) *reference.Expr { return g.expr(r[i], c[i], depth) })...)
}

func drawKronSum(g *generator, rows, cols, depth int) *reference.Expr {
	if rows != cols || rows*cols > mostCells {
		return nil
	}
	dims := g.split(rows, g.count())
	return reference.KronSum(list(len(dims), func(i int) *reference.Expr { return g.expr(dims[i], dims[i], depth) })...)
}

func drawEmbed(g *generator, rows, cols, depth int) *reference.Expr {
	if rows != cols || rows*cols > mostCells {
		return nil
	}
	dims := g.split(rows, g.count())
	site := g.below(len(dims))
	return reference.Embed(dims, site, g.expr(dims[site], dims[site], depth))
}
