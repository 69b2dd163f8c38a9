package csr_test

import (
	"fmt"
	"log"

	"github.com/spargo-la/spargo/csr"
)

func Example() {
	// [1 0 2]
	// [0 3 0]
	m, err := csr.New(2, 3, []int{0, 2, 3}, []int32{0, 2, 1}, []float64{1, 2, 3})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(m.NNZ(), m.At(0, 2), m.At(1, 2))
	// Output: 3 2 0
}

func ExampleConstBanded() {
	m, err := csr.ConstBanded(3, 3, []int{-1, 0, 1}, []float32{-1, 2, -1})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(m.Raw())
	// Output: [0 2 5 7] [0 1 0 1 2 1 2] [2 -1 -1 2 -1 -1 2]
}
