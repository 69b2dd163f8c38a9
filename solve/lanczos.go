package solve

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/spargo-la/spargo/internal/fault"
	"github.com/spargo-la/spargo/internal/space"
)

// EigenSettings tune Lanczos. Zero fields are defaults.
type EigenSettings struct {
	// Highest asks for the highest eigenvalues, in falling order. The default is the
	// lowest, in rising order.
	Highest bool
	// A pair has converged once ‖A·v − λ·v‖ is at most Tolerance times the largest
	// |λ| found, or is at the level of rounding, 64·ε·‖A‖. The default is 1e-8, or
	// 1e-4 in single precision.
	Tolerance float64
	// MaxIterations counts products with A. The default is 100 times the order for
	// each pair, and at least 1000.
	MaxIterations int
	// Basis is the number of vectors at which the method restarts, from 4 up. The
	// default is 32.
	Basis int
	// Guess starts from what the vectors hold, and not from noise. A guess with no
	// part along an eigenvector, as in another symmetry sector, misses it.
	Guess bool
	// Progress is called for each iteration.
	Progress func(Progress)
}

// EigenResult describes the vectors that Lanczos returns.
type EigenResult struct {
	Stop       Stop
	Iterations int
	// Values are the eigenvalues, and Residuals ‖A·v − λ·v‖, computed from the
	// vectors. After an error they cover only the first vectors, and the last of
	// those is the best that was reached.
	Values, Residuals []float64
}

// Lanczos fills the vectors with orthonormal eigenvectors of a Hermitian A, one for
// each of its lowest eigenvalues. A repeated eigenvalue is found as often as it
// occurs. An A that is plainly not Hermitian is spargo.ErrData.
func Lanczos[V any](ctx context.Context, a Operator[V], vectors []V, settings *EigenSettings) (EigenResult, error) {
	if len(vectors) == 0 {
		return EigenResult{}, fault.New(fault.ErrShape, "Lanczos: there are no vectors to fill")
	}
	set := cmp.Or(settings, &EigenSettings{})
	e := eigenproblem{size: cmp.Or(set.Basis, 32), sign: 1, guess: set.Guess}
	if set.Highest {
		e.sign = -1
	}
	err := runWith(ctx, "Lanczos", vectors[0], func(r *run, first *space.Vector) {
		e.run, e.v = r, basis{Space: r.Space, like: first}
		r.Alone(func() {
			e.a, e.wanted = operatorOf(r.name, "operator", a, first), []*space.Vector{first}
			for _, v := range vectors[1:] {
				e.wanted = append(e.wanted, r.Adopt(v))
			}
			e.check()
		})
		r.configure(10*first.Total()*len(vectors), set.Tolerance, set.MaxIterations, set.Progress, set.Basis, len(vectors), set.Highest, set.Guess, e.a.Kind)
		stop := Converged
		for len(e.Values) < len(e.wanted) && stop == Converged {
			stop = e.findNext()
		}
		if stop == Converged {
			e.sort()
		}
		r.Records()
		e.Stop = stop
		fault.Check(r.explain(stop, "with residuals of %.3g for %d eigenpairs, and a target of %.3g", e.Residuals, len(vectors), e.lastTarget))
	})
	if e.run != nil {
		e.Iterations = e.iterations
	}
	return e.EigenResult, err
}

// eigenproblem finds one pair at a time, each from fresh noise and orthogonal to
// those before. A single Krylov space holds a repeated eigenvalue only once.
type eigenproblem struct {
	*run
	EigenResult
	a          space.Operator
	wanted     []*space.Vector
	v          basis
	spare      []*space.Vector
	size       int
	sign       float64 // the lowest eigenvalues of sign·A are sought
	guess      bool
	normA      float64 // a lower bound
	largest    float64 // |λ| of the pairs found
	lastTarget float64
}

