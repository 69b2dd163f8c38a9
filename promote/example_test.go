package promote_test

import (
	"fmt"

	"github.com/spargo-la/spargo/promote"
)

func ExampleResult() {
	fmt.Println(promote.Result(promote.Float64, promote.Complex64))
	fmt.Println(promote.Result(promote.Float16, promote.Neutral))
	// Output:
	// complex128
	// float16
}
