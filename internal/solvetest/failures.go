package solvetest

import (
	"context"
	"errors"
	"math"
	"math/cmplx"
	"slices"
	"testing"

	"gonum.org/v1/gonum/cmplxs"

	"github.com/spargo-la/spargo"
	"github.com/spargo-la/spargo/dense"
	"github.com/spargo-la/spargo/diag"
	"github.com/spargo-la/spargo/fill"
	"github.com/spargo-la/spargo/kron"
	"github.com/spargo-la/spargo/solve"
)

func diagonal(values ...float64) spargo.Matrix { return diag.New(values) }

func (p Place[T, V]) exactGuess(t *testing.T) {
	for name, m := range p.withLSMR() {
		for _, c := range []struct {
			a              spargo.Matrix
			guess, b, want []complex128
			iterations     int
		}{
			{diagonal(2, 4), []complex128{1, 1}, []complex128{2, 4}, []complex128{1, 1}, 0},
			{diagonal(2, 4), []complex128{5, 6}, []complex128{0, 0}, []complex128{0, 0}, 0},
			{diagonal(2, 4), []complex128{0, 0}, []complex128{2, 0}, []complex128{1, 0}, 1},
			{diagonal(), nil, nil, nil, 0},
		} {
			x := p.vector(c.guess...)
			result, err := m(ctx, p.Prepare(c.a), x, p.vector(c.b...), nil)
			if err != nil || result != (solve.Result{Stop: solve.Converged, Iterations: c.iterations}) || !slices.Equal(p.read(x), c.want) {
				t.Errorf("%s from %v for %v: %v, %+v, %v", name, c.guess, c.b, p.read(x), result, err)
			}
		}
	}
}

func (p Place[T, V]) failures(t *testing.T) {
	type settings = solve.Settings[V]
	rotation, poisoned := dense.Of([][]float64{{0, 1}, {-1, 0}}), spargo.Add(p.own(grid(2)), diagonal(0, math.NaN(), 0, 0))
	negative := p.Prepare(diagonal(1, -1, 1, -1))
	for _, c := range []struct {
		method   string
		a        spargo.Matrix
		settings settings
		want     error
		residual float64 // at most, for b of ones
	}{
		{"MINRES", diagonal(1, 0), settings{}, solve.ErrBreakdown, 1 + 1e-12},
		{"GMRES", diagonal(1, 0), settings{}, solve.ErrBreakdown, 1 + 1e-12},
		{"CG", diagonal(1, 0), settings{}, solve.ErrBreakdown, math.Sqrt2},
		{"CG", diagonal(1, -1), settings{}, solve.ErrBreakdown, math.Sqrt2},
		{"CG", fill.Zero(2, 2), settings{}, solve.ErrBreakdown, math.Sqrt2},
		{"BiCGStab", rotation, settings{}, solve.ErrBreakdown, math.Sqrt2},
		{"MINRES", p.own(grid(2)), settings{Preconditioner: negative}, solve.ErrBreakdown, 2},
		{"GMRES", rotation, settings{Restart: 1}, solve.ErrStagnated, math.Sqrt2},
		{"GMRES", hilbert(48), settings{Restart: 2, MaxIterations: 3}, solve.ErrIterationLimit, 2},
		{"CG", p.own(grid(5)), settings{Tolerance: 1e-19}, solve.ErrStagnated, 1e-13},
		{"CG", poisoned, settings{}, solve.ErrNotFinite, 0},
		{"GMRES", poisoned, settings{}, solve.ErrNotFinite, 0},
		{"BiCGStab", p.own(grid(2)), settings{Preconditioner: p.Prepare(poisoned)}, solve.ErrNotFinite, 2},
		{"GMRES", p.own(grid(2)), settings{Preconditioner: p.Prepare(poisoned)}, solve.ErrNotFinite, 2},
	} {
		n, _ := c.a.Dims()
		x, b := p.zeros(n), filled(n, 1)
		result, err := p.methods()[c.method](ctx, p.Prepare(c.a), x, p.vector(b...), &c.settings)
		if !errors.Is(err, c.want) || !errors.Is(err, solve.ErrNotConverged) || result.Stop == solve.Converged {
			t.Errorf("%s on %v: %+v, %v; want %v", c.method, c.a, result, err, c.want)
		}
		if limit := c.settings.MaxIterations; limit > 0 && result.Iterations != limit {
			t.Errorf("%s stopped after %d iterations of %d", c.method, result.Iterations, limit)
		}
		if needAtMost(t, "‖x‖", norm(p.read(x)), 1e3); c.residual > 0 {
			p.needHonest(t, result, c.a, x, b)
			needAtMost(t, c.method+"'s residual", result.Residual, c.residual*(1+1e-15))
		}
	}
}

