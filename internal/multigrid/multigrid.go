// Package multigrid builds and applies smoothed-aggregation multigrid, in steps
// that run on either device. Its functions fail by fault.Raise.
package multigrid

import (
	"cmp"

	"github.com/spargo-la/spargo/internal/elem"
	"github.com/spargo-la/spargo/internal/expr"
	"github.com/spargo-la/spargo/internal/fault"
	"github.com/spargo-la/spargo/internal/plan"
	"github.com/spargo-la/spargo/internal/step"
	"github.com/spargo-la/spargo/internal/store"
	"github.com/spargo-la/spargo/promote"
)

// Settings are those of solve.MultigridSettings, which documents them.
type Settings struct {
	Threshold float64
	Sweeps    int
	BlockSize int
	NullSpace expr.Matrix
}

// Level is one of the ever coarser copies of a matrix.
type Level struct {
	A *store.Matrix // CSR
	// Weights is a Diag such that Weights·A has no eigenvalue past 1.
	Weights *store.Matrix
	// Prolong and Restrict are CSR, from and to the next level. The last has neither.
	Prolong, Restrict *store.Matrix
	// Inverse is Dense. A last level that is small has it in place of Weights.
	Inverse *store.Matrix
	// Skewed says that A is far from Hermitian, as with strong convection. Polynomials
	// made for real eigenvalues would then amplify errors.
	Skewed bool
}

// matrices returns those that a cycle needs.
func (l Level) matrices() []*store.Matrix {
	switch {
	case l.Inverse != nil:
		return []*store.Matrix{l.Inverse}
	case l.Prolong == nil:
		return []*store.Matrix{l.A, l.Weights}
	}
	return []*store.Matrix{l.A, l.Weights, l.Prolong, l.Restrict}
}

// Build returns the levels of n for vectors of type t, finest first. Their arrays are pinned.
func Build(dev step.Coarsener, n *expr.Node, t promote.Type, s Settings) (levels []Level) {
	s = s.checked(n, t)
	if !n.Elem.IsComplex() && (s.NullSpace == nil || !s.NullSpace.Type().IsComplex()) {
		t = t.Real() // a real matrix stays real under complex vectors
	}
	b, mark := builder{dev, dev.Coarsening(t), t, s}, dev.Mark()
	for g := b.finest(n); g != nil; dev.Release(mark, nil) {
		var l Level
		l, g = b.level(g)
		kept := l.matrices()
		if levels = append(levels, l); g != nil {
			kept = append(append(kept, g.a, g.bulk), g.vectors...)
		}
		for _, m := range kept {
			dev.Pin(m)
		}
	}
	return levels
}

// checked returns s with its defaults, if it suits n and t.
func (s Settings) checked(n *expr.Node, t promote.Type) Settings {
	plan.Check(n)
	switch {
	case n.Rows != n.Cols:
		fault.Raise(fault.ErrShape, "Multigrid: the matrix is %d×%d, but must be square", n.Rows, n.Cols)
	case !elem.Holds(t, n.Elem):
		fault.Raise(fault.ErrType, "Multigrid: %v vectors cannot hold a %v matrix", t, n.Elem)
	case !(0 <= s.Threshold && s.Threshold < 1):
		fault.Raise(fault.ErrData, "Multigrid: Threshold is %v, but must be from 0 to below 1", s.Threshold)
	case s.Sweeps < 0 || s.Sweeps > mostSweeps:
		fault.Raise(fault.ErrData, "Multigrid: Sweeps is %d, but must be from 0 to %d", s.Sweeps, mostSweeps)
	case s.BlockSize < 0 || n.Rows%max(s.BlockSize, 1) != 0:
		fault.Raise(fault.ErrShape, "Multigrid: BlockSize is %d, which does not divide the %d rows", s.BlockSize, n.Rows)
	}
	if s.NullSpace != nil {
		vectors := expr.Of(s.NullSpace)
		if plan.Check(vectors); vectors.Rows != n.Rows || vectors.Cols == 0 {
			fault.Raise(fault.ErrShape, "Multigrid: NullSpace is %d×%d, but needs %d rows and a column for each vector", vectors.Rows, vectors.Cols, n.Rows)
		}
		if vectors.Elem.IsComplex() && !t.IsComplex() {
			fault.Raise(fault.ErrType, "Multigrid: %v vectors cannot hold a %v NullSpace", t, vectors.Elem)
		}
	}
	s.Threshold, s.Sweeps, s.BlockSize = cmp.Or(s.Threshold, 0.35), cmp.Or(s.Sweeps, 2), max(s.BlockSize, 1)
	return s
}
