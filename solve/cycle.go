package solve

import (
	"math"

	"github.com/spargo-la/spargo/internal/space"
)

// cycle is one attempt to solve A·d = r, from d = 0. r has norm 1, and the method
// may overwrite it.
type cycle struct {
	*system
	r, d  *space.Vector
	scale float64 // the true residual is scale·r
	aim   float64 // the part of the target to go for
	// credible, if set, holds an estimate of the residual against the truth.
	credible func(estimate float64) bool

	// The device decides by these, since the host is several iterations behind.
	running, lowest, atLowest, save space.Scalar
	saved                           *space.Vector // d at the lowest residual, once that has risen again
}

func (c *cycle) goal() float64 { return c.aim * c.target / c.scale }

// corrected sets y, which may be d, to the iterate that a correction d leads to.
func (c *cycle) corrected(y, d *space.Vector) {
	c.Rescale(y, d, 1, c.scale)
	c.Add(y, c.x.Times(c.Real(1)))
}

func (c *cycle) preconditioned() bool { return c.m.Apply != nil }

// precondition returns M·v, in z unless there is no preconditioner.
func (c *cycle) precondition(z, v *space.Vector) *space.Vector {
	if !c.preconditioned() {
		return v
	}
	c.m.Apply(c.Space, z, v)
	return z
}

// newIfPreconditioned returns a vector for precondition.
func (c *cycle) newIfPreconditioned() *space.Vector {
	if !c.preconditioned() {
		return nil
	}
	return c.New(c.x)
}

// report counts an iteration that brought the residual to the given part of r.
func (c *cycle) report(residual float64) {
	c.pace.note(1, residual, c.goal())
	c.count(residual*c.scale, c.target, c.normB, descent(c.initial, residual*c.scale, c.target))
}

// iterate calls step, which calls judge once, until there is a reason to stop. It
// leaves in d the iterate with the lowest residual.
func (c *cycle) iterate(step func()) Stop {
	c.running, c.lowest, c.atLowest, c.saved = c.Real(1), c.Real(1), c.Real(0), c.New(c.d)
	stop, last, lowest := goesOn, math.Inf(1), 1.0
	for c.pace = (pace{}); stop == goesOn; {
		for range c.batch() {
			step()
		}
		for records := c.Records(); len(records) > 0 && stop == goesOn; records = records[3:] {
			switch pivot, residual, running := records[0], real(records[1]), records[2]; {
			case !isFinite(residual):
				stop = NotFinite
			case pivot == 0:
				stop = Breakdown
			default:
				last, lowest = residual, min(lowest, residual)
				if c.report(residual); running == 0 {
					stop = Converged
				}
			}
		}
		switch {
		case stop != goesOn:
		case c.credible != nil && !c.credible(last):
			stop = Stagnated
		default:
			stop = c.interruption()
		}
	}
	switch {
	case last == lowest || stop == Converged:
	case lowest < 1:
		c.Copy(c.d, c.saved)
	default:
		c.Set(c.d)
	}
	return stop
}

// judge is told what the next update of d would bring the residual to, and a pivot
// that is 0 at a breakdown. It returns 1 if the update is to be made, and otherwise 0.
func (c *cycle) judge(residual, pivot space.Scalar) (taken space.Scalar) {
	return c.judgeUntil(c.Real(c.goal()).Less(residual), residual, pivot)
}

// judgeUntil is judge for a method that says itself whether it is unfinished.
func (c *cycle) judgeUntil(unfinished, residual, pivot space.Scalar) (taken space.Scalar) {
	taken = residual.Less(c.Real(math.MaxFloat64)).If(pivot).If(c.running)
	rises := c.lowest.Less(residual)
	c.save = rises.If(c.atLowest).If(taken)
	c.running, c.lowest, c.atLowest = unfinished.If(taken), c.lowest.Min(residual), c.Real(1).Sub(rises)
	c.Record(pivot, residual, c.running)
	return taken
}

// advance makes the update that judge was told of.
func (c *cycle) advance(terms ...space.Term) {
	c.CopyIf(c.save, c.saved, c.d)
	c.Add(c.d, terms...)
}
