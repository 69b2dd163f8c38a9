package interop_test

import (
	"fmt"
	"log"

	"github.com/james-bowman/sparse"
	"gonum.org/v1/gonum/mat"

	"github.com/spargo-la/spargo/interop"
	"github.com/spargo-la/spargo/kron"
)

func Example() {
	a, err := interop.FromGonum(mat.NewDense(1, 2, []float64{1, 2}))
	if err != nil {
		log.Fatal(err)
	}
	d, err := interop.FromGonum(mat.NewDiagDense(2, []float64{3, 5}))
	if err != nil {
		log.Fatal(err)
	}
	k, err := interop.ToGonum(kron.Product(a, d))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(mat.Formatted(k))
	// Output:
	// ⎡ 3   0   6   0⎤
	// ⎣ 0   5   0  10⎦
}

func ExampleToBowmanCSR() {
	triplets := sparse.NewCOO(2, 2, []int{0, 0, 0, 1}, []int{0, 0, 0, 1}, []float64{4, -4, 2, 3})
	m, err := interop.FromGonum(triplets)
	if err != nil {
		log.Fatal(err)
	}
	summed, err := interop.ToBowmanCSR(m)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(summed.NNZ(), summed.At(0, 0), summed.At(1, 1))
	// Output: 2 2 3
}
