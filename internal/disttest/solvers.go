package disttest

import (
	"context"
	"errors"
	"io"
	"math"

	"github.com/spargo-la/spargo"
	"github.com/spargo-la/spargo/diag"
	"github.com/spargo-la/spargo/dist"
	constant "github.com/spargo-la/spargo/fill"
	"github.com/spargo-la/spargo/internal/elem"
	"github.com/spargo-la/spargo/internal/fault"
	"github.com/spargo-la/spargo/kron"
	"github.com/spargo-la/spargo/promote"
	"github.com/spargo-la/spargo/solve"
)

const side, order = 8, 64

// problem is m·x = b for a known x.
type problem[T promote.Number] struct {
	job
	op       *dist.Operator[T]
	x, b     *dist.Vector[T]
	solution []T
	layout   []dist.Option
	// accuracy is what the default tolerance leaves of an error, with room for the condition number.
	accuracy float64
}

func newProblem[T promote.Number](j job, m spargo.Matrix) *problem[T] {
	rows, cols := m.Dims()
	p := &problem[T]{job: j, solution: whole[T](j, cols), accuracy: 1e-5}
	if promote.Of[T]().Real() == promote.Float32 {
		p.accuracy = 0.05
	}
	p.layout = []dist.Option{j.on, dist.WithRows(j.uneven(rows))}
	p.op = fault.Must(dist.Prepare[T](j.comm, m, p.layout...))
	var err error
	p.b, p.x, err = p.op.MakeVectors()
	j.check(err)
	fill(j, p.x, p.solution)
	j.check(p.op.MulVec(p.b, p.x))
	p.closeLater(p.op, p.x, p.b)
	return p
}

func (j job) closeLater(objects ...io.Closer) {
	for _, object := range objects {
		j.Cleanup(func() { j.check(object.Close()) })
	}
}

type method[T promote.Number] func(context.Context, solve.Operator[*dist.Vector[T]], *dist.Vector[T], *dist.Vector[T], *solve.Settings[*dist.Vector[T]]) (solve.Result, error)

// solve runs a method from zero, checks its x, and returns its iterations.
func (p *problem[T]) solve(name string, run method[T], m solve.Operator[*dist.Vector[T]]) int {
	p.Helper()
	fill(p.job, p.x, make([]T, p.x.Len()))
	result, err := run(p.Context(), p.op, p.x, p.b, &solve.Settings[*dist.Vector[T]]{Preconditioner: m})
	if err != nil {
		p.Fatalf("%s: %v", name, err)
	}
	expect(p.job, name, p.x, p.solution, p.accuracy)
	return result.Iterations
}

func (p *problem[T]) keep(m *solve.Preconditioner[*dist.Vector[T]], err error) solve.Operator[*dist.Vector[T]] {
	p.Helper()
	p.check(err)
	p.closeLater(m)
	return m
}

// definite is badly scaled enough for Jacobi to help.
func definite() spargo.Matrix {
	shifts := make([]float32, order)
	for i := range shifts {
		shifts[i] = float32(i % 7 * i % 23)
	}
	return spargo.Add(laplacian(side), diag.New(shifts))
}

