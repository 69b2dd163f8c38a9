package solve

import (
	"cmp"
	"context"
	"math"
	"math/cmplx"

	"github.com/spargo-la/spargo/internal/fault"
	"github.com/spargo-la/spargo/internal/space"
)

// ExpSettings tune ExpMV. Zero fields are defaults.
type ExpSettings struct {
	// Tolerance bounds the error, as a part of the largest norm that the vector has
	// on its way. The default is 1e-8, or 1e-4 in single precision.
	Tolerance float64
	// MaxIterations counts products with A. By default there is no limit.
	MaxIterations int
	// Basis is the most vectors in one step of time, from 4 up. The default is 30.
	Basis int
	// Progress is called for each iteration.
	Progress func(Progress)
}

// ExpResult describes the y that ExpMV returns.
type ExpResult struct {
	Stop       Stop
	Iterations int
	Steps      int
	// Reached is the part of t that y has covered: 1, unless there is an error.
	Reached float64
	// Error is what the tolerance is held against. It is a bound, rounding aside, if
	// exp(t·A) lengthens no vector, and otherwise an estimate.
	Error float64
}

// ExpMV sets y = exp(t·A)·x for any square A, in steps as long as the tolerance
// allows. y may be x. t must be real if the vectors are; with complex ones,
// t = −i·time evolves a state under the Hamiltonian A.
func ExpMV[V any](ctx context.Context, a Operator[V], y V, t complex128, x V, settings *ExpSettings) (ExpResult, error) {
	set := cmp.Or(settings, &ExpSettings{})
	e := evolution{t: t, size: cmp.Or(set.Basis, 30)}
	err := runWith(ctx, "ExpMV", y, func(r *run, y *space.Vector) {
		e.run, e.v = r, basis{Space: r.Space, like: y}
		var from *space.Vector
		r.Alone(func() {
			from, e.a = r.Adopt(x), operatorOf(r.name, "operator", a, y)
			e.check(y, from)
		})
		r.configure(0, set.Tolerance, cmp.Or(set.MaxIterations, math.MaxInt), set.Progress, float64(set.Basis), cmplx.Abs(t), cmplx.Phase(t)+math.Pi)
		stop := e.evolve(y, from)
		r.Records()
		e.Stop = stop
		fault.Check(r.explain(stop, "having covered %.3g of the time", e.Reached))
	})
	if e.run != nil {
		e.Iterations = e.iterations
	}
	return e.ExpResult, err
}

type evolution struct {
	*run
	ExpResult
	a    space.Operator
	t    complex128
	v    basis
	size int
}

func (e *evolution) check(y, x *space.Vector) {
	switch {
	case y.Shape() != x.Shape():
		fault.Raise(fault.ErrShape, "ExpMV: y has %v, and x has %v", y, x)
	case y.Overlaps(x) && !y.Is(x):
		fault.Raise(fault.ErrAlias, "ExpMV: y shares memory with x, but is not x")
	case !isFinite(cmplx.Abs(e.t)):
		fault.Raise(fault.ErrData, "ExpMV: t is %v", e.t)
	case imag(e.t) != 0 && !e.Type().IsComplex():
		fault.Raise(fault.ErrType, "ExpMV: t is %v, which needs complex vectors", e.t)
	case e.size < 4:
		fault.Raise(fault.ErrData, "ExpMV: the basis has %d vectors, and needs at least 4", e.size)
	}
}

// evolve keeps the state at norm 1 in vector 0, with the logarithm of its norm apart.
func (e *evolution) evolve(y, x *space.Vector) Stop {
	norm, state := e.Norm(x), e.v.at(0)
	if norm == 0 || e.t == 0 || !isFinite(norm) {
		if e.Copy(y, x); !isFinite(norm) {
			return NotFinite
		}
		e.Reached = 1
		return Converged
	}
	e.Set(state, x.Times(e.Real(1/norm)))
	stop, left, growth, highest := goesOn, 1.0, 0.0, 0.0
	for left > 0 {
		var p projection
		if p, stop = e.project(left); stop != goesOn {
			break
		}
		s := p.step(left)
		if left-s.length == left || math.IsInf(norm*math.Exp(growth), 0) {
			stop = NotFinite
			break
		}
		e.v.combine(state, s.coefficients)
		e.v.normalize(state)
		grown := growth + math.Log(real(e.Records()[0]))
		e.Error = e.Error*math.Exp(min(0, highest-grown)) + s.error*math.Exp(growth-max(highest, grown))
		growth, highest, left = grown, max(highest, grown), left-s.length
		if math.IsInf(growth, -1) { // nothing is left to evolve
			left = 0
		}
		e.Steps, e.Reached = e.Steps+1, 1-left
	}
	e.Set(y, state.Times(e.Real(norm*math.Exp(growth))))
	switch {
	case left > 0:
		return stop
	case growth > 0 && !isFinite(e.Norm(y)), math.IsNaN(growth):
		return NotFinite
	}
	return Converged
}

// project builds a basis that is large enough for the time that is left, if it can be.
func (e *evolution) project(left float64) (p projection, stop Stop) {
	// Orthogonal neighbours keep the basis well conditioned, and the error bound needs no more.
	depths, size := rounds{2}, e.size
	if order := e.v.like.Total(); order <= size {
		depths, size = rounds{order, order}, order
	}
	p = projection{t: e.t, tolerance: max(e.tolerance, e.Epsilon()/16)}
	for len(p.columns) < size && !p.suffices(left) {
		if stop := e.interruption(); stop != goesOn {
			return p, stop
		}
		first, count := len(p.columns), 1
		if !e.ReadingIsFree() {
			count = p.missing(left, size)
		}
		end := first + min(count, size-first, e.limit-e.iterations)
		for j := first; j < end; j++ {
			e.a.Apply(e.Space, e.v.at(j+1), e.v.at(j))
			e.v.extend(j, depths)
		}
		for j, records := first, e.Records(); j < end && !p.suffices(left); j++ {
			var column []complex128
			column, _, records = depths.column(j, records)
			if !isFinite(real(column[j+1])) {
				return p, NotFinite
			}
			if j+1 == e.v.like.Total() { // the basis spans everything
				column[j+1] = 0
			}
			p.columns = append(p.columns, column)
			e.count(e.Error, e.tolerance, 1, e.Reached)
		}
	}
	return p, goesOn
}
