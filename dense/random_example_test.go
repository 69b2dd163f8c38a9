package dense_test

import (
	"fmt"
	"log"

	"github.com/spargo-la/spargo/dense"
)

func ExampleRandom() {
	m, err := dense.Random[float64](2, 3, 1)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(m)
	// Output:
	// 2×3 float64 dense
	//   0.856659  0.703975  0.999282
	//   0.420088  0.898217  0.380243
}