func testLinear[T promote.Number](j job) {
	p := newProblem[T](j, definite())
	jacobi := p.keep(solve.Jacobi(p.op.DiagonalBlock(), p.x))
	chebyshev := p.keep(solve.Chebyshev(p.op, jacobi, p.x, nil))
	plain, scaled, smoothed := p.solve("CG", solve.CG, nil), p.solve("Jacobi CG", solve.CG, jacobi), p.solve("Chebyshev CG", solve.CG, chebyshev)
	if smoothed >= scaled || scaled >= plain {
		j.Fatalf("CG takes %d iterations, %d with Jacobi and %d with Chebyshev", plain, scaled, smoothed)
	}
	p.solve("MINRES", solve.MINRES, jacobi)
	p.solve("block IC(0) CG", solve.CG, p.keep(solve.IC0(p.op.DiagonalBlock(), p.x)))
	p.solve("block multigrid CG", solve.CG, p.keep(solve.Multigrid(p.op.DiagonalBlock(), p.x, nil)))

	drift := kron.Product(constant.Identity(side), bands(side, []int{-1, 1}, -0.5, 0.5))
	p = newProblem[T](j, spargo.Add(definite(), drift))
	ilu := p.keep(solve.ILU0(p.op.DiagonalBlock(), p.x))
	for _, m := range []struct {
		name string
		run  method[T]
	}{{"BiCGStab", solve.BiCGStab[*dist.Vector[T]]}, {"GMRES", solve.GMRES[*dist.Vector[T]]}} {
		if plain, factored := p.solve(m.name, m.run, nil), p.solve("block ILU(0) "+m.name, m.run, ilu); factored >= plain {
			j.Fatalf("%s takes %d iterations, and %d with block ILU(0)", m.name, plain, factored)
		}
	}

	tall := spargo.VStack(laplacian(side), spargo.Scale(3, constant.Identity(order)), drift)
	p = newProblem[T](j, tall)
	lo, hi := p.b.Range()
	adjoint := fault.Must(dist.Prepare[T](j.comm, spargo.Adjoint(tall), j.on, dist.WithCols(hi-lo)))
	j.closeLater(adjoint)
	p.solve("LSMR", func(ctx context.Context, a solve.Operator[*dist.Vector[T]], x, b *dist.Vector[T], s *solve.Settings[*dist.Vector[T]]) (solve.Result, error) {
		return solve.LSMR(ctx, a, adjoint, x, b, s)
	}, nil)
}

// testSpectral uses the grid's eigenvectors, which are products of sines.
func testSpectral[T promote.Number](j job) {
	mode := func(a, b int) (value float64, vector []float64) {
		angle := math.Pi / (side + 1)
		for i := range order {
			vector = append(vector, math.Sin(angle*float64(a*(i/side+1)))*math.Sin(angle*float64(b*(i%side+1))))
		}
		return 4 - 2*math.Cos(angle*float64(a)) - 2*math.Cos(angle*float64(b)), vector
	}
	p := newProblem[T](j, laplacian(side))
	lowest, slow := mode(1, 1)
	second, _ := mode(1, 2)
	result, err := solve.Lanczos(j.Context(), p.op, []*dist.Vector[T]{p.x, p.b}, nil)
	if j.check(err); math.Abs(result.Values[0]-lowest)+math.Abs(result.Values[1]-second) > p.accuracy/100 {
		j.Fatalf("Lanczos found %v, want %v and %v", result.Values, lowest, second)
	}

	high, fast := mode(3, 6)
	at := func(time float64) (values []T) {
		for i := range order {
			values = append(values, elem.Narrow[T](complex(math.Exp(-time*lowest)*slow[i]+math.Exp(-time*high)*fast[i], 0)))
		}
		return values
	}
	fill(j, p.b, at(0))
	j.check(errorOf(solve.ExpMV(j.Context(), p.op, p.x, -0.5, p.b, nil)))
	expect(j, "ExpMV", p.x, at(0.5), p.accuracy/50)
}

type vector = *dist.Vector[float64]

