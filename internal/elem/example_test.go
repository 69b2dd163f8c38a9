package elem_test

import (
	"fmt"

	"github.com/spargo-la/spargo/internal/elem"
	"github.com/spargo-la/spargo/promote"
)

func ExampleRound() {
	fmt.Println(elem.Round(2049.5, promote.Float16), elem.Computed(promote.Float16))
	// Output: (2050+0i) float32
}
