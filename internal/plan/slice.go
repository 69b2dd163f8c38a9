package plan

import (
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
	if m.Kind == store.Dense {
		return k.CropDense(m, w)
	}
	return k.Crop(m, w)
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
		row, part := e.computable(m).Clone(), store.Whole(1, m.Len)
		row.Kind, row.Rows, part.C0, part.C1 = store.Dense, 1, first, first+n
		m = e.dev.Kernels(row.Type).CropDense(row, part)
		m.Kind, m.Rows = store.Diag, n
	}
	if kind != store.CSR {
		return m
	}
	return e.joinSparse(w.R1-w.R0, w.C1-w.C0, []step.Block{{Matrix: m, Top: first - w.R0, Left: first - w.C0}}, t)
}
