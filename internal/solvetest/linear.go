package solvetest

import (
	"context"
	"math"
	"testing"

	"github.com/spargo-la/spargo"
	"github.com/spargo-la/spargo/diag"
	"github.com/spargo-la/spargo/fill"
	"github.com/spargo-la/spargo/kron"
	"github.com/spargo-la/spargo/solve"
)

type method[V any] = func(ctx context.Context, a solve.Operator[V], x, b V, settings *solve.Settings[V]) (solve.Result, error)

func (Place[T, V]) methods() map[string]method[V] {
	return map[string]method[V]{"CG": solve.CG[V], "MINRES": solve.MINRES[V], "BiCGStab": solve.BiCGStab[V], "GMRES": solve.GMRES[V]}
}

// withLSMR adds LSMR, for Hermitian operators.
func (p Place[T, V]) withLSMR() map[string]method[V] {
	all := p.methods()
	all["LSMR"] = func(ctx context.Context, a solve.Operator[V], x, b V, settings *solve.Settings[V]) (solve.Result, error) {
		return solve.LSMR(ctx, a, a, x, b, settings)
	}
	return all
}

// needHonest checks that a result has the residual of x.
func (p Place[T, V]) needHonest(t *testing.T, result solve.Result, a spargo.Matrix, x V, b []complex128) {
	t.Helper()
	solution := p.read(x)
	residual := norm(minus(b, times(a, solution)))
	rounding := p.byPrecision(1e-15, 5e-7) * (must(spargo.Norm(a, spargo.NormInf))*norm(solution) + norm(b))
	needNear(t, "the reported residual", re(result.Residual), re(residual), rounding)
	needNear(t, "the relative residual", re(result.RelativeResidual*norm(b)), re(residual), rounding)
}

func (p Place[T, V]) systems(t *testing.T) {
	const side, n = 9, 81
	weights := make([]float64, n)
	for i := range weights {
		weights[i] = 1 + float64(i%7)/2
	}
	weighed := func(m spargo.Matrix) spargo.Matrix { return p.own(spargo.Mul(diag.New(weights), m, diag.New(weights))) }
	definite, flow := weighed(grid(side)), weighed(kron.Sum(bands(side, -1.5, 2.2+0.5i, -0.5), bands(side, -1, 2, -1)))
	indefinite := p.own(spargo.Sub(grid(side), spargo.Scale(1.1, fill.Identity(n))))
	b, guess, tolerance := p.noise(n, 1), p.noise(n, 2), p.byPrecision(1e-8, 1e-4)

	try := func(t *testing.T, m method[V], a spargo.Matrix, preconditioner solve.Operator[V]) int {
		x, calls, last := p.vector(guess...), 0, solve.Progress{}
		result, err := m(ctx, p.Prepare(a), x, p.vector(b...), &solve.Settings[V]{Preconditioner: preconditioner, Progress: func(now solve.Progress) {
			if calls++; now.Iteration != calls || now.Fraction < last.Fraction {
				t.Errorf("call %d reports %+v after %+v", calls, now, last)
			}
			last = now
		}})
		if err != nil || result.Stop != solve.Converged || result.Iterations != calls || last.Fraction != 1 {
			t.Fatalf("%+v, %v, after %d calls of which the last was %+v", result, err, calls, last)
		}
		p.needHonest(t, result, a, x, b)
		needAtMost(t, "the residual", result.RelativeResidual, tolerance)
		needNear(t, "the last estimate", re(last.Residual), re(result.Residual), p.byPrecision(0.01, 0.5)*tolerance*norm(b))
		needNear(t, "its part of ‖b‖", re(last.RelativeResidual*norm(b)), re(last.Residual), 1e-6*last.Residual)
		return result.Iterations
	}
	for name, m := range p.methods() {
		t.Run(name, func(t *testing.T) {
			a, like := definite, p.zeros(n)
			if name == "BiCGStab" || name == "GMRES" {
				a = flow
			}
			jacobi := must(solve.Jacobi(a, like))
			defer jacobi.Close()
			plain, scaled := try(t, m, a, nil), try(t, m, a, jacobi)
			needAtMost(t, "Jacobi's count", float64(scaled), 0.8*float64(plain))
			if own := try(t, m, a, solve.Func[V](jacobi.MulVec)); own != scaled {
				t.Errorf("Jacobi takes %d iterations, and %d as a user's function", scaled, own)
			}
			if a == definite {
				chebyshev := must(solve.Chebyshev(p.Prepare(a), jacobi, like, nil))
				defer chebyshev.Close()
				needAtMost(t, "Chebyshev's count", float64(try(t, m, a, chebyshev)), 0.5*float64(scaled))
			}
			if name == "MINRES" {
				try(t, m, indefinite, nil)
			}
		})
	}
}

func (p Place[T, V]) leastSquares(t *testing.T) {
	tall := p.own(spargo.VStack(bands(20, 1, 3+1i, -1), spargo.Slice(bands(20, 2i, 1, 1), 0, 11, 0, 20)))
	tolerance := p.byPrecision(1e-8, 1e-4)
	for name, a := range map[string]spargo.Matrix{"tall": tall, "wide": spargo.Adjoint(tall), "deficient": spargo.HStack(tall, tall)} {
		for _, damp := range []float64{0, 0.7} {
			rows, cols := a.Dims()
			b, x := p.noise(rows, 3), p.zeros(cols)
			if damp != 0 {
				x = p.vector(p.noise(cols, 4)...)
			}
			var estimate float64
			settings := &solve.Settings[V]{Damp: damp, Progress: func(now solve.Progress) { estimate = now.Residual }}
			result, err := solve.LSMR(ctx, p.Prepare(a), p.Prepare(spargo.Adjoint(a)), x, p.vector(b...), settings)
			if err != nil {
				t.Fatalf("%s, damped by %v: %v", name, damp, err)
			}
			p.needHonest(t, result, a, x, b)
			solution := p.read(x)
			normal := norm(minus(times(spargo.Adjoint(a), minus(b, times(a, solution))), scaled(re(damp*damp), solution)))
			needAtMost(t, name+": the normal residual", normal, 20*tolerance*norm(b))
			needNear(t, name+": the reported one", re(result.NormalResidual), re(normal), tolerance*norm(b))
			needNear(t, name+": the last estimate", re(estimate), re(math.Hypot(result.Residual, damp*norm(solution))), tolerance*norm(b))
			if name == "deficient" { // the solution of least norm has equal halves
				needAtMost(t, "the halves' difference", norm(minus(solution[:cols/2], solution[cols/2:])), 1000*tolerance)
			}
		}
	}
}
