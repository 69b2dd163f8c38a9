package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"sync"
	"time"

	"github.com/spargo-la/spargo"
	"github.com/spargo-la/spargo/dense"
	"github.com/spargo-la/spargo/device"
	"github.com/spargo-la/spargo/gpu"
	"github.com/spargo-la/spargo/internal/fault"
	"github.com/spargo-la/spargo/internal/progress"
	"github.com/spargo-la/spargo/solve"
)

// barSteps is the resolution of a solve's progress bar.
const barSteps = 1000

func solveIn[T float64 | complex128](ctx context.Context, bar *progress.Bar, r request, a, b, guess spargo.Matrix) (_ *solution, err error) {
	defer fault.Catch(&err)
	bar.Note("preparing")
	p := newProblem[T](a, b, guess)
	if r.gpu == onCPU {
		return solveAt(ctx, bar, r, p, "CPU", device.CPU[T]()), nil
	}
	dev := fault.Must(gpu.Open(gpu.WithIndex(r.gpu)))
	defer dev.Close() // frees all that is on it
	return solveAt(ctx, bar, r, p, dev.Info().Name, device.GPU[T](dev)), nil
}

// solver tries recipes on one column after another.
type solver[V any] struct {
	request
	traits
	ctx           context.Context
	matrix        spargo.Matrix
	a             solve.Operator[V]
	adjoint       func() solve.Operator[V]
	x, b          V
	recipes       []recipe // that have not failed yet
	inverse       *solve.Preconditioner[V]
	defaultBudget int
	show          func(recipe, solve.Progress)
}

func solveAt[T float64 | complex128, V any](ctx context.Context, bar *progress.Bar, r request, p problem[T], name string, dev device.Device[T, V]) *solution {
	start := time.Now()
	rows, cols := p.a.Dims()
	t := traitsOf(p.a)
	if !t.square && (cmp.Or(r.method, lsmr) != lsmr || cmp.Or(r.preconditioner, none) != none) {
		fault.Raise(fault.ErrShape, "the matrix is %d×%d, and only lsmr with no preconditioner takes one that is not square", rows, cols)
	}
	// A long cycle converges better, and costs little where vectors are short.
	r.restart = cmp.Or(r.restart, max(30, min(rows, 1_000_000/(rows+1))))
	s := solver[V]{request: r, traits: t, ctx: ctx, matrix: p.a, recipes: t.recipes(r), defaultBudget: max(10*cols, 1000),
		a: fault.Must(dev.Prepare(p.a)), x: fault.Must(dev.MakeVector(cols)), b: fault.Must(dev.MakeVector(rows))}
	s.adjoint = sync.OnceValue(func() solve.Operator[V] { return fault.Must(dev.Prepare(spargo.Adjoint(p.a))) })

	result := &solution{Converged: true, Device: name, Attempts: []attempt{}}
	for k := 0; k < p.columns && result.Converged; k++ {
		s.show = func(c recipe, now solve.Progress) {
			bar.Set(int(barSteps * (float64(k) + now.Fraction) / float64(p.columns)))
			bar.Note(fmt.Sprintf("%v, iteration %d", c, now.Iteration))
		}
		x := p.x[k*cols:][:cols]
		fault.Check(errors.Join(dev.Write(s.x, x), dev.Write(s.b, p.b[k*rows:][:rows])))
		s.column(k, result)
		fault.Check(dev.Read(x, s.x))
	}
	result.x = spargo.Transpose(fault.Must(dense.New(p.columns, cols, p.x)))
	result.Seconds = time.Since(start).Seconds()
	return result
}

// column tries the recipes in turn, each from the best x so far.
func (s *solver[V]) column(k int, result *solution) {
	spent, residual := 0, math.NaN()
	for {
		c, budget := s.recipes[0], s.defaultBudget
		if s.maxIterations > 0 {
			budget = s.maxIterations - spent
		}
		res, stop := s.try(c, budget)
		result.Attempts = append(result.Attempts, attempt{k, c.method, c.preconditioner, stop, res.Iterations, number(res.RelativeResidual)})
		if spent += res.Iterations; !math.IsNaN(res.RelativeResidual) {
			residual = res.RelativeResidual
		}
		if res.Stop == solve.Converged {
			break
		}
		if len(s.recipes) == 1 || s.maxIterations > 0 && spent >= s.maxIterations {
			result.Converged = false
			result.Error = fmt.Sprintf("not converged: %v: %s; the residual is %.3g, and the tolerance %v%s", c, stop, residual, s.tolerance, s.advice(c, stop))
			break
		}
		fault.Check(s.inverse.Close())
		s.recipes, s.inverse = s.recipes[1:], nil
	}
	result.Iterations += spent
	result.Residual = max(result.Residual, number(residual))
}

