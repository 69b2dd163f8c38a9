package bulk_test

import (
	"fmt"

	"github.com/spargo-la/spargo/internal/bulk"
)

func ExampleSumSquares() {
	fmt.Println(bulk.SumSquares([]float32{3, 4}))
	// Output: 25
}
