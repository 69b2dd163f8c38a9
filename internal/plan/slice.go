package plan

import (
	"github.com/spargo-la/spargo/internal/par"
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
	switch dense, ok := k.(step.DenseCropping); {
	case m.Kind == store.CSR:
		return k.Crop(m, w)
	case ok:
		return dense.CropDense(m, w)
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
	list := store.Unwritten[int32](hi - lo)
	par.For(len(list), 1, func(first, end int) {
		for i := first; i < end; i++ {
			list[i] = int32(lo + i)
		}
	})
	return list
}