// testInterruptions has the last rank alone cancel or fail, at every point of a few iterations.
func testInterruptions(j job) {
	p := newProblem[float64](j, definite())
	zero := func() { fill(j, p.x, make([]float64, order)) }

	ctx, cancel := context.WithCancel(j.Context())
	defer cancel()
	zero()
	result, err := solve.CG(ctx, p.op, p.x, p.b, &solve.Settings[vector]{Progress: func(solve.Progress) { lastHas(j, cancel, func() {})() }})
	if j.fails(err, context.Canceled, "CG stopped"); result.Stop != solve.Canceled {
		j.Fatalf("the stop is %v", result.Stop)
	}

	var calls, failAt int
	var late bool // the operator fails after it has done its part
	u, w, err := p.op.MakeVectors()
	j.check(err)
	j.closeLater(u, w)
	failing := func(multiply solve.Func[vector]) solve.Func[vector] {
		return func(y, x vector) error {
			if calls++; calls != failAt || !j.isLast() {
				return multiply(y, x)
			}
			if late {
				return errors.Join(multiply(y, x), errMesh)
			}
			return errMesh
		}
	}
	plain := failing(p.op.MulVec)
	summing := failing(func(y, x vector) error { // it has collective calls of its own
		if err := p.op.MulVec(u, w); err != nil {
			return err
		}
		if _, err := dist.Dot(x, x); err != nil {
			return err
		}
		return p.op.MulVec(y, x)
	})
	for _, op := range []solve.Operator[vector]{plain, summing} {
		failAt = 0
		settings := &solve.Settings[vector]{Preconditioner: p.keep(solve.Chebyshev(op, nil, p.x, &solve.ChebyshevSettings{Degree: 2, Highest: 31}))}
		for turn, run := range []func() error{
			func() error { return errorOf(solve.CG(j.Context(), op, p.x, p.b, settings)) },
			func() error { return errorOf(solve.GMRES(j.Context(), op, p.x, p.b, nil)) },
			func() error { return errorOf(solve.ExpMV(j.Context(), op, p.x, -1, p.b, nil)) },
		} {
			for failAt = 1; failAt <= 4; failAt++ {
				zero()
				calls, late = 0, (turn+failAt)%3 == 0
				j.fails(run(), lastHas(j, errMesh, dist.ErrOtherRank), errMesh.Error())
			}
		}
	}

	zero()
	j.fails(errorOf(solve.CG(j.Context(), p.op, p.x, lastHas(j, nil, p.b), nil)), spargo.ErrData, "nil")
	j.fails(errorOf(solve.Jacobi(spargo.Scale(lastHas(j, 0, 1), p.op.DiagonalBlock()), p.x)), spargo.ErrSingular, "Jacobi")
	if j.comm.Size() > 1 { // each of these would take its sums out of step
		jacobi, ilu := p.keep(solve.Jacobi(p.op.DiagonalBlock(), p.x)), p.keep(solve.ILU0(p.op.DiagonalBlock(), p.x))
		for _, err := range []error{
			errorOf(lastHas(j, solve.MINRES[vector], solve.CG[vector])(j.Context(), p.op, p.x, p.b, nil)),
			errorOf(solve.CG(j.Context(), p.op, p.x, p.b, &solve.Settings[vector]{Preconditioner: lastHas(j, ilu, jacobi)})),
			errorOf(solve.GMRES(j.Context(), p.op, p.x, p.b, &solve.Settings[vector]{Restart: lastHas(j, 5, 6)})),
			errorOf(solve.Chebyshev(p.op, lastHas(j, nil, ilu), p.x, nil)),
		} {
			j.fails(err, spargo.ErrData, "the ranks have different")
		}
	}
	p.solve("CG after the failures", solve.CG, nil)
}

var errMesh = errors.New("the mesh is tangled")

// testTraffic counts what a solver's products send: a line of the grid to each neighbour, and no sum.
func testTraffic(j job) {
	n := 3 * j.comm.Size()
	op := fault.Must(dist.Prepare[float64](j.comm, laplacian(n), j.on))
	b, x, err := op.MakeVectors()
	j.check(err)
	j.closeLater(op, b, x)
	fill(j, b, whole[float64](j, n*n))
	neighbours := min(j.comm.Rank(), 1) + lastHas(j, 0, 1)
	j.check(errorOf(solve.CG(j.Context(), solve.Func[vector](func(y, x vector) error {
		want, err := j.comm.Traffic(), op.MulVec(y, x)
		if want.Messages, want.Bytes = want.Messages+neighbours, want.Bytes+neighbours*n*8; j.comm.Traffic() != want {
			j.Errorf("the traffic is %+v, want %+v", j.comm.Traffic(), want)
		}
		return err
	}), x, b, nil)))
}
