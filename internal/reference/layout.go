package reference

import (
	"fmt"
	"slices"

	"github.com/spargo-la/spargo"
	"github.com/spargo-la/spargo/internal/store"
)

// HStack mirrors spargo.HStack.
func HStack(blocks ...*Expr) *Expr { return joined("HStack", [][]*Expr{blocks}, spargo.HStack) }

// VStack mirrors spargo.VStack.
func VStack(blocks ...*Expr) *Expr {
	return joined("VStack", slices.Collect(slices.Chunk(blocks, 1)), spargo.VStack)
}

// BlockDiag mirrors spargo.BlockDiag.
func BlockDiag(blocks ...*Expr) *Expr {
	grid := make([][]*Expr, len(blocks))
	for i, b := range blocks {
		grid[i] = make([]*Expr, len(blocks))
		grid[i][i] = b
	}
	return joined("BlockDiag", grid, spargo.BlockDiag)
}

// Grid mirrors spargo.Block.
func Grid(grid [][]*Expr) *Expr {
	return joined(fmt.Sprint("Block", places(grid)), grid, func(m ...spargo.Matrix) spargo.Matrix {
		blocks := make([][]spargo.Matrix, len(grid))
		for i := range blocks {
			blocks[i] = make([]spargo.Matrix, len(grid[0]))
		}
		for n, at := range places(grid) {
			blocks[at[0]][at[1]] = m[n]
		}
		return spargo.Block(blocks)
	})
}

// places lists the row and column of each block that is not nil.
func places(grid [][]*Expr) (list [][2]int) {
	for i, row := range grid {
		for j, b := range row {
			if b != nil {
				list = append(list, [2]int{i, j})
			}
		}
	}
	return list
}

func total(sizes []int) (sum int) {
	for _, s := range sizes {
		sum += s
	}
	return sum
}

// joined returns the join of a grid with at least one block.
func joined(name string, grid [][]*Expr, build func(...spargo.Matrix) spargo.Matrix) *Expr {
	var blocks []*Expr
	at, heights, widths := places(grid), make([]int, len(grid)), make([]int, len(grid[0]))
	for _, place := range at {
		b := grid[place[0]][place[1]]
		blocks, heights[place[0]], widths[place[1]] = append(blocks, b), b.Rows, b.Cols
	}
	return node(name, blocks, build, func(p arithmetic, values []*Value) *Value {
		kind := joinKind(values)
		var entries []Entry
		for n, v := range values {
			if kind == store.CSR {
				v = p.sparse(v)
			}
			top, left := total(heights[:at[n][0]]), total(widths[:at[n][1]])
			for _, e := range v.Entries {
				entries = append(entries, Entry{top + e.Row, left + e.Col, e.Number})
			}
		}
		return newValue(kind, total(heights), total(widths), entries)
	}).shaped(total(heights), total(widths))
}

func joinKind(blocks []*Value) store.Kind {
	kind := store.Zero
	for _, b := range blocks {
		if b.Kind != store.Zero && b.Kind != store.Dense {
			return store.CSR
		}
		kind = max(kind, b.Kind)
	}
	return kind
}

// Slice mirrors spargo.Slice.
func Slice(a *Expr, r0, r1, c0, c1 int) *Expr {
	return unary(fmt.Sprintf("Slice[%d:%d, %d:%d]", r0, r1, c0, c1), a,
		func(m spargo.Matrix) spargo.Matrix { return spargo.Slice(m, r0, r1, c0, c1) },
		func(p arithmetic, v *Value) *Value {
			part := pick(v, span(r0, r1), span(c0, c1))
			if r0 == c0 && r1 == c1 {
				return part
			}
			return p.offDiagonal(part)
		}).shaped(r1-r0, c1-c0)
}

// Select mirrors spargo.Select.
func Select(a *Expr, rows, cols []int) *Expr {
	return selected(fmt.Sprint("Select", rows, cols), a, rows, cols, func(m spargo.Matrix) spargo.Matrix { return spargo.Select(m, rows, cols) })
}

// SelectRows mirrors spargo.SelectRows.
func SelectRows(a *Expr, rows []int) *Expr {
	return selected(fmt.Sprint("SelectRows", rows), a, rows, span(0, a.Cols), func(m spargo.Matrix) spargo.Matrix { return spargo.SelectRows(m, rows) })
}

// SelectCols mirrors spargo.SelectCols.
func SelectCols(a *Expr, cols []int) *Expr {
	return selected(fmt.Sprint("SelectCols", cols), a, span(0, a.Rows), cols, func(m spargo.Matrix) spargo.Matrix { return spargo.SelectCols(m, cols) })
}

func selected(name string, a *Expr, rows, cols []int, build func(spargo.Matrix) spargo.Matrix) *Expr {
	return unary(name, a, build, func(p arithmetic, v *Value) *Value { return p.offDiagonal(pick(v, rows, cols)) }).shaped(len(rows), len(cols))
}

func span(lo, hi int) (list []int) {
	for i := lo; i < hi; i++ {
		list = append(list, i)
	}
	return list
}

// pick returns the listed rows and columns of v under v's kind, which for a
// diagonal one may no longer be true.
func pick(v *Value, rows, cols []int) *Value {
	positions := func(list []int) map[int][]int {
		of := map[int][]int{}
		for position, i := range list {
			of[i] = append(of[i], position)
		}
		return of
	}
	var entries []Entry
	toRows, toCols := positions(rows), positions(cols)
	for _, e := range summed(v.Entries) {
		for _, i := range toRows[e.Row] {
			for _, j := range toCols[e.Col] {
				entries = append(entries, Entry{i, j, e.Number})
			}
		}
	}
	return &Value{Kind: v.Kind, Rows: len(rows), Cols: len(cols), Entries: summed(entries), Scalar: v.Scalar}
}

// offDiagonal makes what pick took from a diagonal or fill sparse.
func (p arithmetic) offDiagonal(v *Value) *Value {
	if v.Kind.IsDiagonal() {
		return p.sparse(v)
	}
	return v
}

// Triu mirrors spargo.Triu.
func Triu(a *Expr, k int) *Expr {
	return triangle("Triu", a, k, spargo.Triu, func(diagonal int) bool { return diagonal >= k })
}

// Tril mirrors spargo.Tril.
func Tril(a *Expr, k int) *Expr {
	return triangle("Tril", a, k, spargo.Tril, func(diagonal int) bool { return diagonal <= k })
}

func triangle(name string, a *Expr, k int, build func(spargo.Matrix, int) spargo.Matrix, keeps func(diagonal int) bool) *Expr {
	return unary(fmt.Sprintf("%s[%d]", name, k), a,
		func(m spargo.Matrix) spargo.Matrix { return build(m, k) },
		func(_ arithmetic, v *Value) *Value {
			switch {
			case !v.Kind.IsDiagonal():
				return newValue(v.Kind, v.Rows, v.Cols, slices.DeleteFunc(slices.Clone(v.Entries), func(e Entry) bool { return !keeps(e.Col - e.Row) }))
			case keeps(0):
				return v
			}
			return newValue(store.Zero, v.Rows, v.Cols, nil)
		})
}
