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
	// gather goes with them, and gives the next level's bulk from this one's.
	gather *store.Matrix
	// Inverse is Dense. A last level that is small has it in place of Weights.
	Inverse *store.Matrix
	// Skewed says that A is far from Hermitian, as with strong convection. Polynomials
	// made for real eigenvalues would then amplify errors.
	Skewed bool
}

// values returns the matrices that a cycle needs, and that change with A's values.
func (l Level) values() []*store.Matrix {
	if l.Inverse != nil {
		return []*store.Matrix{l.Inverse}
	}
	return []*store.Matrix{l.A, l.Weights}
}

// transfers returns those that lead to the next level, and serve other values too.
func (l Level) transfers() []*store.Matrix {
	if l.Prolong == nil {
		return nil
	}
	return []*store.Matrix{l.Prolong, l.Restrict, l.gather}
}

// Build returns the levels of n for vectors of type t, finest first. Their arrays are pinned.
func Build(dev step.Coarsener, n *expr.Node, t promote.Type, s Settings) []Level {
	s = s.checked(n, t)
	if !n.Elem.IsComplex() && (s.NullSpace == nil || !s.NullSpace.Type().IsComplex()) {
		t = t.Real() // a real matrix stays real under complex vectors
	}
	b := builder{dev, dev.Coarsening(t), t, s}
	return b.levels(n, b.coarsen)
}

// rebuild is Build with the transfers of an earlier call.
func rebuild(dev step.Coarsener, n *expr.Node, t promote.Type, kept []transfer) []Level {
	if !n.Elem.IsComplex() && (len(kept) == 0 || !kept[0].prolong.Type().IsComplex()) {
		t = t.Real()
	}
	load := func(m expr.Matrix) *store.Matrix { return plan.To(dev, expr.Of(m), store.CSR, t) }
	return builder{dev: dev, Coarsening: dev.Coarsening(t), t: t}.levels(n, func(l *Level, _ *grid) *grid {
		if len(kept) == 0 {
			return nil
		}
		l.Prolong, l.Restrict, l.gather = load(kept[0].prolong), load(kept[0].restrict), load(kept[0].gather)
		kept = kept[1:]
		return new(grid)
	})
}

func (b builder) levels(n *expr.Node, coarsen coarsening) (levels []Level) {
	mark := b.dev.Mark()
	for g := b.finest(n); g != nil; b.dev.Release(mark, nil) {
		var l Level
		l, g = b.level(g, coarsen)
		kept := append(l.values(), l.transfers()...)
		if levels = append(levels, l); g != nil {
			kept = append(append(kept, g.a, g.bulk), g.vectors...)
		}
		for _, m := range kept {
			b.dev.Pin(m)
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
