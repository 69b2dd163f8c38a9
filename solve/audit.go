package solve

import (
	"math"

	"github.com/spargo-la/spargo/internal/space"
)

// audit guards MINRES on a singular system with no solution. There it reaches the
// least residual and then drifts far from it, while its estimate goes on falling.
type audit struct {
	*cycle
	due int // the iteration at which the true residual is next looked at

	plateau  *space.Vector // the iterate that came nearest to the least residual
	flattest space.Scalar  // ‖A·r‖/(‖A‖·‖r‖) there
}

const shortestAudit = 64

func newAudit(c *cycle) *audit {
	a := &audit{cycle: c, due: c.iterations + shortestAudit, plateau: c.New(c.d)}
	a.flattest = c.Real(a.steepest())
	return a
}

func (a *audit) steepest() float64 { return math.Pow(a.Epsilon(), 0.25) }

// isFlattest reports whether d, which has the given slope, is to become the plateau.
// Once a slope is down to the root of rounding, the drift begins.
func (a *audit) isFlattest(slope space.Scalar) space.Scalar {
	flatter := slope.Less(a.flattest).If(a.Real(8 * math.Sqrt(a.Epsilon())).Less(a.flattest))
	a.flattest = a.flattest.Min(slope)
	return flatter
}

// passes reports whether d's true residual is near the estimate, at growing intervals.
func (a *audit) passes(estimate float64) bool {
	if a.iterations < a.due {
		return true
	}
	a.due = a.iterations + max(shortestAudit, a.iterations/4)
	return a.trueResidual(a.d) <= 2*estimate
}

// settle puts the plateau in d, if that is better.
func (a *audit) settle() {
	if real(a.Value(a.flattest)) < a.steepest() && !(a.trueResidual(a.d) <= a.trueResidual(a.plateau)) {
		a.Copy(a.d, a.plateau)
	}
}

// trueResidual returns that of a correction, as a part of the cycle's first.
func (a *audit) trueResidual(d *space.Vector) float64 {
	defer a.Release(a.Mark())
	x, r := a.New(a.x), a.New(a.x)
	a.corrected(x, d)
	return a.measure(r, x).residual / a.scale
}
