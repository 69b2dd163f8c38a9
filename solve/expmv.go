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
	// Tolerance bounds y's error, as a part of the larger of ‖x‖ and ‖y‖. The default
	// is 1e-8, or 1e-4 in single precision. An error of 256·ε always passes.
	Tolerance float64
	// MaxIterations counts products with A. By default there is no limit.
	MaxIterations int
	// Basis is the most vectors in one step of time, from 4 up. The default is 40.
	// Going over the time again takes up to 12, even if Basis is less.
	Basis int
	// Progress is called for each iteration.
	Progress func(Progress)
}

// ExpResult describes the y that ExpMV returns.
type ExpResult struct {
	Stop       Stop
	Iterations int
	Steps      int
	// Reached is the part of t that y has covered, which only an error leaves under 1.
	// After Failed it is 0, and y is as it was.
	Reached float64
	// Error estimates y's, rounding included, as a part of the larger of ‖x‖ and ‖y‖.
	Error float64
}

// ExpMV sets y = exp(t·A)·x for any square A, in steps as long as the tolerance
// allows. y may be x. t must be real if the vectors are; with complex ones,
// t = −i·time evolves a state under the Hamiltonian A.
//
// Where A may magnify the steps' errors past the tolerance, ExpMV goes over the time
// again with tighter steps until two results agree. If rounding keeps them apart,
// the error is ErrStagnated.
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
		fault.Check(e.explanation())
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
	wary bool // a passage has missed its bound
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

func (e *evolution) explanation() error {
	switch {
	case e.Stop != Stagnated:
		return e.explain(e.Stop, "having covered %.3g of the time", e.Reached)
	case e.Reached < 1:
		return e.explain(e.Stop, "having covered %.3g of the time: |t|·‖A‖ is too large for the precision", e.Reached)
	}
	return e.explain(e.Stop, "with an error of about %.2g: the problem magnifies rounding past the tolerance of %.2g", e.Error, e.tolerance)
}

// passage is one way through the time, whose state stands at norm 1 in vector 0.
type passage struct {
	stop Stop
	norm float64
	// rounded says that the steps lose more to rounding than to their length.
	rounded bool
}

func (e *evolution) evolve(y, x *space.Vector) Stop {
	start := e.Norm(x)
	if start == 0 || e.t == 0 || !isFinite(start) {
		if e.Copy(y, x); !isFinite(start) {
			return NotFinite
		}
		e.Reached = 1
		return Converged
	}
	e.Rescale(e.v.at(0), x, start, 1)
	p := e.confirm(e.pass(start, max(e.tolerance, e.Epsilon()/16), 1), x, start)
	if e.Rescale(y, e.v.at(0), 1, p.norm); p.norm > math.MaxFloat32 && !isFinite(e.Norm(y)) {
		return NotFinite
	}
	return p.stop
}

// confirm returns p if its bound meets the tolerance. For a non-normal A that bound
// may be far too high, so the error is otherwise measured against a tighter passage.
func (e *evolution) confirm(p passage, x *space.Vector, start float64) passage {
	const margin = 3  // since two results can agree by chance
	const fewest = 12 // vectors, since a smaller basis misses growth
	goal, state := max(e.tolerance, 256*e.Epsilon()), e.v.at(0)
	var earlier *space.Vector
	for seed, tolerance := 0, goal; p.stop == Converged && !(e.Error <= goal); seed++ {
		if earlier == nil {
			earlier, e.wary, e.size = e.New(state), true, max(e.size, fewest)
		}
		e.Copy(earlier, state)
		// Other last bits and other steps keep two passages from sharing their rounding errors.
		e.Rescale(state, x, start, 1)
		e.jitter(state, seed)
		// The limit keeps a small basis from taking very many more steps at once.
		tolerance *= max(goal/(margin*e.Error), math.Exp2(-float64(min(e.size, 40))/2))
		last := p
		if p = e.pass(start, tolerance, 1/(math.Phi+float64(seed))); p.stop != Converged {
			break
		}
		scale := max(start, p.norm)
		e.Set(earlier, earlier.Times(e.Real(last.norm/scale)), state.Times(e.Real(-p.norm/scale)))
		if gap := margin * e.Norm(earlier); !(e.Error <= gap) {
			e.Error = gap
		}
		if last.rounded && !(e.Error <= goal) {
			p.stop = Stagnated
		}
	}
	return p
}

func (e *evolution) jitter(v *space.Vector, seed int) {
	noise := e.v.at(1)
	e.Draw(noise, seed)
	e.Multiply(noise, noise, v)
	e.Add(v, noise.Times(e.Real(e.Epsilon())))
}

// pass takes start times vector 0 through the time, with a first step of at most
// reach. It leaves in Error the steps' errors, each grown since then at the highest
// rate that the bases have shown.
func (e *evolution) pass(start, tolerance, reach float64) passage {
	e.Reached, e.Error = 0, 0
	stop, state, norm := goesOn, e.v.at(0), start
	var rate, truncation, rounding float64
	for left := 1.0; stop == goesOn; reach = left {
		var p projection
		if p, stop = e.project(reach, tolerance); stop != goesOn {
			break
		}
		// Past this part of t, one rounding of A can change the first digit of y.
		horizon := 1 / (16 * e.Epsilon() * p.norm())
		s := p.step(min(reach, horizon-e.Reached))
		if left-s.length == left {
			stop = Stagnated
			break
		}
		e.v.combine(state, s.coefficients)
		e.v.normalize(state)
		before, lost := norm, e.Epsilon()*(1+s.length*p.norm())
		norm *= s.size * real(e.Records()[0])
		if e.Steps == 0 && p.startsWithRounding() {
			rate = math.Inf(1)
		}
		rate, truncation, rounding = max(rate, p.growthRate()), truncation+s.error, rounding+lost
		scale := max(start, norm)
		e.Error = (e.Error*(max(start, before)/scale) + (s.error+lost)*(before/scale)) * math.Exp(rate*s.length)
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
	return passage{stop, norm, truncation <= rounding}
}

// project builds a basis that is large enough for the time that is left, if it can be.
func (e *evolution) project(left, tolerance float64) (p projection, stop Stop) {
	// Orthogonal neighbours keep the basis well conditioned, and the error bound needs no more.
	depths, size := rounds{2}, e.size
	if order := e.v.like.Total(); order <= size {
		depths, size = rounds{order, order}, order
	}
	p = projection{t: e.t, tolerance: tolerance, epsilon: e.Epsilon(), wary: e.wary}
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
			p.add(column)
			e.count(e.Error, e.tolerance, 1, e.Reached)
		}
	}
	return p, goesOn
}
