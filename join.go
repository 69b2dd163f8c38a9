package spargo

import (
	"math"

	"github.com/spargo-la/spargo/internal/expr"
)

// HStack returns the blocks side by side. They must have equal numbers of rows.
//
// All joins are CSR and skip the exact zeros of diagonal and dense blocks,
// except that a join of only dense and Zero blocks is dense, and one of only
// Zero blocks is a Zero.
func HStack(blocks ...Matrix) Matrix { return expr.Block("HStack", [][]*expr.Node{expr.All(blocks)}) }

// VStack returns the blocks one below another. They must have equal numbers of columns.
func VStack(blocks ...Matrix) Matrix {
	nodes, grid := expr.All(blocks), make([][]*expr.Node, len(blocks))
	for i := range grid {
		grid[i] = nodes[i : i+1]
	}
	return expr.Block("VStack", grid)
}

// BlockDiag returns the blocks, of any shapes, corner to corner.
func BlockDiag(blocks ...Matrix) Matrix { return expr.BlockDiag(expr.All(blocks)...) }

// Block returns the matrix made of a grid of blocks. A nil block is a zero block
// of the size that its neighbours imply; a row or column of only nil has size 0.
func Block(blocks [][]Matrix) Matrix {
	grid := make([][]*expr.Node, len(blocks))
	for i, row := range blocks {
		grid[i] = make([]*expr.Node, len(row))
		for j, b := range row {
			if b != nil {
				grid[i][j] = expr.Of(b)
			}
		}
	}
	return expr.Block("Block", grid)
}

// Slice returns rows r0 up to r1 and columns c0 up to c1 of a.
func Slice(a Matrix, r0, r1, c0, c1 int) Matrix { return expr.Slice(expr.Of(a), r0, r1, c0, c1) }

// Select returns the matrix whose entry (i, j) is a's (rows[i], cols[j]). The
// lists may be in any order and have repeats. An empty or nil list selects nothing.
func Select(a Matrix, rows, cols []int) Matrix {
	return expr.Select(expr.Of(a), listed(rows), listed(cols))
}

// SelectRows is Select with all columns.
func SelectRows(a Matrix, rows []int) Matrix {
	return expr.Select(expr.Of(a), listed(rows), nil)
}

// SelectCols is Select with all rows.
func SelectCols(a Matrix, cols []int) Matrix {
	return expr.Select(expr.Of(a), nil, listed(cols))
}

// listed keeps a user's nil list, which selects nothing, from taking all.
func listed(list []int) []int {
	if list == nil {
		return []int{}
	}
	return list
}

// Triu returns the entries of a on and above diagonal k, where k = 0 is the
// main diagonal and k > 0 lies above it.
func Triu(a Matrix, k int) Matrix { return expr.Band(expr.Of(a), k, math.MaxInt) }

// Tril returns the entries of a on and below diagonal k.
func Tril(a Matrix, k int) Matrix { return expr.Band(expr.Of(a), math.MinInt, k) }
