package multigrid

import (
	"math"
	"slices"

	"github.com/spargo-la/spargo/internal/space"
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
