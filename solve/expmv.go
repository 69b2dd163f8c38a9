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
	// Tolerance bounds the sum of the steps' errors, each as a part of the norm that
	// the vector has then. The default is 1e-8, or 1e-4 in single precision.
	Tolerance float64
	// MaxIterations counts products with A. By default there is no limit.
	MaxIterations int
	// Basis is the most vectors in one step of time, from 4 up. The default is 40.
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
	// After Failed it is 0, and y is as it was.
	Reached float64
	// Error is y's, as a part of the largest norm that the vector had on its way. It
	// is a bound, rounding aside, if exp(t·A) lengthens no vector, and otherwise an estimate.
	Error float64
}

// ExpMV sets y = exp(t·A)·x for any square A, in steps as long as the tolerance
// allows. y may be x. t must be real if the vectors are; with complex ones,
// t = −i·time evolves a state under the Hamiltonian A.
func ExpMV[V any](ctx context.Context, a Operator[V], y V, t complex128, x V, settings *ExpSettings) (ExpResult, error) {
	set := cmp.Or(settings, &ExpSettings{})
	e := evolution{t: t, size: cmp.Or(set.Basis, 40)}
	err := runWith(ctx, "ExpMV", y, func(r *run, y *space.Vector) {
		e.run, e.v = r, basis{Space: r.Space, like: y}
		var from *space.Vector
		r.Alone(func() {
			from, e.a = r.Adopt(x), operatorOf(r.name, "operator", a, y)
			e.check(y, from)
		})
		r.configure(0, set.Tolerance, cmp.Or(set.MaxIterations, math.MaxInt), set.Progress, set.Basis, t, e.a.Kind)
		stop := e.evolve(y, from)
		r.Records()
		e.Stop = stop
		state := "having covered %.3g of the time"
		if stop == Stagnated {
			state += ": |t|·‖A‖ is too large for the precision"
		}
		fault.Check(r.explain(stop, state, e.Reached))
	})
	if e.Stop == Failed { // y was not written
		e.ExpResult = ExpResult{}
	}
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

// evolve keeps the state at norm 1 in vector 0, with its norm apart.
func (e *evolution) evolve(y, x *space.Vector) Stop {
	norm, state := e.Norm(x), e.v.at(0)
	if norm == 0 || e.t == 0 || !isFinite(norm) {
		if e.Copy(y, x); !isFinite(norm) {
			return NotFinite
		}
		e.Reached = 1
		return Converged
	}
	e.Rescale(state, x, norm, 1)
	stop, highest := goesOn, norm
	for left := 1.0; stop == goesOn; {
		var p projection
		if p, stop = e.project(left); stop != goesOn {
			break
		}
		// Past this part of t, one rounding of A can change the first digit of y.
		horizon := 1 / (16 * e.Epsilon() * p.norm())
		s := p.step(min(left, horizon-e.Reached))
		if left-s.length == left {
			stop = Stagnated
			break
		}
		e.v.combine(state, s.coefficients)
		e.v.normalize(state)
		before, highestBefore := norm, highest
		norm *= s.size * real(e.Records()[0])
		highest = max(highest, norm)
		e.Error = e.Error*(highestBefore/highest) + s.error*(before/highest)
		switch left -= s.length; {
		case !isFinite(norm):
			stop = NotFinite
		case left == 0 || norm == 0:
			left, stop = 0, Converged
		case 1-left >= horizon:
			stop = Stagnated
		}
		e.Steps, e.Reached = e.Steps+1, 1-left
	}
	if e.Rescale(y, state, 1, norm); norm > math.MaxFloat32 && !isFinite(e.Norm(y)) {
		return NotFinite
	}
	return stop
}

// project builds a basis that is large enough for the time that is left, if it can be.
func (e *evolution) project(left float64) (p projection, stop Stop) {
	// Orthogonal neighbours keep the basis well conditioned, and the error bound needs no more.
	depths, size := rounds{2}, e.size
	if order := e.v.like.Total(); order <= size {
		depths, size = rounds{order, order}, order
	}
	p = projection{t: e.t, tolerance: max(e.tolerance, e.Epsilon()/16)}
	// An extreme t goes with an extreme A, whose squares would leave the range.
	span := cmplx.Abs(e.t)
	extreme := span < 1e-20 || span > 1e20
	if extreme {
		p.t /= complex(span, 0)
	}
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
			w := e.v.at(j + 1)
			if e.a.Apply(e.Space, w, e.v.at(j)); extreme {
				e.Rescale(w, w, 1, span)
			}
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
