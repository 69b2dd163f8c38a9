package main

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/cmplx"
	"os"
	"path/filepath"
	"slices"

	"github.com/spargo-la/spargo"
	"github.com/spargo-la/spargo/gpu"
	"github.com/spargo-la/spargo/internal/elem"
	"github.com/spargo-la/spargo/internal/store"
	"github.com/spargo-la/spargo/promote"
	"github.com/spargo-la/spargo/solve"
)

// problem is the part of a job that an iterative method needs.
type problem struct {
	Method string `json:"method"`
	// Iterations is how many to take. Zero means until the tolerance is met.
	Iterations     int    `json:"iterations"`
	Preconditioner string `json:"preconditioner"`
	Pairs          int    `json:"pairs"`
}

func linear(method string, iterations int) job {
	return job{Op: "linear", Operands: []string{"a"}, problem: problem{Method: method, Iterations: iterations}}
}

func lowest(pairs int) job {
	return job{Op: "lowest", Operands: []string{"model"}, problem: problem{Pairs: pairs}}
}

func (j job) preconditioned(name string) job { j.Preconditioner = name; return j }

// convergence is how far an iterative method came.
type convergence struct {
	Iterations int `json:"iterations,omitempty"`
	// Residual is the true one, relative to ‖b‖ or to the largest |λ| found.
	Residual float64 `json:"residual,omitempty"`
	// Distance is that of an evolved unit vector from the reference.
	Distance float64 `json:"distance,omitempty"`
}

func (c convergence) String() string {
	text := fmt.Sprintf("residual %.2g", c.Residual)
	if c.Distance > 0 {
		text = fmt.Sprintf("error %.2g", c.Distance)
	}
	if c.Iterations > 0 {
		text = fmt.Sprintf("%d iterations, %s", c.Iterations, text)
	}
	return text
}

// methods makes the trials of package solve, for one device's vectors V.
type methods[T elem.Number, V any] struct {
	*operands[T]
	problem
	matrix spargo.Matrix
	op     solve.Operator[V]
	order  int
	// tolerance is as in peers/solvers.py.
	tolerance float64
}

func (o *operands[T]) iterative(j job, a spargo.Matrix) trial {
	if _, onCPU := o.dev.(cpuDevice[T]); onCPU {
		return iterativeOn[T, []T](o, j, a)
	}
	return iterativeOn[T, *gpu.Vector[T]](o, j, a)
}

func iterativeOn[T elem.Number, V any](o *operands[T], j job, a spargo.Matrix) trial {
	m := &methods[T, V]{operands: o, problem: j.problem, matrix: a, tolerance: 1e-8}
	if promote.Of[T]().Real() == promote.Float32 {
		m.tolerance = 1e-4
	}
	m.op = m.prepare(a)
	m.order, _ = a.Dims()
	t := map[string]func() trial{"linear": m.linear, "lowest": m.lowest, "evolve": m.evolve}[j.Op]()
	t.slack = 100 * m.tolerance // an error may be larger than its residual
	return t
}

func (m *methods[T, V]) prepare(a spargo.Matrix) solve.Operator[V] {
	return forRow(m.operands, m.dev.Prepare(a)).object.(solve.Operator[V])
}

func (m *methods[T, V]) zeros() V { return m.dev.Zeros(m.order).(V) }

// linear solves from zero for a random b.
func (m *methods[T, V]) linear() trial {
	b := m.noise(inputStream, m.order).(V)
	method := map[string]func(context.Context, solve.Operator[V], V, V, *solve.Settings[V]) (solve.Result, error){
		"cg": solve.CG[V], "minres": solve.MINRES[V], "bicgstab": solve.BiCGStab[V], "gmres": solve.GMRES[V],
	}[m.Method]
	if m.Method == "lsmr" {
		adjoint := m.prepare(spargo.Adjoint(m.matrix))
		method = func(ctx context.Context, a solve.Operator[V], x, b V, s *solve.Settings[V]) (solve.Result, error) {
			return solve.LSMR(ctx, a, adjoint, x, b, s)
		}
	}
	settings := solve.Settings[V]{Tolerance: m.tolerance}
	var expected error
	if m.Iterations > 0 {
		settings, expected = solve.Settings[V]{Tolerance: 1e-300, MaxIterations: m.Iterations}, solve.ErrIterationLimit
	}
	if m.Preconditioner == "jacobi" {
		settings.Preconditioner = forRow(m.operands, must(solve.Jacobi(m.matrix, b)))
	}
	var last solve.Result
	return trial{
		run: func() any {
			if m.Preconditioner == "multigrid" { // whose set-up is timed
				cycle := must(solve.Multigrid(m.matrix, b, nil))
				defer release(cycle)
				settings.Preconditioner = cycle
			}
			x := m.zeros()
			var err error
			if last, err = method(context.Background(), m.op, x, b, &settings); !errors.Is(err, expected) {
				release(x)
				panic(fmt.Sprintf("stopped after %d iterations: %v", last.Iterations, err))
			}
			return x
		},
		output: func(x any) (vector, int) { return x, m.order },
		reached: func(any) convergence {
			return convergence{Iterations: last.Iterations, Residual: last.RelativeResidual}
		},
	}
}

