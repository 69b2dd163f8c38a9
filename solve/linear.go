package solve

import (
	"cmp"
	"context"
	"math"

	"github.com/spargo-la/spargo/internal/fault"
	"github.com/spargo-la/spargo/internal/space"
)

// Settings tune a linear method. Zero fields are defaults.
type Settings[V any] struct {
	// A method has converged once ‖b − A·x‖ ≤ max(Tolerance·‖b‖, AbsTolerance).
	// Tolerance defaults to 1e-8, or to 1e-4 in single precision.
	Tolerance, AbsTolerance float64
	// MaxIterations defaults to ten times the length of x, and at least 1000. For
	// GMRES it counts inner iterations.
	MaxIterations int
	// Preconditioner approximates A⁻¹. For CG and MINRES it must be Hermitian and
	// positive definite. LSMR takes none.
	Preconditioner Operator[V]
	// Progress is called for each iteration.
	Progress func(Progress)
	// Restart is the number of iterations after which GMRES starts afresh, and of
	// vectors that it keeps. The default is 20.
	Restart int
	// Damp makes LSMR minimise ‖b − A·x‖² + Damp²·‖x‖².
	Damp float64
}

// system is a linear problem on its way to a solution.
type system struct {
	*run
	a, adjoint, m space.Operator // the last two may be absent
	x, b          *space.Vector
	restart       int
	damp          float64

	target  float64
	normB   float64
	normA   float64 // a lower bound, which LSMR raises
	twice   bool    // GMRES has found that it must orthogonalise twice
	initial float64 // residual
	best    measurement
}

// measurement holds the true residuals of an iterate.
type measurement struct {
	residual float64
	damped   float64 // with Damp·x as further rows
	slope    float64 // for least squares, that of the normal equations over damped
}

func (m measurement) normal() float64 {
	if m.slope == 0 {
		return 0
	}
	return m.slope * m.damped
}

// A method improves an iterate by a cycle, and returns why that ended. After any
// reason but a limit or a NaN, another cycle follows if this one has gained.
type method func(c *cycle) Stop

func solveLinear[V any](ctx context.Context, name string, improve method, a, adjoint Operator[V], x, b V, settings *Settings[V]) (Result, error) {
	set := cmp.Or(settings, &Settings[V]{})
	p := system{restart: cmp.Or(set.Restart, 20), best: measurement{residual: math.NaN()}}
	var result Result
	err := runWith(ctx, name, x, func(r *run, x *space.Vector) {
		p.run, p.x = r, x
		r.Alone(func() {
			p.b = r.Adopt(b)
			p.a = operatorOf(name, "operator", a, x)
			if !isNil(set.Preconditioner) {
				p.m = operatorOf(name, "preconditioner", set.Preconditioner, x)
			}
			if name == lsmrName {
				p.adjoint, p.damp = operatorOf(name, "adjoint", adjoint, p.b), set.Damp
			}
			p.check()
		})
		r.configure(x.Total(), set.Tolerance, set.MaxIterations, set.Progress, set.AbsTolerance, set.Restart, set.Damp, p.a.Kind, p.m.Kind)
		p.normB = r.Norm(p.b)
		p.target = max(r.tolerance*p.normB, set.AbsTolerance)
		stop := p.solve(improve)
		r.Records() // x is written, or the failure known, on return
		result.Stop = stop
		fault.Check(r.explain(stop, "with a residual of %.3g and a target of %.3g", p.best.residual, p.target))
	})
	if p.run != nil {
		result.Iterations = p.iterations
	}
	result.Residual, result.RelativeResidual, result.NormalResidual = p.best.residual, relative(p.best.residual, p.normB), p.best.normal()
	return result, err
}

func (p *system) leastSquares() bool { return p.adjoint.Apply != nil }

func (p *system) check() {
	switch {
	case !p.leastSquares() && p.x.Shape() != p.b.Shape():
		fault.Raise(fault.ErrShape, "%s: x has %v and b has %v, but the system must be square; LSMR takes any shape", p.name, p.x, p.b)
	case p.x.Overlaps(p.b):
		fault.Raise(fault.ErrAlias, "%s: x shares memory with b", p.name)
	case p.leastSquares() && p.m.Apply != nil:
		fault.Raise(fault.ErrData, "%s takes no preconditioner: scale the operator's columns, and then x", p.name)
	}
}

// solve runs cycles from the true residual for as long as they lower it. x only
// ever moves to a point that was measured to be better.
func (p *system) solve(improve method) Stop {
	if p.normB == 0 {
		p.Set(p.x)
	}
	like := p.x // across ranks, only vectors made alike share a pass and its one sum
	if p.leastSquares() {
		like = p.b
	}
	r, d := p.New(like), p.New(p.x)
	p.best = p.measure(r, p.x)
	p.initial = p.best.damped
	if !isFinite(p.best.damped + p.normB) {
		return NotFinite
	}
	aim := 1.0
	for !p.isMet(p.best) {
		if stop := p.interruption(); stop != goesOn {
			return stop
		}
		c := cycle{system: p, r: r, d: d, scale: p.best.damped, aim: aim}
		p.Set(d)
		mark := p.Mark()
		stop := improve(&c)
		p.Release(mark)

		c.corrected(d, d)
		trial := p.measure(r, d)
		gained := p.improves(trial, max(1e-8, 16*p.Epsilon()))
		if p.improves(trial, 0) || p.isMet(trial) {
			p.Copy(p.x, d)
			p.best = trial
		}
		switch {
		case p.isMet(p.best):
		case stop == IterationLimit || stop == Canceled || stop == NotFinite, stop == Breakdown && !gained:
			return stop
		case !isFinite(trial.damped):
			return NotFinite
		case !gained:
			return Stagnated
		case stop == Converged: // the estimate was too hopeful, so leave it a margin
			aim = 0.25
		}
	}
	return Converged
}

// measure returns the norms of b − A·x, and leaves it in r over the damped one. At
// that size no method needs to fear overflow or underflow.
func (p *system) measure(r, x *space.Vector) (m measurement) {
	p.a.Apply(p.Space, r, x)
	p.Set(r, r.Times(p.Real(-1)), p.b.Times(p.Real(1)))
	m.residual = p.Norm(r)
	if m.damped = m.residual; p.damp != 0 {
		m.damped = math.Hypot(m.residual, p.damp*p.Norm(x))
	}
	p.Rescale(r, r, m.damped, 1)
	if p.leastSquares() {
		defer p.Release(p.Mark())
		gradient := p.New(x)
		if p.adjoint.Apply(p.Space, gradient, r); p.damp != 0 {
			below := p.New(x)
			p.Rescale(below, x, m.damped, p.damp)
			p.Add(gradient, below.Times(p.Real(-p.damp)))
		}
		m.slope = p.Norm(gradient)
	}
	return m
}

// improves reports whether m is lower than the best by more than the given part. Near
// a least-squares minimum, only the normal residual can tell.
func (p *system) improves(m measurement, part float64) bool {
	return m.damped < (1-part)*p.best.damped || m.slope < (1-part)*p.best.slope && m.damped <= (1+16*p.Epsilon())*p.best.damped
}

func (p *system) isMet(m measurement) bool {
	return m.damped <= p.target || p.leastSquares() && isFinite(m.damped) && m.slope <= p.tolerance*p.normA
}
