package expr

import (
	"math"

	"github.com/spargo-la/spargo/internal/fault"
	"github.com/spargo-la/spargo/internal/store"
)

// Layout says where a node takes its entries from, or puts them.
type Layout struct {
	Corners [][2]int     // OpJoin: the first row and column of each argument, by row and then column
	Window  store.Window // OpWindow
	Narrow  Lists[int32] // OpSelect
	Wide    Lists[int]   // in its place, for an operand too large to be stored
}

// Block joins a grid of blocks, in which nil is a zero block. Errors call the
// operation name.
func Block(name string, grid [][]*Node) *Node {
	var blocks []*Node
	for _, row := range grid {
		for _, b := range row {
			if b != nil {
				blocks = append(blocks, b)
			}
		}
	}
	n := newNode(OpJoin, blocks...)
	if n.Err != nil || len(grid) == 0 {
		return n
	}
	// The first block in each row and column of the grid sets its size.
	heights, widths := make([]int, len(grid)), make([]int, len(grid[0]))
	tops := make([]*Node, len(widths))
	for i, row := range grid {
		if len(row) != len(widths) {
			return n.fail(fault.ErrShape, "%s: row %d has %d blocks, but row 0 has %d", name, i, len(row), len(widths))
		}
		var left *Node
		for j, b := range row {
			switch {
			case b == nil:
				continue
			case left != nil && b.Rows != left.Rows:
				return n.failJoin(name, grid, i, j, left, "beside")
			case tops[j] != nil && b.Cols != tops[j].Cols:
				return n.failJoin(name, grid, i, j, tops[j], "above")
			}
			left, tops[j], heights[i], widths[j] = b, b, b.Rows, b.Cols
		}
	}
	firstRows, firstCols := n.stack(name, heights), n.stack(name, widths)
	n.Layout = &Layout{}
	for i, row := range grid {
		for j, b := range row {
			if b != nil {
				n.Layout.Corners = append(n.Layout.Corners, [2]int{firstRows[i], firstCols[j]})
			}
		}
	}
	return n.withShape(firstRows[len(heights)], firstCols[len(widths)])
}

func (n *Node) failJoin(name string, grid [][]*Node, i, j int, other *Node, where string) *Node {
	var operand any = [2]int{i, j}
	if len(grid) == 1 || len(grid[0]) == 1 {
		operand = i + j
	}
	b := grid[i][j]
	return n.fail(fault.ErrShape, "%s: operand %v is %d×%d, but the one %s it is %d×%d", name, operand, b.Rows, b.Cols, where, other.Rows, other.Cols)
}

// stack returns the running sums of sizes, and fails n if they overflow.
func (n *Node) stack(name string, sizes []int) []int {
	firsts := make([]int, len(sizes)+1)
	for i, size := range sizes {
		if size > math.MaxInt-firsts[i] {
			n.fail(fault.ErrTooLarge, "%s: the shape overflows int", name)
			break
		}
		firsts[i+1] = firsts[i] + size
	}
	return firsts
}

func (n *Node) withShape(rows, cols int) *Node {
	if n.Err == nil {
		n.Rows, n.Cols = rows, cols
	}
	return n
}

// BlockDiag joins blocks corner to corner.
func BlockDiag(blocks ...*Node) *Node {
	n := newNode(OpJoin, blocks...)
	heights, widths := make([]int, len(blocks)), make([]int, len(blocks))
	for i, b := range blocks {
		heights[i], widths[i] = b.Dims()
	}
	firstRows, firstCols := n.stack("BlockDiag", heights), n.stack("BlockDiag", widths)
	n.Layout = &Layout{Corners: make([][2]int, len(blocks))}
	for i := range blocks {
		n.Layout.Corners[i] = [2]int{firstRows[i], firstCols[i]}
	}
	return n.withShape(firstRows[len(blocks)], firstCols[len(blocks)])
}

// Slice returns rows r0 to r1 and columns c0 to c1 of a.
func Slice(a *Node, r0, r1, c0, c1 int) *Node {
	if r0 < 0 || r1 < r0 || r1 > a.Rows || c0 < 0 || c1 < c0 || c1 > a.Cols {
		return newNode(OpWindow, a).fail(fault.ErrShape, "Slice: [%d:%d, %d:%d] is not within the %d×%d operand", r0, r1, c0, c1, a.Rows, a.Cols)
	}
	return Window(a, store.Window{R0: r0, R1: r1, C0: c0, C1: c1, Lowest: -a.Rows, Highest: a.Cols})
}

// Band returns the diagonals of a from lowest to highest, inclusive.
func Band(a *Node, lowest, highest int) *Node {
	w := store.Whole(a.Rows, a.Cols)
	// Clamping keeps sums from overflowing. It must not move a bound onto the main diagonal.
	clamp := func(k int) int { return min(max(k, -max(a.Rows, 1)), max(a.Cols, 1)) }
	w.Lowest, w.Highest = clamp(lowest), clamp(highest)
	return Window(a, w)
}

// Window returns the part of a inside a window that fits it.
func Window(a *Node, w store.Window) *Node {
	n := newNode(OpWindow, a)
	n.Layout = &Layout{Window: w}
	return n.withShape(w.R1-w.R0, w.C1-w.C0)
}

// Unit returns the neutral matrix whose only entry is a 1 at (i, j).
func Unit(rows, cols, i, j int) *Node {
	n := newNode(OpJoin, Identity(1))
	n.Layout = &Layout{Corners: [][2]int{{i, j}}}
	return n.withShape(rows, cols)
}
