package plan

import (
	"cmp"

	"github.com/spargo-la/spargo/internal/elem"
	"github.com/spargo-la/spargo/internal/expr"
	"github.com/spargo-la/spargo/internal/fault"
	"github.com/spargo-la/spargo/internal/par"
	"github.com/spargo-la/spargo/internal/step"
	"github.com/spargo-la/spargo/internal/store"
	"github.com/spargo-la/spargo/promote"
)

// selection returns the Select node n of m.
func (e *evaluator) selection(n *expr.Node, m *store.Matrix, t promote.Type) *store.Matrix {
	if m.Kind == store.Zero {
		return zero(n.Rows, n.Cols)
	}
	fault.Check(store.CheckDims(n.Rows, n.Cols))
	if m.Rows > store.MaxDim { // only a fill can be
		return pickMatching(e, m, n.Layout.Wide.Rows, n.Layout.Wide.Cols, t)
	}
	return e.pick(m, n.Layout.Narrow.Rows, n.Layout.Narrow.Cols, t)
}

// pick returns the listed rows and columns of m. A nil list takes all.
func (e *evaluator) pick(m *store.Matrix, rows, cols []int32, t promote.Type) *store.Matrix {
	switch m.Kind {
	case store.CSC:
		return e.pick(m.T(), cols, rows, t).T()
	case store.Fill:
		return e.pickFromFill(m, rows, cols, t)
	case store.Dense:
		m, k := e.movable(m)
		return k.PickCells(m, indices(rows, m.Rows), indices(cols, m.Cols))
	}
	if m = e.summed(m, t); m.Kind == store.Diag {
		m = e.csr(m, t, 0)
	}
	m, k := e.movable(m)
	if rows != nil {
		m = k.PickRows(m, rows)
	}
	if cols != nil {
		m = k.PickCols(m, cols)
	}
	return m
}

func (e *evaluator) pickFromFill(m *store.Matrix, rows, cols []int32, t promote.Type) *store.Matrix {
	switch {
	case cols == nil:
		return e.rowsOfFill(m, indices(rows, m.Rows), t)
	case rows == nil:
		return e.rowsOfFill(m, cols, t).T()
	case m.Rows <= 4*(len(rows)+len(cols)):
		return e.pick(e.csr(m, t, 0), rows, cols, t)
	}
	return pickMatching(e, m, rows, cols, t)
}

// pickMatching picks from a fill by matching the two lists, so that its cost does
// not depend on the fill's order.
func pickMatching[I int | int32](e *evaluator, m *store.Matrix, rows, cols []I, t promote.Type) *store.Matrix {
	numbers := map[I]int{}
	renumber := func(list []I) []int32 {
		renumbered := make([]int32, len(list))
		for position, i := range list {
			numbers[i] = cmp.Or(numbers[i], len(numbers)+1)
			renumbered[position] = int32(numbers[i] - 1)
		}
		return renumbered
	}
	fewRows, fewCols := renumber(rows), renumber(cols)
	return e.pick(constant(len(numbers), m.Scalar, t), fewRows, fewCols, t)
}

// rowsOfFill returns the listed rows of a fill, whose columns are that same list.
func (e *evaluator) rowsOfFill(m *store.Matrix, rows []int32, t promote.Type) *store.Matrix {
	n := len(rows)
	if elem.Round(m.Scalar, t) == 0 {
		return e.dev.Empty(n, m.Cols, t)
	}
	c := e.csr(constant(n, m.Scalar, t), t, step.KeepZeros).Clone()
	list := e.dev.Load(&store.Matrix{Kind: store.Dense, Type: promote.Float32, Rows: n, Cols: 1, Len: n, Val: store.Host(rows)})
	c.Cols, c.Idx = m.Cols, list.Val // loading only moves values, so it can carry indices
	return c
}

func indices(list []int32, all int) []int32 {
	if list == nil {
		return span(0, all)
	}
	return list
}

// span lists the indices from lo up to hi.
func span(lo, hi int) []int32 {
	list := store.Unwritten[int32](hi - lo)
	par.For(len(list), 1, func(first, end int) {
		for i := first; i < end; i++ {
			list[i] = int32(lo + i)
		}
	})
	return list
}
