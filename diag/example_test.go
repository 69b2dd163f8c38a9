package diag_test

import (
	"fmt"

	"github.com/spargo-la/spargo/diag"
)

func Example() {
	m := diag.New([]float64{3, 5})
	fmt.Println(m.At(1, 1), m.At(0, 1))
	// Output: 5 0
}
