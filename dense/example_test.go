package dense_test

import (
	"fmt"

	"github.com/spargo-la/spargo/dense"
)

func Example() {
	m := dense.Of([][]complex64{{0, -1i}, {1i, 0}})
	fmt.Println(m.Type(), m.At(1, 0))
	// Output: complex64 (0+1i)
}
