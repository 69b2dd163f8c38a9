package plan

import (
	"cmp"

	"github.com/spargo-la/spargo/internal/elem"
	"github.com/spargo-la/spargo/internal/fault"
	"github.com/spargo-la/spargo/internal/step"
	"github.com/spargo-la/spargo/internal/store"
	"github.com/spargo-la/spargo/promote"
)

// windowKind returns the kind of a window on a Fill or Diag.
func windowKind(kind store.Kind, w store.Window) store.Kind {
	switch {
	case w.Lowest > 0 || w.Highest < 0:
		return store.Zero
	case w.R0 == w.C0 && w.R1 == w.C1:
		return kind
	}
	return store.CSR
}

// window returns the part of m inside w. t is the type of the call.
func (e *evaluator) window(m *store.Matrix, w store.Window, t promote.Type) *store.Matrix {
	rows, cols := w.R1-w.R0, w.C1-w.C0
	switch {
	case m.Kind == store.Zero:
		return zero(rows, cols)
	case m.Kind.IsDiagonal():
		return e.windowOnDiagonal(m, w, t)
	case m.Kind == store.CSC:
		return e.window(m.T(), w.T(), t).T()
	}
	m = e.computable(e.summed(m, t))
	k := e.dev.Kernels(m.Type)
	switch {
	case m.Kind == store.CSR:
		return k.Crop(m, w)
	case w.IsRectangle():
		return k.PickCells(m, span(w.R0, w.R1), span(w.C0, w.C1))
	}
	return e.as(k.Crop(k.Compress(m, step.KeepZeros), w), store.Dense, m.Type)
}

func (e *evaluator) windowOnDiagonal(m *store.Matrix, w store.Window, t promote.Type) *store.Matrix {
	kind, first := windowKind(m.Kind, w), max(w.R0, w.C0)
	n := max(0, min(w.R1, w.C1)-first)
	switch {
	case kind == store.Zero:
		return zero(w.R1-w.R0, w.C1-w.C0)
	case m.Kind == store.Fill:
		m = constant(n, m.Scalar, m.Type)
	case n < m.Len:
		column := e.computable(m).Clone()
		column.Kind, column.Cols = store.Dense, 1
		m = e.dev.Kernels(column.Type).PickCells(column, span(first, first+n), []int32{0})
		m.Kind, m.Cols = store.Diag, n
	}
	if kind != store.CSR {
		return m
	}
	return e.joinSparse(w.R1-w.R0, w.C1-w.C0, []step.Block{{Matrix: m, Top: first - w.R0, Left: first - w.C0}}, t)
}

// span lists the indices from lo up to hi.
func span(lo, hi int) []int32 {
	list := make([]int32, hi-lo)
	for i := range list {
		list[i] = int32(lo + i)
	}
	return list
}

// pick returns the listed rows and columns of m. A nil list takes all.
func (e *evaluator) pick(m *store.Matrix, rows, cols []int, t promote.Type) *store.Matrix {
	result := zero(count(rows, m.Rows), count(cols, m.Cols))
	switch m.Kind {
	case store.Zero:
		return result
	case store.CSC:
		return e.pick(m.T(), cols, rows, t).T()
	}
	fault.Check(store.CheckDims(result.Rows, result.Cols))
	switch m.Kind {
	case store.Fill:
		return e.pickFromFill(m, result, rows, cols, t)
	case store.Dense:
		m = e.computable(m)
		return e.dev.Kernels(m.Type).PickCells(m, indices(rows, m.Rows), indices(cols, m.Cols))
	}
	if m = e.summed(m, t); m.Kind == store.Diag {
		m = e.csr(m, t, 0)
	}
	m = e.computable(m)
	k := e.dev.Kernels(m.Type)
	if !takesAll(rows, m.Rows) {
		m = k.PickRows(m, indices(rows, m.Rows))
	}
	if !takesAll(cols, m.Cols) {
		m = k.PickCols(m, indices(cols, m.Cols))
	}
	return m
}

// pickFromFill matches the two lists, so that its cost does not depend on the
// order of the fill.
func (e *evaluator) pickFromFill(m, shape *store.Matrix, rows, cols []int, t promote.Type) *store.Matrix {
	switch {
	case cols == nil:
		return e.rowsOfFill(m, rows, t)
	case rows == nil:
		return e.rowsOfFill(m, cols, t).T()
	case m.Rows <= 4*(shape.Rows+shape.Cols) && m.Rows <= store.MaxDim:
		return e.pick(e.csr(m, t, 0), rows, cols, t)
	}
	numbers := map[int]int{}
	renumber := func(list []int) []int {
		renumbered := make([]int, len(list))
		for position, i := range list {
			numbers[i] = cmp.Or(numbers[i], len(numbers)+1)
			renumbered[position] = numbers[i] - 1
		}
		return renumbered
	}
	rows, cols = renumber(rows), renumber(cols)
	return e.pick(constant(len(numbers), m.Scalar, t), rows, cols, t)
}

// rowsOfFill returns the listed rows of a fill, whose columns are that same list.
func (e *evaluator) rowsOfFill(m *store.Matrix, rows []int, t promote.Type) *store.Matrix {
	n := count(rows, m.Rows)
	if elem.Round(m.Scalar, t) == 0 {
		return e.dev.Empty(n, m.Cols, t)
	}
	ptr := store.Make[int](n + 1)
	for i := range ptr {
		ptr[i] = i
	}
	pattern := &store.Matrix{Kind: store.CSR, Type: t, Rows: n, Cols: m.Cols, Len: n, Ptr: store.Host(ptr), Idx: store.Host(indices(rows, m.Rows))}
	c := e.dev.NewValues(e.dev.Load(pattern), t)
	e.dev.Kernels(t).Set(c, m.Scalar)
	return c
}

func count(list []int, all int) int {
	if list == nil {
		return all
	}
	return len(list)
}

func takesAll(list []int, all int) bool {
	for position, i := range list {
		if i != position {
			return false
		}
	}
	return count(list, all) == all
}

func indices(list []int, all int) []int32 {
	if list == nil {
		return span(0, all)
	}
	narrow := store.Unwritten[int32](len(list))
	for position, i := range list {
		narrow[position] = int32(i)
	}
	return narrow
}
