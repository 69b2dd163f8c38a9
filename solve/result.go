package solve

import (
	"errors"
	"fmt"
)

// Stop says why a method stopped.
type Stop uint8

// The reasons. Each but Converged comes with an error.
const (
	Failed         Stop = iota // an argument was bad, or an operator or the device failed
	Converged                  // the tolerance is met
	IterationLimit             // ErrIterationLimit
	Breakdown                  // ErrBreakdown
	NotFinite                  // ErrNotFinite
	Stagnated                  // ErrStagnated
	Canceled                   // the context's error
)

// String returns the reason in words, such as "iteration limit".
func (s Stop) String() string {
	names := [...]string{"failed", "converged", "iteration limit", "breakdown", "not finite", "stagnated", "canceled"}
	if int(s) >= len(names) {
		return fmt.Sprintf("Stop(%d)", uint8(s))
	}
	return names[s]
}

// The ways to fall short, for errors.Is. Each of the others is also an ErrNotConverged.
var (
	ErrNotConverged = errors.New("spargo: not converged")
	// ErrIterationLimit means that MaxIterations were not enough.
	ErrIterationLimit = fmt.Errorf("%w: iteration limit", ErrNotConverged)
	// ErrBreakdown means that the method cannot take another step, as when the
	// operator is singular or not of the kind that the method is for.
	ErrBreakdown = fmt.Errorf("%w: breakdown", ErrNotConverged)
	// ErrNotFinite means that NaN or Inf was given or arose.
	ErrNotFinite = fmt.Errorf("%w: NaN or Inf", ErrNotConverged)
	// ErrStagnated means that the true residual no longer falls, as when the
	// tolerance is below what the precision allows. From ExpMV it means that
	// rounding keeps y from the tolerance.
	ErrStagnated = fmt.Errorf("%w: stagnated", ErrNotConverged)
)

// Result describes the x that a linear method returns.
type Result struct {
	Stop       Stop
	Iterations int
	// Residual is ‖b − A·x‖, computed from x. It is NaN if the method failed before it had one.
	Residual float64
	// RelativeResidual is Residual/‖b‖, or 0 if both are 0.
	RelativeResidual float64
	// NormalResidual is ‖Aᴴ·(b − A·x) − Damp²·x‖, from LSMR alone.
	NormalResidual float64
}

// Progress is what a callback learns after each iteration. On a GPU or across
// ranks the calls come in bursts, a few iterations late.
type Progress struct {
	Iteration int
	// Residual is the method's running estimate, and Target is what it must reach.
	// For ExpMV they are the error so far and the tolerance.
	Residual, Target float64
	// RelativeResidual is Residual over ‖b‖, or for Lanczos over the largest |λ| so
	// far. For ExpMV it is Residual, which is relative already.
	RelativeResidual float64
	// Fraction estimates how much of the work is done, from 0 to 1. It never falls.
	Fraction float64
}
