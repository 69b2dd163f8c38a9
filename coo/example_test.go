package coo_test

import (
	"fmt"
	"log"

	"github.com/spargo-la/spargo/coo"
)

func Example() {
	b := coo.NewBuilder[float64](2, 2)
	b.Add(1, 0, 3)
	b.Add(0, 1, 2)
	b.Add(1, 0, 4) // a duplicate is kept, and counts towards the sum
	m, err := b.Matrix()
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(m.NNZ(), m.At(1, 0))
	// Output: 3 7
}
