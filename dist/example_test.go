package dist_test

import (
	"context"
	"fmt"
	"log"

	"github.com/spargo-la/spargo/csr"
	"github.com/spargo-la/spargo/dist"
	"github.com/spargo-la/spargo/kron"
	"github.com/spargo-la/spargo/solve"
)

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

// Every rank runs the same program: mpirun -n 4 ./program
func Example() {
	comm, err := dist.Open()
	check(err)
	defer comm.Close()

	t, err := csr.ConstBanded(100, 100, []int{-1, 0, 1}, []float64{-1, 2, -1})
	check(err)
	a, err := dist.Prepare[float64](comm, kron.Sum(t, t, t)) // forms this rank's rows alone
	check(err)
	b, x, err := a.MakeVectors()
	check(err)
	for i := range b.Local() {
		b.Local()[i] = 1
	}

	jacobi, err := solve.Jacobi(a.DiagonalBlock(), x)
	check(err)
	_, err = solve.CG(context.Background(), a, x, b, &solve.Settings[*dist.Vector[float64]]{Preconditioner: jacobi})
	check(err)

	whole, err := x.Gather(0)
	if check(err); comm.Rank() == 0 {
		fmt.Println(whole[0])
	}
}

// Each rank adds the elements of a rod that it has, whoever owns their rows.
func ExampleFromTriplets() {
	comm, err := dist.Open()
	check(err)
	defer comm.Close()

	const elements = 1000
	var i, j []int
	var v []float64
	for e, end := comm.Range(elements); e < end; e++ {
		i, j, v = append(i, e, e, e+1, e+1), append(j, e, e+1, e, e+1), append(v, 1, -1, -1, 1)
	}
	stiffness, err := dist.FromTriplets(comm, elements+1, elements+1, i, j, v)
	check(err)
	fmt.Println(stiffness.Dims())
}
