package csc_test

import (
	"fmt"
	"log"

	"github.com/spargo-la/spargo/csc"
)

func Example() {
	// [1 0 2]
	// [0 3 0]
	m, err := csc.New(2, 3, []int{0, 1, 2, 3}, []int32{0, 1, 0}, []float64{1, 3, 2})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(m.NNZ(), m.At(0, 2), m.At(1, 2))
	// Output: 3 2 0
}
