package conformance

import (
	"math"
	"slices"

	"github.com/spargo-la/spargo/internal/reference"
)

// partition draws n sizes, which may be zero, whose sum is size.
func (g *generator) partition(size, n int) []int {
	sizes := make([]int, n)
	for i := range n - 1 {
		sizes[i] = g.below(size + 1)
		size -= sizes[i]
	}
	sizes[n-1] = size
	return sizes
}

func drawJoin(g *generator, rows, cols, depth int) *reference.Expr {
	if rows*cols > mostCells {
		return nil
	}
	n := g.count()
	heights, widths := g.partition(rows, n), g.partition(cols, n)
	if rows == cols && g.flip() { // only square blocks can be diagonal
		widths = heights
	}
	switch g.below(4) {
	case 0:
		return reference.HStack(list(n, func(j int) *reference.Expr { return g.expr(rows, widths[j], depth) })...)
	case 1:
		return reference.VStack(list(n, func(i int) *reference.Expr { return g.expr(heights[i], cols, depth) })...)
	case 2:
		return reference.BlockDiag(list(n, func(i int) *reference.Expr { return g.expr(heights[i], widths[i], depth) })...)
	}
	grid, shift := make([][]*reference.Expr, n), g.below(n)
	for i := range grid {
		grid[i] = list(n, func(j int) *reference.Expr {
			if j != (i+shift)%n && g.flip() { // each row and column keeps a block, which gives its size
				return nil
			}
			return g.expr(heights[i], widths[j], min(depth, 1))
		})
	}
	return reference.Grid(grid)
}

func drawSlice(g *generator, rows, cols, depth int) *reference.Expr {
	margin := func() int { return oneOf(g, 0, 0, 1, 2, 3) }
	top, left := margin(), margin()
	if g.flip() {
		left = top
	}
	height, width := top+rows+margin(), left+cols+margin()
	if g.flip() {
		height = max(height, width)
		width = height
	}
	return reference.Slice(g.expr(height, width, depth), top, top+rows, left, left+cols)
}

// picks draws n indices below size: a run, distinct ones, or a few with repeats.
func (g *generator) picks(n, size int) []int {
	picks, style := g.Perm(size), g.below(4)
	switch {
	case n > size || style < 2:
		picks = make([]int, n)
		for i := range picks {
			picks[i] = size - 1 - g.IntN(min(size, 5))
		}
	case style == 2:
		slices.Sort(picks)
	}
	return picks[:n]
}

func drawSelect(g *generator, rows, cols, depth int) *reference.Expr {
	if rows*cols > mostCells {
		return nil
	}
	size := func(n int) int { return max(oneOf(g, n, g.smallSize()), min(n, 1)) }
	height, width := size(rows), size(cols)
	switch g.below(8) {
	case 0:
		return reference.SelectRows(g.expr(height, cols, depth), g.picks(rows, height))
	case 1:
		return reference.SelectCols(g.expr(rows, width, depth), g.picks(cols, width))
	case 2, 3:
		height = max(height, width)
		width = height
	case 4: // far larger than the result
		height, width, depth = 200, 200, min(depth, 1)
	}
	return reference.Select(g.expr(height, width, depth), g.picks(rows, height), g.picks(cols, width))
}

// diagonalOf draws a diagonal of a rows×cols matrix, or one outside it.
func (g *generator) diagonalOf(rows, cols int) int {
	return oneOf(g, 0, 0, 0, 0, 1, 1, -1, -1, 2, -3, cols-1, 1-rows, cols, -rows, math.MaxInt, math.MinInt)
}

func drawTriangle(g *generator, rows, cols, depth int) *reference.Expr {
	return oneOf(g, reference.Triu, reference.Tril)(g.expr(rows, cols, depth), g.diagonalOf(rows, cols))
}
