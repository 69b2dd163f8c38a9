package solvetest

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/spargo-la/spargo"
	"github.com/spargo-la/spargo/fill"
	"github.com/spargo-la/spargo/kron"
	"github.com/spargo-la/spargo/promote"
	"github.com/spargo-la/spargo/solve"
)

// exponential returns exp(time·a)·x by gonum's dense method.
func exponential(a spargo.Matrix, time complex128, x []complex128) []complex128 {
	n := len(x)
	in, out := mat.NewVecDense(2*n, nil), make([]complex128, n)
	for i, v := range x {
		in.SetVec(i, real(v))
		in.SetVec(n+i, imag(v))
	}
	var e mat.Dense
	var y mat.VecDense
	e.Exp(embedded(spargo.Scale(time, must(spargo.ToCSR[complex128](a)))))
	y.MulVec(&e, in)
	for i := range out {
		out[i] = complex(y.AtVec(i), y.AtVec(n+i))
	}
	return out
}

func (p Place[T, V]) needEvolution(t *testing.T, a spargo.Matrix, time complex128, x []complex128, tolerance float64) solve.ExpResult {
	t.Helper()
	y, want := p.vector(x...), exponential(a, time, x)
	result, err := solve.ExpMV(ctx, p.Prepare(a), y, time, y, &solve.ExpSettings{Tolerance: tolerance})
	if err != nil || result.Stop != solve.Converged || result.Reached != 1 {
		t.Fatalf("%+v, %v", result, err)
	}
	needAtMost(t, fmt.Sprint("the error at t = ", time), norm(minus(p.read(y), want)), tolerance*max(norm(x), norm(want)))
	needAtMost(t, "its estimate", result.Error, tolerance)
	return result
}

func (p Place[T, V]) evolution(t *testing.T) {
	x, tolerance := p.noise(49, 8), p.byPrecision(1e-10, 1e-4)
	p.needEvolution(t, p.own(grid(7)), -6, x, tolerance)
	p.needEvolution(t, p.own(grid(7)), 0.01, x, tolerance)
	p.needEvolution(t, p.own(kron.Sum(bands(7, 2, -0.1+1i, -2), bands(7, 1.5, -1.5, 0))), 5, x, tolerance)
	if promote.Of[T]().IsComplex() {
		p.needEvolution(t, p.own(grid(7)), -12i, x, tolerance)
	}
}

// extremeEvolution has operators, times and results at the ends of T's range.
func (p Place[T, V]) extremeEvolution(t *testing.T) {
	const n = 32
	least, tolerance := p.byPrecision(0x1p-1074, 0x1p-149), p.byPrecision(1e-8, 1e-4)
	try := func(a spargo.Matrix, time float64, x, want []complex128) {
		t.Helper()
		y := p.vector(x...)
		if _, err := solve.ExpMV(ctx, p.Prepare(p.own(a)), y, re(time), y, nil); err != nil {
			t.Error(err)
		}
		needAtMost(t, fmt.Sprint("the error at t = ", time), norm(minus(p.read(y), want)), tolerance*norm(want)+n*least)
	}
	x, waves, cooling := p.noise(n, 13), bands(n, 1, 0, -1), bands(n, 1, -3, 1)
	for _, scale := range []float64{p.byPrecision(1e-200, 1e-36), p.byPrecision(1e200, 1e36)} {
		try(spargo.Scale(scale, waves), 1/scale, x, exponential(waves, 1, x))
	}
	try(cooling, 40, x, exponential(cooling, 40, x))
	for _, time := range []float64{92, 400, 730} {
		try(diagonal(-1), time, filled(1, 1), filled(1, re(math.Exp(-time))))
	}
	try(diagonal(0, -1), 1, []complex128{1, re(1000 * least)}, []complex128{1, 0})
}

func (p Place[T, V]) hardEvolution(t *testing.T) {
	x, waves := p.noise(49, 9), p.own(kron.Sum(bands(7, 2, 0, -2), bands(7, 1, 0, -1)))
	loose, tight := p.needEvolution(t, waves, 10, x, 1e-3), p.needEvolution(t, waves, 10, x, 1e-12)
	if loose.Iterations >= tight.Iterations || tight.Steps < 2 {
		t.Errorf("a loose tolerance gives %+v, and a tight one %+v", loose, tight)
	}
	p.needEvolution(t, waves, 0, x, 1e-12)
	p.needEvolution(t, waves, 1, filled(49, 0), 1e-12)
	p.needEvolution(t, fill.Zero(49, 49), 1, x, 1e-12)
	p.needEvolution(t, fill.Identity(49), 20, x, 1e-12)
	p.needEvolution(t, p.own(grid(7)), 4, x, 1e-9)                              // it grows by 10¹³
	p.needEvolution(t, p.own(bands(49, 0, 0, 3)), 2, x, 1e-9)                   // nilpotent
	p.needEvolution(t, diagonal(0, 50), 1, []complex128{1, 1e-12}, 1e-3)        // faint, but it grows fast
	stiff := p.needEvolution(t, diagonal(-1e6, -1, 0), 1, p.noise(3, 10), 1e-8) // and small
	needAtMost(t, "the products for a small stiff operator", float64(stiff.Iterations), 6)

	// Differences of the pulse cancel, but those of the errors do not.
	pulse := make([]complex128, 49)
	for i := range pulse {
		pulse[i] = re(math.Exp(-math.Pow(float64(i-24)/6, 2)))
	}
	jordan := p.own(bands(49, 0, 0, 1))
	p.needEvolution(t, jordan, -12, pulse, 1e-6)
	y := p.zeros(49)
	lost, err := solve.ExpMV(ctx, p.Prepare(jordan), y, -17, p.vector(pulse...), &solve.ExpSettings{Tolerance: 1e-13})
	if !errors.Is(err, solve.ErrStagnated) || lost.Reached != 1 || !(1e-13 < lost.Error && lost.Error < 1e-6) {
		t.Errorf("magnified rounding gives %+v, %v", lost, err)
	}

	short, err := solve.ExpMV(ctx, p.Prepare(waves), y, 10, p.vector(x...), &solve.ExpSettings{MaxIterations: 45})
	if !errors.Is(err, solve.ErrIterationLimit) || !(0 < short.Reached && short.Reached < 1) {
		t.Fatalf("%+v, %v", short, err)
	}
	needAtMost(t, "the error at the limit", norm(minus(p.read(y), exponential(waves, re(10*short.Reached), x))), 1e-8*norm(x))

	op, calls := p.Prepare(waves), 0
	y = p.vector(x...)
	failed, err := solve.ExpMV(ctx, solve.Func[V](func(y, x V) error {
		if calls++; calls > 45 {
			return errors.ErrUnsupported
		}
		return op.MulVec(y, x)
	}), y, 10, y, nil)
	if !errors.Is(err, errors.ErrUnsupported) || failed.Reached != 0 || !slices.Equal(p.read(y), x) {
		t.Errorf("a failed operator gives %+v, %v", failed, err)
	}
}
