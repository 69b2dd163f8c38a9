package solve_test

import (
	"context"
	"errors"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/spargo-la/spargo"
	"github.com/spargo-la/spargo/coo"
	"github.com/spargo-la/spargo/dense"
	"github.com/spargo-la/spargo/fill"
	"github.com/spargo-la/spargo/internal/elem"
	"github.com/spargo-la/spargo/mtx"
	"github.com/spargo-la/spargo/promote"
	"github.com/spargo-la/spargo/solve"
)

// maker is a preconditioner's constructor.
type maker[T elem.Number] = func(a spargo.Matrix, like []T) (*solve.Preconditioner[[]T], error)

// inverseOf returns the preconditioner of a as a dense matrix.
func inverseOf[T elem.Number](t *testing.T, build maker[T], a spargo.Matrix) spargo.Matrix {
	t.Helper()
	n, _ := a.Dims()
	m, err := build(a, make([]T, n))
	if err != nil {
		t.Fatal(err)
	}
	columns := make([]T, n*n)
	for j := range n {
		unit := make([]T, n)
		unit[j] = 1
		if err := m.MulVec(columns[j*n:(j+1)*n], unit); err != nil {
			t.Fatal(err)
		}
	}
	return spargo.Transpose(must(dense.New(n, n, columns)))
}

func largestOf(m spargo.Matrix) float64 { return must(spargo.Norm(m, spargo.NormInf)) }

// With no fill to drop, the factors are complete.
func TestIncompleteFactorsInvertWhatHasNoFill(t *testing.T) {
	t.Run("float32", func(t *testing.T) { invertsBands[float32](t, -1, 1e-5) })
	t.Run("float64", func(t *testing.T) { invertsBands[float64](t, -1, 1e-14) })
	t.Run("complex64", func(t *testing.T) { invertsBands[complex64](t, 1i-1, 1e-5) })
	t.Run("complex128", func(t *testing.T) { invertsBands[complex128](t, 1i-1, 1e-14) })
}

func invertsBands[T elem.Number](t *testing.T, below T, tolerance float64) {
	const n = 9
	general := threeBands(n, below, 4, 2)
	lower := spargo.Tril(general, 0)
	hermitian := spargo.Add(lower, spargo.Adjoint(spargo.Tril(general, -1)))
	for name, product := range map[string]spargo.Matrix{
		"ILU0":                spargo.Mul(inverseOf(t, solve.ILU0[[]T], general), general),
		"ILU0 of a real part": spargo.Mul(inverseOf(t, solve.ILU0[[]T], spargo.Real(general)), spargo.Real(general)),
		"IC0":                 spargo.Mul(inverseOf(t, solve.IC0[[]T], hermitian), hermitian),
		"IC0 of a triangle":   spargo.Mul(inverseOf(t, solve.IC0[[]T], lower), hermitian),
	} {
		if off := largestOf(spargo.Sub(product, fill.Identity(n))); !(off <= tolerance) {
			t.Errorf("%s: M·A is %g from the identity", name, off)
		}
	}
}

// Quadratic time would take this test many minutes.
func TestIncompleteFactorsTakeAHugeRowAndColumn(t *testing.T) {
	const n = 300_000
	for _, hub := range []int{0, n / 2, n - 1} {
		b := coo.NewBuilder[float64](n, n)
		for i := range n {
			b.Add(i, i, 2)
			b.Add(i, hub, -1)
			b.Add(hub, i, -1)
			b.Add(hub, hub, 1)
		}
		if got := cgIterations(t, solve.IC0[[]float64], must(b.Matrix())); got > 4 {
			t.Errorf("with the hub at %d, CG took %d iterations", hub, got)
		}
	}
}

func TestIC0ShiftsPastABreakdown(t *testing.T) {
	kershaw := dense.Of([][]float64{{3, -2, 0, 2}, {-2, 3, -2, 0}, {0, -2, 3, -2}, {2, 0, -2, 3}})
	if got := cgIterations(t, solve.IC0[[]float64], kershaw); got > 4 {
		t.Errorf("CG took %d iterations on 4 rows", got)
	}
	cgIterations(t, solve.IC0[[]float64], freeChain(50)) // whose last pivot is 0
	t.Run("bcsstk13", func(t *testing.T) {
		if os.Getenv("SPARGO_MATRICES") == "" {
			t.Skip("SPARGO_MATRICES is not set")
		}
		a := must(mtx.ReadFile(filepath.Join(os.Getenv("SPARGO_MATRICES"), "real", "bcsstk13.mtx")))
		if ic, jacobi := cgIterations(t, solve.IC0[[]float64], a), cgIterations(t, solve.Jacobi[[]float64], a); ic > jacobi/2 {
			t.Errorf("CG took %d iterations with IC0, and %d with Jacobi", ic, jacobi)
		}
	})
}

