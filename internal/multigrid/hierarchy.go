package multigrid

import (
	"io"

	"github.com/spargo-la/spargo/internal/expr"
	"github.com/spargo-la/spargo/internal/fault"
	"github.com/spargo-la/spargo/internal/space"
	"github.com/spargo-la/spargo/internal/step"
	"github.com/spargo-la/spargo/internal/store"
)

// Hierarchy makes cycles for one matrix as its values change.
type Hierarchy struct {
	Settings
	built     bool
	transfers []transfer
}

// transfer is what a level keeps from one set of values to the next.
type transfer struct {
	prolong, restrict, gather expr.Matrix
	up, down                  space.Product
}

// Cycle returns the operator that runs one cycle from zero, on local values. It only
// queues work, and reads nothing back. s owns what depends on n's values. The first
// call finds the transfers, which lasting owns.
func (h *Hierarchy) Cycle(s, lasting *space.Space, n *expr.Node) space.Operator {
	h.Settings = h.checked(n, s.Type())
	levels, values := h.levels(s, lasting, n)
	// Each is closed once it is packed, so that few are held twice.
	take := func(use func(m expr.Matrix)) {
		use(values[0])
		if held, ok := values[0].(io.Closer); ok {
			fault.Check(held.Close())
		}
		values = values[1:]
	}
	stages := make([]stage, len(levels))
	for depth, l := range levels {
		st := &stages[depth]
		if l.Inverse != nil {
			take(func(m expr.Matrix) { st.inverse = s.Prepare(m) })
			break
		}
		take(func(m expr.Matrix) { st.a = s.Prepare(m) })
		take(func(m expr.Matrix) { st.weights = s.Diagonal(m) })
		st.residual, st.damping = s.NewLocal(l.A.Rows), damping(h.Sweeps, l.Skewed)
		if l.Prolong == nil {
			break
		}
		st.prolong, st.restrict, st.next, st.visits = h.transfers[depth].up, h.transfers[depth].down, &stages[depth+1], 1
		st.coarseX, st.coarseB = s.NewLocal(l.Prolong.Cols), s.NewLocal(l.Prolong.Cols)
		// Second visits keep the iteration count from growing with the levels. Nearer
		// the top they would cost too much work, and further down too many launches.
		if (depth == 1 || depth == 2) && levels[depth+1].Inverse == nil {
			st.visits = 2
		}
	}
	return space.Operator{Apply: func(s *space.Space, y, x *space.Vector) { stages[0].cycle(s, y, x, true) }}
}

// levels returns n's levels, and the values of one after another.
func (h *Hierarchy) levels(s, lasting *space.Space, n *expr.Node) (levels []Level, values []expr.Matrix) {
	each := func(part func(Level) []*store.Matrix) (all []*store.Matrix) {
		for _, l := range levels {
			all = append(all, part(l)...)
		}
		return all
	}
	if h.built {
		values = s.Compute(func(dev step.Device) []*store.Matrix {
			levels = rebuild(dev.(step.Coarsener), n, s.Type(), h.transfers)
			return each(Level.values)
		})
		return levels, values
	}
	all := lasting.Compute(func(dev step.Device) []*store.Matrix {
		levels = Build(dev.(step.Coarsener), n, s.Type(), h.Settings)
		return append(each(Level.transfers), each(Level.values)...)
	})
	for range len(levels) - 1 {
		h.transfers = append(h.transfers, transfer{all[0], all[1], all[2], lasting.Prepare(all[0]), lasting.Prepare(all[1])})
		all = all[3:]
	}
	h.built, h.NullSpace = true, nil // the user may close it now
	return levels, all
}
