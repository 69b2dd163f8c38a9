package par_test

import (
	"fmt"

	"github.com/spargo-la/spargo/internal/par"
)

func ExampleFor() {
	squares := make([]int, 5)
	par.For(len(squares), 1, func(lo, hi int) {
		for i := lo; i < hi; i++ {
			squares[i] = i * i
		}
	})
	fmt.Println(squares)
	// Output: [0 1 4 9 16]
}