func TestILU0SpeedsGMRESUp(t *testing.T) {
	a := convection(40)
	plain, ilu := iterationsOf(t, solve.GMRES[[]float64], nil, a), iterationsOf(t, solve.GMRES[[]float64], solve.ILU0[[]float64], a)
	if ilu > plain/4 {
		t.Errorf("GMRES took %d iterations with ILU0, and %d without", ilu, plain)
	}
}

func TestPreconditionersNameWhatIsWrong(t *testing.T) {
	ilu, ic, nan := solve.ILU0[[]float64], solve.IC0[[]float64], math.NaN()
	with := func(s solve.MultigridSettings) maker[float64] { return multigridWith[float64](&s) }
	multigrid, eye := multigridWith[float64](nil), fill.Identity(2)
	matrix := func(a, b, c, d float64) spargo.Matrix { return dense.Of([][]float64{{a, b}, {c, d}}) }
	for _, c := range []struct {
		build maker[float64]
		a     spargo.Matrix
		kind  error
		text  string
	}{
		{ilu, matrix(1, 1, 1, 0), spargo.ErrSingular, "ILU0: the pivot of row 1 is zero or absent"},
		{ilu, matrix(1, 1, 1, 1), spargo.ErrSingular, "row 1"},
		{ilu, matrix(1, nan, 0, 1), spargo.ErrData, "row 0"},
		{ilu, matrix(1e-300, 1e300, 1, 1), spargo.ErrData, "row 1"},
		{ilu, spargo.Scale(1i, eye), spargo.ErrType, "ILU0"},
		{ic, matrix(1, 1, 1, 0), spargo.ErrSingular, "IC0: the pivot of row 1"},
		{ic, matrix(1, 0, 0, -2), spargo.ErrData, "row 1 is -2"},
		{ic, matrix(1, 100, 100, 1), spargo.ErrData, "not positive definite"},
		{ic, matrix(1, 0, 0, nan), spargo.ErrData, "row 1"},
		{ic, matrix(1, 0, 0, math.Inf(1)), spargo.ErrData, "row 1"},
		{ic, fill.Zero(2, 3), spargo.ErrShape, "2×3"},
		{multigrid, matrix(1, 1, 1, 0), spargo.ErrSingular, "Multigrid: the diagonal of row 1"},
		{multigrid, matrix(1, 0, nan, 1), spargo.ErrData, "row 1"},
		{multigrid, spargo.Scale(1i, eye), spargo.ErrType, "Multigrid"},
		{multigrid, nil, spargo.ErrData, "nil"},
		{with(solve.MultigridSettings{Threshold: nan}), eye, spargo.ErrData, "Threshold"},
		{with(solve.MultigridSettings{Sweeps: -1}), eye, spargo.ErrData, "Sweeps"},
		{with(solve.MultigridSettings{BlockSize: 3}), eye, spargo.ErrShape, "BlockSize"},
		{with(solve.MultigridSettings{NullSpace: fill.Zero(1, 2)}), eye, spargo.ErrShape, "NullSpace"},
		{with(solve.MultigridSettings{NullSpace: matrix(1, 1, 1, nan)}), eye, spargo.ErrData, "column 1"},
		{with(solve.MultigridSettings{NullSpace: spargo.Convert(eye, promote.Complex64)}), eye, spargo.ErrType, "NullSpace"},
	} {
		if m, err := c.build(c.a, make([]float64, 2)); m != nil || !errors.Is(err, c.kind) || !strings.Contains(err.Error(), c.text) {
			t.Errorf("got %v, want %v with %q", err, c.kind, c.text)
		}
	}
}

func TestPreconditionersTakeNoRows(t *testing.T) {
	for _, build := range []maker[float64]{solve.ILU0[[]float64], solve.IC0[[]float64], multigridWith[float64](nil)} {
		if err := must(build(fill.Zero(0, 0), nil)).MulVec(nil, nil); err != nil {
			t.Error(err)
		}
	}
}

func cgIterations[T elem.Number](t *testing.T, build maker[T], a spargo.Matrix) int {
	t.Helper()
	return iterationsOf(t, solve.CG[[]T], build, a)
}

// iterationsOf solves with a right-hand side in a's range. build may be nil.
func iterationsOf[T elem.Number](t *testing.T, method func(context.Context, solve.Operator[[]T], []T, []T, *solve.Settings[[]T]) (solve.Result, error),
	build maker[T], a spargo.Matrix) int {
	t.Helper()
	n, _ := a.Dims()
	op, x, b, settings := must(spargo.Prepare[T](a)), make([]T, n), make([]T, n), &solve.Settings[[]T]{}
	for i := range x {
		x[i] = elem.Narrow[T](complex(2+math.Sin(float64(i)*float64(i)), math.Cos(float64(i))))
	}
	err := op.MulVec(b, x)
	if clear(x); build != nil && err == nil {
		settings.Preconditioner, err = build(a, x)
	}
	if err != nil {
		t.Fatal(err)
	}
	result, err := method(t.Context(), op, x, b, settings)
	if err != nil {
		t.Fatal(err)
	}
	return result.Iterations
}

// must is for calls that cannot fail unless the test is already lost.
func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}
