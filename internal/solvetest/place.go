// Package solvetest holds the tests that package solve must pass on every device.
package solvetest

import (
	"context"
	"math"
	"math/cmplx"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/cmplxs"

	"github.com/spargo-la/spargo"
	"github.com/spargo-la/spargo/csr"
	"github.com/spargo-la/spargo/dense"
	"github.com/spargo-la/spargo/device"
	"github.com/spargo-la/spargo/internal/elem"
	"github.com/spargo-la/spargo/kron"
	"github.com/spargo-la/spargo/promote"
	"github.com/spargo-la/spargo/solve"
)

// Place is a device under test. Its methods panic on an error.
type Place[T elem.Number, V any] struct{ dev device.Device[T, V] }

// On returns the Place of dev.
func On[T elem.Number, V any](dev device.Device[T, V]) Place[T, V] { return Place[T, V]{dev} }

// Vector returns a copy of values on the device.
func (p Place[T, V]) Vector(values []T) V { return must(p.dev.NewVector(values)) }

// Prepare returns m as an operator on the device.
func (p Place[T, V]) Prepare(m spargo.Matrix, strategy ...spargo.Strategy) solve.Operator[V] {
	return must(p.dev.Prepare(m, strategy...))
}

// Read returns v's values.
func (p Place[T, V]) Read(v V) []T {
	if onHost, ok := any(v).([]T); ok {
		return onHost
	}
	values := make([]T, any(v).(interface{ Len() int }).Len())
	return must(values, p.dev.Read(values, v))
}

// Run runs the tests that hold for every type.
func (p Place[T, V]) Run(t *testing.T) {
	t.Run("passes", p.passes)
	t.Run("systems", p.systems)
	t.Run("least squares", p.leastSquares)
	t.Run("eigenpairs", p.eigenpairs)
	t.Run("evolution", p.evolution)
	t.Run("extreme scales", p.extremeScales)
	t.Run("extreme evolution", p.extremeEvolution)
}

// RunHard runs the tests of failures and edge cases. T must be of double precision.
func (p Place[T, V]) RunHard(t *testing.T) {
	t.Run("exact guess", p.exactGuess)
	t.Run("failures", p.failures)
	t.Run("no solution", p.noSolution)
	t.Run("best iterate", p.bestIterate)
	t.Run("cancellation", p.cancellation)
	t.Run("nesting", p.nesting)
	t.Run("bad arguments", p.badArguments)
	t.Run("hard eigenpairs", p.hardEigenpairs)
	t.Run("hard evolution", p.hardEvolution)
}

var ctx = context.Background()

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// Tests compute in complex128, and the methods below move to and from T.

func (p Place[T, V]) vector(values ...complex128) V {
	narrow := make([]T, len(values))
	for i, v := range values {
		narrow[i] = elem.Narrow[T](v)
	}
	return p.Vector(narrow)
}

func (p Place[T, V]) zeros(n int) V { return p.Vector(make([]T, n)) }

func (p Place[T, V]) read(v V) (wide []complex128) {
	for _, value := range p.Read(v) {
		wide = append(wide, elem.Widen(value))
	}
	return wide
}

// own returns m in type T, or its real part if T is real.
func (Place[T, V]) own(m spargo.Matrix) spargo.Matrix {
	if !promote.Of[T]().IsComplex() {
		m = spargo.Real(m)
	}
	return must(spargo.ToCSR[T](spargo.Convert(m, promote.Of[T]())))
}

// byPrecision returns the figure for T's precision.
func (Place[T, V]) byPrecision(double, single float64) float64 {
	if promote.Of[T]().Real() == promote.Float32 {
		return single
	}
	return double
}

// noise returns random values that T holds.
func (Place[T, V]) noise(n int, seed uint64) []complex128 {
	r, values := rand.New(rand.NewPCG(seed, 1)), make([]complex128, n)
	for i := range values {
		values[i] = elem.Round(complex(r.NormFloat64(), r.NormFloat64()), promote.Of[T]())
	}
	return values
}

func bands(n int, below, on, above complex128) spargo.Matrix {
	return must(csr.ConstBanded(n, n, []int{-1, 0, 1}, []complex128{below, on, above}))
}

// grid is a Hermitian positive definite operator on n×n points.
func grid(n int) spargo.Matrix {
	return kron.Sum(bands(n, -1, 2, -1), bands(n, -0.8+0.6i, 2, -0.8-0.6i))
}

func hilbert(n int) spargo.Matrix {
	values := make([]float64, n*n)
	for i := range values {
		values[i] = 1 / float64(i/n+i%n+1)
	}
	return must(dense.New(n, n, values))
}

func times(m spargo.Matrix, x []complex128) []complex128 {
	rows, _ := m.Dims()
	y := make([]complex128, rows)
	must(0, spargo.MulVec(y, m, x))
	return y
}

func norm(x []complex128) float64 { return cmplxs.Norm(x, 2) }

func minus(x, y []complex128) []complex128 { return cmplxs.SubTo(make([]complex128, len(x)), x, y) }

func scaled(c complex128, x []complex128) []complex128 {
	return cmplxs.ScaleTo(make([]complex128, len(x)), c, x)
}

func filled(n int, c complex128) []complex128 {
	x := make([]complex128, n)
	cmplxs.AddConst(c, x)
	return x
}

func needNear(t *testing.T, what string, got, want complex128, tolerance float64) {
	t.Helper()
	if !(cmplx.Abs(got-want) <= tolerance) {
		t.Errorf("%s is %v, want %v within %.3g", what, got, want, tolerance)
	}
}

func needAtMost(t *testing.T, what string, got, most float64) {
	t.Helper()
	if got > most || math.IsNaN(got) {
		t.Errorf("%s is %.4g, want at most %.4g", what, got, most)
	}
}

func re(v float64) complex128 { return complex(v, 0) }
