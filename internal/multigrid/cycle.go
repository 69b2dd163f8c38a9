package multigrid

import (
	"io"
	"math"
	"slices"

	"github.com/spargo-la/spargo/internal/expr"
	"github.com/spargo-la/spargo/internal/fault"
	"github.com/spargo-la/spargo/internal/space"
	"github.com/spargo-la/spargo/internal/step"
	"github.com/spargo-la/spargo/internal/store"
)

// stage is a Level made ready for cycles.
type stage struct {
	a, prolong, restrict, inverse space.Product
	weights, residual             *space.Vector
	damping                       []float64 // of each sweep
	// The next stage, if any, solves for coarseX from coarseB, so many times in a row.
	next             *stage
	coarseX, coarseB *space.Vector
	visits           int
}

// Cycle returns the operator that runs one cycle from zero, on local values. It
// only queues work, and reads nothing back.
func Cycle(s *space.Space, n *expr.Node, settings Settings) space.Operator {
	settings = settings.checked(n, s.Type())
	var levels []Level
	results := s.Compute(func(dev step.Device) (all []*store.Matrix) {
		levels = Build(dev.(step.Coarsener), n, s.Type(), settings)
		for _, l := range levels {
			all = append(all, l.matrices()...)
		}
		return all
	})
	// Each result is closed once it is packed, so that few are held twice.
	take := func(use func(m expr.Matrix)) {
		use(results[0])
		if held, ok := results[0].(io.Closer); ok {
			fault.Check(held.Close())
		}
		results = results[1:]
	}
	prepare := func() (p space.Product) {
		take(func(m expr.Matrix) { p = s.Prepare(m) })
		return p
	}
	stages := make([]stage, len(levels))
	for depth, l := range levels {
		st := &stages[depth]
		if l.Inverse != nil {
			st.inverse = prepare()
			break
		}
		st.a, st.residual, st.damping = prepare(), s.NewLocal(l.A.Rows), damping(settings.Sweeps, l.Skewed)
		take(func(m expr.Matrix) { st.weights = s.Diagonal(m) })
		if l.Prolong == nil {
			break
		}
		st.prolong, st.restrict, st.next, st.visits = prepare(), prepare(), &stages[depth+1], 1
		st.coarseX, st.coarseB = s.NewLocal(l.Prolong.Cols), s.NewLocal(l.Prolong.Cols)
		// Second visits keep the iteration count from growing with the levels. Nearer
		// the top they would cost too much work, and further down too many launches.
		if (depth == 1 || depth == 2) && levels[depth+1].Inverse == nil {
			st.visits = 2
		}
	}
	return space.Operator{Apply: func(s *space.Space, y, x *space.Vector) { stages[0].cycle(s, y, x, true) }}
}

// mostSweeps keeps the sweeps stable in any order.
const mostSweeps = 8

// damping returns the factors of Jacobi sweeps that together apply the Chebyshev
// polynomial for the upper part of a spectrum that ends at 1. Unlike the usual
// recurrence, they need no vector of directions.
func damping(sweeps int, skewed bool) []float64 {
	if skewed { // any factor under 2 is safe with a dominant diagonal
		return slices.Repeat([]float64{1.5}, sweeps)
	}
	lowest, factors := 2/float64((sweeps+1)*(sweeps+1)), make([]float64, sweeps)
	for i := range factors {
		factors[i] = 2 / (1 + lowest + (1-lowest)*math.Cos(math.Pi*(float64(i)+0.5)/float64(sweeps)))
	}
	return factors
}

// cycle improves x as a solution for b. A fresh x counts as zero, and is not read.
func (st *stage) cycle(s *space.Space, x, b *space.Vector, fresh bool) {
	if st.inverse != nil {
		st.inverse(s, x, 1, b, 0)
		return
	}
	st.smooth(s, x, b, fresh)
	if st.next != nil {
		s.Copy(st.residual, b) // in the same pass as the last sweep
		st.a(s, st.residual, -1, x, 1)
		st.restrict(s, st.coarseB, 1, st.residual, 0)
		for visit := range st.visits {
			st.next.cycle(s, st.coarseX, st.coarseB, visit == 0)
		}
		st.prolong(s, x, 1, st.coarseX, 1)
	}
	st.smooth(s, x, b, false)
}

func (st *stage) smooth(s *space.Space, x, b *space.Vector, fresh bool) {
	for sweep, factor := range st.damping {
		if r := st.residual; fresh && sweep == 0 {
			s.Multiply(x, st.weights, b)
			s.Set(x, x.Times(s.Real(factor)))
		} else {
			st.a(s, r, 1, x, 0)
			s.Set(r, b.Times(s.Real(1)), r.Times(s.Real(-1)))
			s.Multiply(r, st.weights, r)
			s.Add(x, r.Times(s.Real(factor)))
		}
	}
}
