package step_test

import (
	"fmt"

	"github.com/spargo-la/spargo/internal/cpu"
	"github.com/spargo-la/spargo/internal/step"
	"github.com/spargo-la/spargo/internal/store"
	"github.com/spargo-la/spargo/promote"
)

func Example() {
	var dev step.Device = cpu.Device{}
	a := store.Block(1, 3, []float64{1, 2, 3})
	fmt.Println(store.View[float64](dev.Kernels(promote.Float64).Zip(step.Times, a, a).Val))
	// Output: [1 4 9]
}
