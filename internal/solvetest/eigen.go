package solvetest

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/cmplxs"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/spargo-la/spargo"
	"github.com/spargo-la/spargo/fill"
	"github.com/spargo-la/spargo/kron"
	"github.com/spargo-la/spargo/solve"
)

// embedded returns m as the real matrix [Re −Im; Im Re], which gonum can take.
func embedded(m spargo.Matrix) *mat.Dense {
	n, _ := m.Dims()
	d, e := must(spargo.ToDense[complex128](m)), mat.NewDense(2*n, 2*n, nil)
	for i := range n {
		for j := range n {
			v := d.At(i, j)
			e.Set(i, j, real(v))
			e.Set(n+i, n+j, real(v))
			e.Set(n+i, j, imag(v))
			e.Set(i, n+j, -imag(v))
		}
	}
	return e
}

// spectrum returns a Hermitian matrix's eigenvalues in rising order.
func spectrum(m spargo.Matrix) (values []float64) {
	e := embedded(m).RawMatrix()
	var eigen mat.EigenSym
	eigen.Factorize(mat.NewSymDense(e.Rows, e.Data), true) // without vectors, gonum panics on tiny values
	for pair := range slices.Chunk(eigen.RawValues(), 2) {
		values = append(values, pair[0])
	}
	return values
}

func (p Place[T, V]) needEigenpairs(t *testing.T, a spargo.Matrix, count int, settings solve.EigenSettings) {
	t.Helper()
	n, _ := a.Dims()
	want, vectors := spectrum(a), make([]V, count)
	normA := max(-want[0], want[n-1])
	if settings.Highest {
		slices.Reverse(want)
	}
	for i := range vectors {
		vectors[i] = p.zeros(n)
	}
	result, err := solve.Lanczos(ctx, p.Prepare(a), vectors, &settings)
	if err != nil || result.Stop != solve.Converged || len(result.Values) != count {
		t.Fatalf("%+v, %v", result, err)
	}
	rounding := p.byPrecision(0x1p-52, 0x1p-23) * normA
	target := max(p.byPrecision(1e-8, 1e-4)*max(math.Abs(want[0]), math.Abs(want[count-1])), 64*rounding)
	for i, value := range result.Values {
		v := p.read(vectors[i])
		residual := norm(minus(times(a, v), scaled(re(value), v)))
		needNear(t, fmt.Sprint("eigenvalue ", i), re(value), re(want[i]), target)
		needNear(t, "the reported residual", re(result.Residuals[i]), re(residual), 4*rounding)
		needAtMost(t, "the residual", result.Residuals[i], 1.001*target)
		needNear(t, "a vector's norm", re(norm(v)), 1, p.byPrecision(1e-14, 1e-6))
		for _, other := range vectors[:i] {
			needNear(t, "an overlap", cmplxs.Dot(v, p.read(other)), 0, p.byPrecision(1e-14, 1e-6))
		}
	}
}

func (p Place[T, V]) eigenpairs(t *testing.T) {
	line := bands(8, -0.8+0.6i, 1, -0.8-0.6i)
	twice := p.own(kron.Sum(line, line)) // most eigenvalues come in pairs
	p.needEigenpairs(t, twice, 3, solve.EigenSettings{Basis: 12})
	p.needEigenpairs(t, twice, 1, solve.EigenSettings{Highest: true})
}

func (p Place[T, V]) hardEigenpairs(t *testing.T) {
	outliers := make([]float64, 60)
	for i := range outliers {
		outliers[i] = float64(i) // the lowest is 0
	}
	outliers[57], outliers[58], outliers[59] = 1e4, 1e5, 1e6
	p.needEigenpairs(t, diagonal(outliers...), 2, solve.EigenSettings{})
	p.needEigenpairs(t, diagonal(outliers...), 4, solve.EigenSettings{Highest: true})
	// Without reorthogonalisation this takes 800 products.
	p.needEigenpairs(t, diagonal(append(floats.Span(make([]float64, 190), 0.1, 1), floats.LogSpan(make([]float64, 10), 4, 1e6)...)...), 1, solve.EigenSettings{MaxIterations: 300})
	p.needEigenpairs(t, diagonal(3), 1, solve.EigenSettings{})
	p.needEigenpairs(t, diagonal(3, -1, 3, 2), 4, solve.EigenSettings{})
	p.needEigenpairs(t, fill.Identity(40), 3, solve.EigenSettings{})
	p.needEigenpairs(t, fill.Zero(40, 40), 2, solve.EigenSettings{})
	p.needEigenpairs(t, p.own(spargo.Scale(1e-30, grid(6))), 1, solve.EigenSettings{Guess: true})

	a, v := p.own(grid(7)), []V{p.zeros(49)}
	short, err := solve.Lanczos(ctx, p.Prepare(a), v, &solve.EigenSettings{MaxIterations: 12})
	if !errors.Is(err, solve.ErrIterationLimit) || short.Iterations != 12 || len(short.Values) != 1 {
		t.Fatalf("%+v, %v", short, err)
	}
	best := p.read(v[0])
	needNear(t, "the residual at the limit", re(short.Residuals[0]), re(norm(minus(times(a, best), scaled(re(short.Values[0]), best)))), 1e-13)
	cold := must(solve.Lanczos(ctx, p.Prepare(a), v, nil))
	warm := must(solve.Lanczos(ctx, p.Prepare(a), v, &solve.EigenSettings{Guess: true}))
	if needNear(t, "the value from a guess", re(warm.Values[0]), re(cold.Values[0]), 1e-13); warm.Iterations > 3 {
		t.Errorf("an eigenvector as the guess takes %d iterations", warm.Iterations)
	}
}
