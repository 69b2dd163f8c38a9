package solve

import "github.com/spargo-la/spargo/internal/space"

// audit holds a method's estimates against the true residual, at growing intervals.
// On a singular system with no solution, MINRES reaches the least residual and
// then drifts far from it, while its estimate goes on falling.
type audit struct {
	due      int           // the iteration
	best     *space.Vector // the d with the lowest true residual, if there is one
	residual float64
}

const shortestAudit = 64

// passes reports whether d's true residual is near the estimate.
func (a *audit) passes(c *cycle, estimate float64) bool {
	if c.iterations < a.due {
		return true
	}
	a.due = c.iterations + max(shortestAudit, c.iterations/4)
	residual := c.trueResidual()
	if a.best == nil || residual < a.residual {
		if a.best == nil {
			a.best = c.New(c.d)
		}
		c.Copy(a.best, c.d)
		a.residual = residual
	}
	return residual <= 2*estimate
}

// restore puts the best audited iterate back in d, if that is better.
func (a *audit) restore(c *cycle) {
	if a.best != nil && !(c.trueResidual() <= a.residual) {
		c.Copy(c.d, a.best)
	}
}

// trueResidual returns that of d, as a part of the cycle's first.
func (c *cycle) trueResidual() float64 {
	defer c.Release(c.Mark())
	x, r := c.New(c.x), c.New(c.b)
	c.Set(x, c.d.Times(c.Real(c.scale)), c.x.Times(c.Real(1)))
	return c.measure(r, x).residual / c.scale
}
