package spargo_test

import (
	"errors"
	"fmt"
	"log"
	"runtime"
	"slices"
	"sync"
	"testing"

	"github.com/x448/float16"

	"github.com/spargo-la/spargo"
	"github.com/spargo-la/spargo/csr"
	"github.com/spargo-la/spargo/dense"
	"github.com/spargo-la/spargo/internal/conformance"
	"github.com/spargo-la/spargo/promote"
)

type hostSolver[T promote.Element] struct{ *spargo.Triangular[T] }

func prepareSolver[T promote.Element](m spargo.Matrix) (conformance.Solver, error) {
	t, err := spargo.PrepareTriangular[T](m)
	return hostSolver[T]{t}, err
}

func (s hostSolver[T]) SolveBlock(x, b []complex128, k int) error {
	return conformance.WithVectors(x, b, func(x, b []T) error { return s.Triangular.SolveBlock(x, b, k) })
}

func (hostSolver[T]) Close() error { return nil }

func TestTriangular(t *testing.T) {
	conformance.RunTriangular(t, conformance.CPU(400), conformance.Solvers{
		promote.Float16:    prepareSolver[float16.Float16],
		promote.Float32:    prepareSolver[float32],
		promote.Float64:    prepareSolver[float64],
		promote.Complex64:  prepareSolver[complex64],
		promote.Complex128: prepareSolver[complex128],
	})
}

func TestSolveRefusesOverlap(t *testing.T) {
	values, v := []float64{1, 2}, make([]float64, 3)
	tri := must(spargo.PrepareTriangular[float64](must(csr.New(2, 2, []int{0, 1, 2}, []int32{0, 1}, values))))
	for i, err := range []error{tri.Solve(v[:2], v[1:]), tri.Solve(v[1:], v[:2]), tri.Solve(values, v[:2])} {
		if !errors.Is(err, spargo.ErrAlias) {
			t.Errorf("call %d: got %v", i, err)
		}
	}
}

func TestSolvesRepeatWhateverTheThreads(t *testing.T) {
	const n, k = 3000, 53
	tri := must(spargo.PrepareTriangular[float64](must(csr.ConstBanded(n, n, []int{-40, -1, 0}, []float64{0.3, -0.7, 1.1}))))
	b := must(dense.Random[float64](n, k, 1)).Raw()
	solve := func() []float64 {
		x := make([]float64, n*k)
		return must(x, tri.SolveBlock(x, b, k))
	}
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	want := solve()
	for _, threads := range []int{2, 3, 7} {
		runtime.GOMAXPROCS(threads)
		var wg sync.WaitGroup
		for range 2 { // goroutines may share it too
			wg.Go(func() {
				if !slices.Equal(solve(), want) {
					t.Errorf("%d threads give other bits than one", threads)
				}
			})
		}
		wg.Wait()
	}
}

func ExamplePrepareTriangular() {
	// Solve L·Lᵀ·x = b, given the Cholesky factor L.
	l := dense.Of([][]float64{{2, 0}, {1, 3}})
	forward, err := spargo.PrepareTriangular[float64](l)
	if err != nil {
		log.Fatal(err)
	}
	backward, err := spargo.PrepareTriangular[float64](spargo.Transpose(l))
	if err != nil {
		log.Fatal(err)
	}
	x, b := make([]float64, 2), []float64{8, 22}
	if err := errors.Join(forward.Solve(x, b), backward.Solve(x, x)); err != nil {
		log.Fatal(err)
	}
	fmt.Println(x)

	_, err = spargo.PrepareTriangular[float64](dense.Of([][]float64{{2, 0}, {1, 0}}))
	fmt.Println(err)
	// Output:
	// [1 2]
	// spargo: singular matrix: PrepareTriangular: the pivot of row 1 is zero or absent
}