// noSolution has a Laplacian with insulated edges, and a source whose sum is not 0.
func (p Place[T, V]) noSolution(t *testing.T) {
	for _, side := range []int{3, 9, 16} {
		ends := make([]float64, side)
		ends[0], ends[side-1] = 1, 1
		line := spargo.Sub(bands(side, -1, 2, -1), diag.New(ends))
		a, b, x := p.own(kron.Sum(line, line)), p.noise(side*side, 11), p.zeros(side*side)
		result, err := solve.MINRES(ctx, p.Prepare(a), x, p.vector(b...), nil)
		if !errors.Is(err, solve.ErrNotConverged) || result.Iterations > 1000 {
			t.Errorf("%+v, %v", result, err)
		}
		p.needHonest(t, result, a, x, b)
		needNear(t, "the residual", re(result.Residual), re(cmplx.Abs(cmplxs.Sum(b))/float64(side)), 1e-3)
	}
}

// bestIterate stops methods whose residuals go up and down at many points.
func (p Place[T, V]) bestIterate(t *testing.T) {
	a, b := p.own(spargo.Sub(grid(7), spargo.Scale(2.3, fill.Identity(49)))), p.noise(49, 5)
	for _, name := range []string{"CG", "BiCGStab"} {
		rose := false
		for limit := 1; limit < 20; limit += 3 {
			x, lowest, last := p.zeros(49), norm(b), 0.0
			result, err := p.methods()[name](ctx, p.Prepare(a), x, p.vector(b...), &solve.Settings[V]{MaxIterations: limit,
				Progress: func(now solve.Progress) { lowest, last = min(lowest, now.Residual), now.Residual }})
			if !errors.Is(err, solve.ErrIterationLimit) {
				t.Fatal(err)
			}
			p.needHonest(t, result, a, x, b)
			needNear(t, name+"'s residual", re(result.Residual), re(lowest), 1e-9)
			rose = rose || last > lowest && lowest < norm(b)
		}
		if !rose {
			t.Errorf("%s never ended above an earlier iterate, so nothing was tested", name)
		}
	}
}

// extremeScales takes the norms of A and b to the ends of their ranges.
func (p Place[T, V]) extremeScales(t *testing.T) {
	ofA, ofB := p.byPrecision(1e145, 1e30), p.byPrecision(1e305, 1e37)
	for _, scale := range [][2]float64{{1, 1 / ofB}, {1, ofB}, {1 / ofA, 1 / ofB}, {ofA, ofB}} {
		a, b := p.own(spargo.Scale(scale[0], bands(5, -1, 4, -1))), p.read(p.vector(scaled(re(scale[1]), p.noise(5, 6))...))
		op := p.Prepare(a)
		chebyshev := must(solve.Chebyshev(op, nil, p.zeros(5), &solve.ChebyshevSettings{Degree: 1}))
		for name, m := range p.withLSMR() {
			x, settings := p.zeros(5), solve.Settings[V]{Restart: 3}
			if name == "CG" {
				settings.Preconditioner = chebyshev
			}
			if _, err := m(ctx, op, x, p.vector(b...), &settings); err != nil {
				t.Errorf("%s at scales %v: %v", name, scale, err)
			}
			needAtMost(t, name+"'s residual", norm(minus(b, times(a, p.read(x))))/norm(b), 1.01*p.byPrecision(1e-8, 1e-4))
		}
		must(0, chebyshev.Close())
	}
}

// nesting has a solve for a preconditioner, after another that a panic has left.
func (p Place[T, V]) nesting(t *testing.T) {
	a, b, x := p.own(grid(4)), p.noise(16, 12), p.zeros(16)
	op := p.Prepare(a)
	chebyshev := must(solve.Chebyshev(op, nil, x, &solve.ChebyshevSettings{Degree: 1}))
	defer chebyshev.Close()
	func() {
		defer func() {
			if r := recover(); r != t {
				t.Errorf("a callback's panic arrived as %v", r)
			}
		}()
		must(solve.CG(ctx, op, x, p.vector(b...), &solve.Settings[V]{Preconditioner: chebyshev, Progress: func(solve.Progress) { panic(t) }}))
	}()
	inner := solve.Func[V](func(y, x V) error {
		if err := chebyshev.MulVec(y, x); err != nil { // y holds nothing yet, and is the first guess
			return err
		}
		return second(solve.CG(ctx, op, y, x, &solve.Settings[V]{Tolerance: 1e-3, Preconditioner: chebyshev}))
	})
	result := must(solve.CG(ctx, op, x, p.vector(b...), &solve.Settings[V]{Preconditioner: inner}))
	p.needHonest(t, result, a, x, b)
	needAtMost(t, "the outer iterations", float64(result.Iterations), 3)
}

