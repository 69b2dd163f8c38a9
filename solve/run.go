package solve

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"reflect"

	"github.com/spargo-la/spargo/internal/fault"
	"github.com/spargo-la/spargo/internal/space"
)

// Operator is a linear map, or a preconditioner: the approximate inverse of one.
// MulVec sets y from x. It must not read y, change x, or keep either.
type Operator[V any] interface {
	MulVec(y, x V) error
}

// Func makes a function an Operator.
type Func[V any] func(y, x V) error

// MulVec calls f.
func (f Func[V]) MulVec(y, x V) error { return f(y, x) }

func isNil(op any) bool {
	v := reflect.ValueOf(op)
	return op == nil || (v.Kind() == reflect.Pointer || v.Kind() == reflect.Func) && v.IsNil()
}

// operatorOf checks an operator that is to act on x.
func operatorOf[V any](name, what string, op Operator[V], x *space.Vector) space.Operator {
	if isNil(op) {
		fault.Raise(fault.ErrData, "%s: the %s is nil", name, what)
	}
	if m, ok := op.(*Preconditioner[V]); ok {
		m.check(name, x)
		return space.Operator{Apply: m.apply, Kind: m.operator.Kind}
	}
	return space.Calling[V](op)
}

// run is what all methods share: the space, the iteration count and its limits.
type run struct {
	*space.Space
	ctx        context.Context
	name       string
	tolerance  float64
	limit      int
	iterations int
	progress   func(Progress)
	fraction   float64
	pace       pace
}

// runWith opens the space of x for work, and returns the error for why that stopped.
func runWith(ctx context.Context, name string, x any, work func(r *run, x *space.Vector)) (err error) {
	defer fault.Catch(&err)
	s, v := space.Open(x)
	defer func() { err = errors.Join(err, s.Close()) }()
	work(&run{Space: s, ctx: ctx, name: name}, v)
	return nil
}

// configure checks the settings that all methods have. Others are the rest, and
// whatever else the ranks must have alike. order is that of the operator.
func (r *run) configure(order int, tolerance float64, limit int, progress func(Progress), others ...any) {
	settings := append(others, r.name, tolerance, limit)
	same := r.Same(settings...)
	r.Alone(func() {
		for _, setting := range settings {
			v, _ := setting.(float64)
			if n, _ := setting.(int); n < 0 || v < 0 || !isFinite(v) {
				fault.Raise(fault.ErrData, "%s: a setting is %v, but none may be negative, infinite or NaN", r.name, setting)
			}
		}
		switch {
		case r.ctx == nil:
			fault.Raise(fault.ErrData, "%s: the context is nil", r.name)
		case !same:
			fault.Raise(fault.ErrData, "%s: the ranks have different methods, settings or kinds of preconditioner", r.name)
		}
	})
	r.tolerance, r.limit, r.progress = cmp.Or(tolerance, 1e-8), cmp.Or(limit, max(10*order, 1000)), progress
	if tolerance == 0 && r.Epsilon() > 1e-8 {
		r.tolerance = 1e-4
	}
}

// goesOn is no reason to stop.
const goesOn Stop = 255

// interruption returns what keeps the method from another iteration, or goesOn.
func (r *run) interruption() Stop {
	switch {
	case r.Any(r.ctx.Err() != nil):
		return Canceled
	case r.iterations >= r.limit:
		return IterationLimit
	}
	return goesOn
}

// batch returns how many iterations to queue before the host looks at them.
func (r *run) batch() int {
	if r.ReadingIsFree() {
		return 1
	}
	return r.longBatch()
}

// longBatch is batch for a method that has costly work at each look.
func (r *run) longBatch() int { return min(r.pace.next(), r.limit-r.iterations) }

// count notes that an iteration is done. size is what its residual is relative to.
func (r *run) count(residual, target, size, fraction float64) {
	r.iterations++
	if fraction > r.fraction {
		r.fraction = min(fraction, 1)
	}
	if r.progress != nil {
		r.progress(Progress{r.iterations, residual, target, relative(residual, size), r.fraction})
	}
}

// relative returns v/size, or 0 if both are 0.
func relative(v, size float64) float64 {
	if v == 0 {
		return 0
	}
	return v / size
}

// descent returns how far a residual has come from start to target, in logarithms.
func descent(start, residual, target float64) float64 {
	return math.Log(residual/start) / math.Log(target/start)
}

// explain returns the error for a reason to stop. state says how far the method came.
func (r *run) explain(stop Stop, state string, args ...any) error {
	var kind error
	switch stop {
	case Converged:
		return nil
	case IterationLimit:
		kind = ErrIterationLimit
	case Breakdown:
		kind = ErrBreakdown
	case NotFinite:
		kind = ErrNotFinite
	case Stagnated:
		kind = ErrStagnated
	default:
		kind = cmp.Or(r.ctx.Err(), context.Canceled) // it may have been another rank's
	}
	return fmt.Errorf("%w: %s stopped after %d iterations, %s", kind, r.name, r.iterations, fmt.Sprintf(state, args...))
}

func isFinite(v float64) bool { return math.Abs(v) <= math.MaxFloat64 }
