package solve_test

import (
	"context"
	"fmt"
	"log"
	"slices"

	"github.com/spargo-la/spargo"
	"github.com/spargo-la/spargo/csr"
	"github.com/spargo-la/spargo/kron"
	"github.com/spargo-la/spargo/solve"
)

func ExampleMultigrid() {
	for _, n := range []int{16, 32, 64} {
		t, _ := csr.ConstBanded(n, n, []int{-1, 0, 1}, []float64{-1, 2, -1})
		a := kron.Sum(t, t, t)
		op, _ := spargo.Prepare[float64](a)
		x, b := make([]float64, n*n*n), slices.Repeat([]float64{1}, n*n*n)

		m, err := solve.Multigrid(a, x, nil)
		if err != nil {
			log.Fatal(err)
		}
		result, err := solve.CG(context.Background(), op, x, b, &solve.Settings[[]float64]{Preconditioner: m})
		fmt.Println(n, result.Iterations, err, m.Close())
	}
	// Output:
	// 16 9 <nil> <nil>
	// 32 10 <nil> <nil>
	// 64 11 <nil> <nil>
}

func ExampleILU0() {
	a, _ := csr.ConstBanded(3, 3, []int{-1, 0, 1}, []float64{-2, 4, -1})
	x := make([]float64, 3)
	m, err := solve.ILU0(a, x)
	if err != nil {
		log.Fatal(err)
	}
	defer m.Close()
	err = m.MulVec(x, []float64{2, 3, 8}) // three bands have no fill, so this is exact
	fmt.Printf("%.3f %v\n", x, err)
	// Output: [1.000 2.000 3.000] <nil>
}

func ExampleIC0() {
	a, _ := csr.ConstBanded(3, 3, []int{-1, 0, 1}, []float64{1, -2, 1})
	_, err := solve.IC0(a, make([]float64, 3))
	fmt.Println(err)
	// Output: spargo: bad data: IC0: the pivot of row 0 is -2, so the matrix is not positive definite
}