func (p Place[T, V]) cancellation(t *testing.T) {
	a, b := p.own(grid(12)), p.noise(144, 7)
	broken := errors.New("the user's operator failed")
	for name, m := range p.withLSMR() {
		ctx, cancel := context.WithCancel(ctx)
		x := p.zeros(144)
		result, err := m(ctx, p.Prepare(a), x, p.vector(b...), &solve.Settings[V]{Progress: func(now solve.Progress) {
			if now.Iteration == 5 {
				cancel()
			}
		}})
		cancel()
		if !errors.Is(err, context.Canceled) || result.Stop != solve.Canceled || result.Iterations > 7 || !(result.RelativeResidual < 1) {
			t.Errorf("%s: %+v, %v", name, result, err)
		}
		p.needHonest(t, result, a, x, b)

		op, calls := p.Prepare(a), 0
		result, err = m(context.Background(), solve.Func[V](func(y, x V) error {
			if calls++; calls == 6 {
				return broken
			}
			return op.MulVec(y, x)
		}), x, p.vector(b...), nil)
		if !errors.Is(err, broken) || result.Stop != solve.Failed {
			t.Errorf("%s: %+v, %v", name, result, err)
		}
		p.needHonest(t, result, a, x, b)
	}
}

func second[T any](_ T, err error) error { return err }

func (p Place[T, V]) badArguments(t *testing.T) {
	type settings = solve.Settings[V]
	m := p.own(grid(2))
	a, x, b, long := p.Prepare(m), p.zeros(4), p.vector(1, 2, 3, 4), p.zeros(5)
	jacobi, closed := must(solve.Jacobi(m, x)), must(solve.Jacobi(m, x))
	defer jacobi.Close()
	must(0, closed.Close())
	for i, c := range [][2]error{
		{second(solve.CG(ctx, a, long, b, nil)), spargo.ErrShape},
		{second(solve.CG(ctx, a, long, p.zeros(5), nil)), spargo.ErrShape},
		{second(solve.CG(ctx, a, b, b, nil)), spargo.ErrAlias},
		{second(solve.CG(ctx, nil, x, b, nil)), spargo.ErrData},
		{second(solve.CG(ctx, a, x, b, &settings{Tolerance: -1})), spargo.ErrData},
		{second(solve.CG(ctx, a, x, b, &settings{AbsTolerance: math.NaN()})), spargo.ErrData},
		{second(solve.GMRES(ctx, a, x, b, &settings{Restart: -1})), spargo.ErrData},
		{second(solve.CG(ctx, a, x, b, &settings{Preconditioner: closed})), spargo.ErrClosed},
		{second(solve.CG(ctx, a, x, b, &settings{Preconditioner: new(solve.Preconditioner[V])})), spargo.ErrData},
		{second(solve.CG(ctx, a, x, p.vector(1, re(math.Inf(1)), 0, 0), nil)), solve.ErrNotFinite},
		{second(solve.LSMR(ctx, a, nil, x, b, nil)), spargo.ErrData},
		{second(solve.LSMR(ctx, a, a, x, b, &settings{Preconditioner: jacobi})), spargo.ErrData},
		{jacobi.MulVec(long, b), spargo.ErrShape},
		{jacobi.MulVec(b, b), spargo.ErrAlias},
		{second(solve.Jacobi(m, long)), spargo.ErrShape},
		{second(solve.Jacobi(nil, x)), spargo.ErrData},
		{second(solve.Jacobi(diagonal(1, 1, 0, 1), x)), spargo.ErrSingular},
		{second(solve.Jacobi(diagonal(1, 1, math.NaN(), 1), x)), spargo.ErrData},
		{second(solve.Jacobi(diagonal(1, 1, math.Inf(1), 1), x)), spargo.ErrData},
		{second(solve.Chebyshev(a, nil, x, &solve.ChebyshevSettings{Degree: -1})), spargo.ErrData},
		{second(solve.Chebyshev(p.Prepare(spargo.Scale(-1, m)), nil, x, nil)), spargo.ErrData},
		{second(solve.Lanczos(ctx, a, nil, nil)), spargo.ErrShape},
		{second(solve.Lanczos(ctx, a, []V{x, x}, nil)), spargo.ErrAlias},
		{second(solve.Lanczos(ctx, a, []V{x, long}, nil)), spargo.ErrShape},
		{second(solve.Lanczos(ctx, p.Prepare(diagonal(1)), []V{p.zeros(1), p.zeros(1)}, nil)), spargo.ErrShape},
		{second(solve.Lanczos(ctx, p.Prepare(p.own(bands(4, 1, 2, 3))), []V{x}, nil)), spargo.ErrData},
		{second(solve.Lanczos(ctx, p.Prepare(diagonal(1, 1, math.NaN(), 1)), []V{x}, nil)), solve.ErrNotFinite},
		{second(solve.ExpMV(ctx, a, long, 1, b, nil)), spargo.ErrShape},
		{second(solve.ExpMV(ctx, a, x, re(math.NaN()), b, nil)), spargo.ErrData},
		{second(solve.ExpMV(ctx, p.Prepare(p.own(bands(4, 1, 0, -1))), x, 1e18, b, nil)), solve.ErrStagnated},
		{second(solve.ExpMV(ctx, a, x, 1e4, b, nil)), solve.ErrNotFinite},
		{second(solve.ExpMV(ctx, p.Prepare(diagonal(1, 1, math.NaN(), 1)), x, 1, b, nil)), solve.ErrNotFinite},
	} {
		if !errors.Is(c[0], c[1]) {
			t.Errorf("case %d: %v, want %v", i, c[0], c[1])
		}
	}
}