const (
	stalled      = "stalled"
	leastSquares = "least-squares minimum"
)

// try runs one recipe. It returns why that stopped, and raises any error that
// the next recipe would meet too.
func (s *solver[V]) try(c recipe, budget int) (solve.Result, string) {
	if err := s.precondition(c); err != nil {
		if s.preconditioner != "" || len(s.recipes) == 1 {
			fault.Check(err)
		}
		return solve.Result{RelativeResidual: math.NaN()}, message(err)
	}
	// These two lose little by starting afresh, and may run on for long without gain.
	const trialIterations = 1000
	round := budget
	if len(s.recipes) > 1 && (c.method == gmres || c.method == bicgstab) {
		round = max(trialIterations, s.restart)
	}
	for done, before := 0, 1.0; ; {
		res, err := s.iterate(c, done, min(round, budget-done))
		if !errors.Is(err, solve.ErrNotConverged) {
			fault.Check(err)
		}
		res.Iterations += done
		switch {
		case err == nil && res.RelativeResidual > s.tolerance && c.method == lsmr:
			if s.square && s.method != lsmr {
				res.Stop = solve.Stagnated // the user asked for a solution
			}
			return res, leastSquares
		case res.Stop != solve.IterationLimit || res.Iterations >= budget:
			return res, res.Stop.String()
		case res.RelativeResidual > before/2:
			return res, stalled
		}
		done, before = res.Iterations, res.RelativeResidual
	}
}

func (s *solver[V]) precondition(c recipe) (err error) {
	build := map[string]func(spargo.Matrix, V) (*solve.Preconditioner[V], error){
		jacobi: solve.Jacobi[V], ic0: solve.IC0[V], ilu0: solve.ILU0[V],
		multigrid: func(a spargo.Matrix, like V) (*solve.Preconditioner[V], error) { return solve.Multigrid(a, like, nil) },
	}[c.preconditioner]
	if s.inverse == nil && build != nil {
		s.show(c, solve.Progress{})
		m := s.matrix
		if s.hermitian && s.sign < 0 { // CG and MINRES need a positive one, and the others do not mind
			m = spargo.Scale(-1, m)
		}
		s.inverse, err = build(m, s.x)
	}
	return err
}

func (s *solver[V]) iterate(c recipe, done, limit int) (solve.Result, error) {
	settings := &solve.Settings[V]{Tolerance: s.tolerance, MaxIterations: limit, Restart: s.restart, Preconditioner: s.inverse,
		Progress: func(now solve.Progress) {
			now.Iteration += done
			s.show(c, now)
		}}
	if c.method == lsmr {
		return solve.LSMR(s.ctx, s.a, s.adjoint(), s.x, s.b, settings)
	}
	return map[string]func(context.Context, solve.Operator[V], V, V, *solve.Settings[V]) (solve.Result, error){
		cg: solve.CG[V], minres: solve.MINRES[V], bicgstab: solve.BiCGStab[V], gmres: solve.GMRES[V],
	}[c.method](s.ctx, s.a, s.x, s.b, settings)
}

// advice returns what may lie behind a failure.
func (s *solver[V]) advice(c recipe, stop string) string {
	switch {
	case s.square && s.emptyRow >= 0:
		return fmt.Sprintf(". The matrix is singular: row %d, counting from 0, has no entries", s.emptyRow)
	case stop == leastSquares:
		return ". The matrix is singular, or nearly so; --method lsmr accepts the least-squares solution"
	case (c.method == cg || c.method == minres) && !s.hermitian:
		return ". The matrix is not symmetric or Hermitian, which " + c.method + " needs"
	case s.maxIterations > 0 && stop == solve.IterationLimit.String():
		return ". A larger --max-iterations may reach it"
	case s.method != "" || s.preconditioner != "":
		return ". Another method or preconditioner may reach it"
	}
	return ". The matrix may be too ill-conditioned for that"
}
