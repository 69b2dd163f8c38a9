package solve_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"math"
	"math/cmplx"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/spargo-la/spargo"
	"github.com/spargo-la/spargo/csr"
	"github.com/spargo-la/spargo/dense"
	"github.com/spargo-la/spargo/diag"
	"github.com/spargo-la/spargo/kron"
	"github.com/spargo-la/spargo/solve"
)

// This solves −u″ = 1 with u = 0 at both ends. On a GPU, only the lines that make
// op, x and b change: to gpu.Prepare, gpu.MakeVector and gpu.NewVector.
func Example() {
	a, _ := csr.ConstBanded(5, 5, []int{-1, 0, 1}, []float64{-1, 2, -1})
	op, err := spargo.Prepare[float64](a)
	if err != nil {
		log.Fatal(err)
	}
	x, b := make([]float64, 5), []float64{1, 1, 1, 1, 1}

	result, err := solve.CG(context.Background(), op, x, b, nil)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%v after %d iterations: %.2f\n", result.Stop, result.Iterations, x)
	// Output: converged after 3 iterations: [2.50 4.00 4.50 4.00 2.50]
}

// A method that falls short says so, and leaves its best x to go on from.
func Example_notConverged() {
	t, _ := csr.ConstBanded(30, 30, []int{-1, 0, 1}, []float64{-1, 2, -1})
	op, _ := spargo.Prepare[float64](kron.Sum(t, t))
	x, b := make([]float64, 900), slices.Repeat([]float64{1}, 900)

	result, err := solve.CG(context.Background(), op, x, b, &solve.Settings[[]float64]{MaxIterations: 30})
	fmt.Printf("%v: %v, residual %.0e\n", errors.Is(err, solve.ErrNotConverged), result.Stop, result.RelativeResidual)
	result, err = solve.CG(context.Background(), op, x, b, nil)
	fmt.Println(result.Stop, err)
	// Output:
	// true: iteration limit, residual 7e-03
	// converged <nil>
}

// rankOne is I + u·uᵀ, which is dense, but cheap to apply.
type rankOne struct{ u []float64 }

func (r rankOne) MulVec(y, x []float64) error {
	along := floats.Dot(r.u, x)
	floats.AddScaledTo(y, x, along, r.u)
	return nil
}

// Any type with a MulVec method is an operator.
func ExampleOperator() {
	x, b := make([]float64, 3), []float64{7, 13, 19}
	_, err := solve.CG(context.Background(), rankOne{u: []float64{1, 2, 3}}, x, b, nil)
	fmt.Printf("%.3f %v\n", x, err)
	// Output: [1.000 1.000 1.000] <nil>
}

// A function serves as an operator or, as here, a preconditioner.
func ExampleFunc() {
	d := []float64{1, 10, 100, 1000}
	op, _ := spargo.Prepare[float64](diag.New(d))
	inverse := solve.Func[[]float64](func(y, x []float64) error {
		floats.DivTo(y, x, d)
		return nil
	})
	x, b := make([]float64, 4), []float64{1, 1, 1, 1}
	result, err := solve.CG(context.Background(), op, x, b, &solve.Settings[[]float64]{Preconditioner: inverse})
	fmt.Printf("%d iteration: %.3f %v\n", result.Iterations, x, err)
	// Output: 1 iteration: [1.000 0.100 0.010 0.001] <nil>
}

// Jacobi pays where the diagonal varies widely.
func ExampleJacobi() {
	const n = 1000
	t, _ := csr.ConstBanded(n, n, []int{-1, 0, 1}, []float64{-1, 2, -1})
	a := spargo.Add(t, diag.New(floats.Span(make([]float64, n), 1, 1e4)))
	op, _ := spargo.Prepare[float64](a)
	x, b := make([]float64, n), slices.Repeat([]float64{1}, n)

	m, err := solve.Jacobi(a, x)
	if err != nil {
		log.Fatal(err)
	}
	defer m.Close()
	result, err := solve.CG(context.Background(), op, x, b, &solve.Settings[[]float64]{Preconditioner: m})
	fmt.Println(result.Iterations, "iterations", err)
	// Output: 6 iterations <nil>
}

// A higher degree takes fewer iterations, each with more products.
func ExampleChebyshev() {
	t, _ := csr.ConstBanded(30, 30, []int{-1, 0, 1}, []float64{-1, 2, -1})
	op, _ := spargo.Prepare[float64](kron.Sum(t, t))
	for _, degree := range []int{2, 8} {
		x, b := make([]float64, 900), slices.Repeat([]float64{1}, 900)
		m, err := solve.Chebyshev(op, nil, x, &solve.ChebyshevSettings{Degree: degree})
		if err != nil {
			log.Fatal(err)
		}
		result, err := solve.CG(context.Background(), op, x, b, &solve.Settings[[]float64]{Preconditioner: m})
		fmt.Println("degree", degree, "takes", result.Iterations, "iterations", err)
		m.Close()
	}
	// Output:
	// degree 2 takes 21 iterations <nil>
	// degree 8 takes 14 iterations <nil>
}

// GMRES takes any square matrix: this one is complex, and not Hermitian.
func ExampleGMRES() {
	op, _ := spargo.Prepare[complex128](dense.Of([][]complex128{{2, 1i}, {0, 1 + 1i}}))
	x, b := make([]complex128, 2), []complex128{3 + 4i, 3 + 1i}
	result, err := solve.GMRES(context.Background(), op, x, b, nil)
	fmt.Printf("%v: %.2f %v\n", result.Stop, x, err)
	// Output: converged: [(1.00+1.00i) (2.00-1.00i)] <nil>
}

// This fits a line to four points.
func ExampleLSMR() {
	a := dense.Of([][]float64{{1, 1}, {1, 2}, {1, 3}, {1, 4}})
	op, _ := spargo.Prepare[float64](a)
	adjoint, _ := spargo.Prepare[float64](spargo.Adjoint(a))
	x, b := make([]float64, 2), []float64{6, 5, 7, 10}

	result, err := solve.LSMR(context.Background(), op, adjoint, x, b, nil)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%.2f + %.2f·t, with a residual of %.3f\n", x[0], x[1], result.Residual)
	// Output: 3.50 + 1.40·t, with a residual of 2.049
}

// These are the lowest modes of a square drum, in units of π². Two have the same pitch.
func ExampleLanczos() {
	const n, h = 49, 1.0 / 50
	t, _ := csr.ConstBanded(n, n, []int{-1, 0, 1}, []float64{-1, 2, -1})
	op, _ := spargo.Prepare[float64](spargo.Scale(1/(h*h*math.Pi*math.Pi), kron.Sum(t, t)))
	modes := make([][]float64, 4)
	for i := range modes {
		modes[i] = make([]float64, n*n)
	}

	result, err := solve.Lanczos(context.Background(), op, modes, nil)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%.1f\n", result.Values)
	// Output: [2.0 5.0 5.0 8.0]
}

// Under H = σˣ a spin turns over, with a probability of sin² t.
func ExampleExpMV() {
	h, _ := spargo.Prepare[complex128](dense.Of([][]float64{{0, 1}, {1, 0}}))
	state := []complex128{1, 0}
	for range 3 {
		if _, err := solve.ExpMV(context.Background(), h, state, -1i*math.Pi/6, state, nil); err != nil {
			log.Fatal(err)
		}
		fmt.Printf("%.4f\n", math.Pow(cmplx.Abs(state[1]), 2))
	}
	// Output:
	// 0.2500
	// 0.7500
	// 1.0000
}
