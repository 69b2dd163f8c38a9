package csr_test

import (
	"fmt"
	"log"

	"github.com/spargo-la/spargo/csr"
)

func ExampleRandom() {
	m, err := csr.Random[float32](3, 4, 0.5, 1)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(m)
	// Output:
	// 3×4 float32 CSR with 6 entries
	//   0.482082  0.837997  ·   0.12491
	//          ·  0.552511  ·  0.862277
	//    0.79753         ·  ·         ·
}