func (e *eigenproblem) check() {
	for i, v := range e.wanted {
		if v.Shape() != e.wanted[0].Shape() {
			fault.Raise(fault.ErrShape, "Lanczos: vector 0 has %v, and vector %d has %v", e.wanted[0], i, v)
		}
		if j := slices.IndexFunc(e.wanted[:i], v.Overlaps); j >= 0 {
			fault.Raise(fault.ErrAlias, "Lanczos: vectors %d and %d share memory", j, i)
		}
	}
	if order := e.wanted[0].Total(); len(e.wanted) > order {
		fault.Raise(fault.ErrShape, "Lanczos: %d eigenpairs are asked of an operator of order %d", len(e.wanted), order)
	}
	if e.size < 4 {
		fault.Raise(fault.ErrData, "Lanczos: the basis has %d vectors, and needs at least 4", e.size)
	}
}

// magnitude returns the largest |λ|, with that of one more pair.
func (e *eigenproblem) magnitude(value float64) float64 { return max(e.largest, math.Abs(value)) }

func (e *eigenproblem) target(value float64) float64 {
	return max(e.tolerance*e.magnitude(value), 64*e.Epsilon()*e.normA)
}

// findNext adds a pair to the result, even if it falls short.
func (e *eigenproblem) findNext() Stop {
	found := e.wanted[:len(e.Values)]
	x, start := e.wanted[len(found)], e.v.at(0)
	e.begin(start, x, found)
	value, residual := math.NaN(), math.Inf(1)
	// Orthogonality is lost only towards pairs that have converged, so for one pair
	// the three-term recurrence does. Should it not, the next attempt is thorough.
	for thorough := x.Total() <= e.size; ; thorough = true {
		k := krylov{eigenproblem: e, found: found, thorough: thorough}
		stop := k.converge()
		trial := e.v.at(0)
		e.orthonormalize(trial, found)
		trialValue, trialResidual := e.measure(trial)
		better := trialResidual < residual
		if better {
			e.Copy(x, trial)
			value, residual, e.lastTarget = trialValue, trialResidual, e.target(trialValue)
		}
		switch {
		case !isFinite(trialResidual):
			stop = NotFinite
		case stop != Converged:
		case residual <= e.lastTarget:
		case better:
			continue
		default:
			stop = Stagnated
		}
		if isFinite(residual) {
			e.Values, e.Residuals, e.largest = append(e.Values, value), append(e.Residuals, residual), e.magnitude(value)
		}
		return stop
	}
}

func (e *eigenproblem) begin(start, guess *space.Vector, found []*space.Vector) {
	if e.guess {
		if norm := e.Norm(guess); norm != 0 {
			e.Rescale(start, guess, norm, 1)
			if !(e.orthonormalize(start, found) < math.Sqrt(e.Epsilon())) {
				return
			}
		}
	}
	e.Draw(start, len(found))
	e.orthonormalize(start, found)
}

// orthonormalize returns the norm that was left of v.
func (e *eigenproblem) orthonormalize(v *space.Vector, found []*space.Vector) float64 {
	e.v.project(v, found, false)
	e.v.project(v, found, false)
	e.v.normalize(v)
	return real(e.Records()[0])
}

// measure returns the Rayleigh quotient of a unit vector, and its residual.
func (e *eigenproblem) measure(v *space.Vector) (value, residual float64) {
	w := e.v.at(1)
	quotient := e.ApplyDot(e.a, w, v).Real()
	e.Add(w, v.Times(quotient.Neg()))
	value = real(e.Value(quotient))
	return value, e.Norm(w)
}

// sort orders pairs whose values are too close for the order in which they were found to do so.
func (e *eigenproblem) sort() {
	for i := range e.Values {
		for j := i; j > 0 && e.sign*e.Values[j] < e.sign*e.Values[j-1]; j-- {
			e.Values[j], e.Values[j-1], e.Residuals[j], e.Residuals[j-1] = e.Values[j-1], e.Values[j], e.Residuals[j-1], e.Residuals[j]
			e.Copy(e.v.at(0), e.wanted[j])
			e.Copy(e.wanted[j], e.wanted[j-1])
			e.Copy(e.wanted[j-1], e.v.at(0))
		}
	}
}