// eigenvectors are released together.
type eigenvectors[V any] []V

func (e eigenvectors[V]) Close() error {
	for _, v := range e {
		release(v)
	}
	return nil
}

// lowest finds eigenpairs, of which the values are compared with the peers'.
func (m *methods[T, V]) lowest() trial {
	var last solve.EigenResult
	return trial{
		run: func() any {
			vectors := make(eigenvectors[V], m.Pairs)
			for i := range vectors {
				vectors[i] = m.zeros()
			}
			last = must(solve.Lanczos(context.Background(), m.op, vectors, &solve.EigenSettings{Tolerance: m.tolerance}))
			return vectors
		},
		output: func(any) (vector, int) {
			var values []T
			for _, v := range last.Values {
				values = append(values, elem.Narrow[T](complex(v, 0)))
			}
			return forRow(m.operands, m.dev.Vector(values)), m.Pairs
		},
		reached: func(any) convergence {
			largest := max(-slices.Min(last.Values), slices.Max(last.Values))
			return convergence{Iterations: last.Iterations, Residual: slices.Max(last.Residuals) / largest}
		},
	}
}

// evolve takes a random pure state through time. Its error is measured against a
// far tighter run, which is left in a file for the peers to be measured against.
func (m *methods[T, V]) evolve() trial {
	t, start := -1i, pureState[T](m.order)
	if m.kind == "lindblad" {
		t, start = 2, densityMatrix(pureState[T](int(math.Sqrt(float64(m.order)))))
	}
	x := forRow(m.operands, m.dev.Vector(start)).(V)
	evolved := func(tolerance float64) (V, solve.ExpResult) {
		y := m.zeros()
		return y, must(solve.ExpMV(context.Background(), m.op, y, t, x, &solve.ExpSettings{Tolerance: tolerance}))
	}
	var last solve.ExpResult
	return trial{
		run: func() (y any) {
			y, last = evolved(m.tolerance)
			return y
		},
		output: func(y any) (vector, int) { return y, m.order },
		reached: func(y any) convergence {
			tight, _ := evolved(math.Pow(m.tolerance, 1.5))
			reference, square := m.dev.Host(forRow(m.operands, tight)), 0.0
			for i, v := range m.dev.Host(y) {
				square += squared(v - reference[i])
			}
			if !(math.Sqrt(square) <= m.tolerance) {
				panic(fmt.Sprintf("the error is %.2g", math.Sqrt(square)))
			}
			if _, onCPU := m.dev.(cpuDevice[T]); onCPU { // a GPU has no peer
				check(os.WriteFile(filepath.Join(m.folder, "evolved"), store.View[byte](store.Host(reference)), 0o600))
			}
			return convergence{Iterations: last.Iterations, Distance: math.Sqrt(square)}
		},
	}
}

func squared[T elem.Number](v T) float64 {
	z := elem.Widen(v)
	return real(z)*real(z) + imag(z)*imag(z)
}

func pureState[T elem.Number](n int) []T {
	state, square := noise[T](inputStream, n), 0.0
	for _, v := range state {
		square += squared(v)
	}
	scale := elem.Narrow[T](complex(1/math.Sqrt(square), 0))
	for i := range state {
		state[i] *= scale
	}
	return state
}

// densityMatrix returns ψ·ψᴴ with its columns stacked.
func densityMatrix[T elem.Number](state []T) []T {
	rho := make([]T, 0, len(state)*len(state))
	for _, right := range state {
		conjugate := elem.Narrow[T](cmplx.Conj(elem.Widen(right)))
		for _, left := range state {
			rho = append(rho, left*conjugate)
		}
	}
	return rho
}
