package kron_test

import (
	"fmt"
	"log"

	"github.com/spargo-la/spargo"
	"github.com/spargo-la/spargo/dense"
	"github.com/spargo-la/spargo/diag"
	"github.com/spargo-la/spargo/kron"
)

func ExampleProduct() {
	m, err := spargo.ToDense[float64](kron.Product(dense.Of([][]float32{{1, 2}}), diag.New([]float64{3, 5})))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(m.Raw()[:4])
	fmt.Println(m.Raw()[4:])
	// Output:
	// [3 0 6 0]
	// [0 5 0 10]
}

func ExampleSum() {
	m, err := spargo.Eval(kron.Sum(diag.New([]float64{10, 20}), diag.New([]float64{1, 2, 3})))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(m.(*diag.Matrix[float64]).Raw())
	// Output: [11 12 13 21 22 23]
}

// σz on the middle one of three spins.
func ExampleEmbed() {
	m, err := spargo.Eval(kron.Embed([]int{2, 2, 2}, 1, diag.New([]float64{1, -1})))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(m.(*diag.Matrix[float64]).Raw())
	// Output: [1 1 -1 -1 1 1 -1 -1]
}
