package demo_test

import (
	"fmt"

	"github.com/spargo-la/spargo/dense"
	"github.com/spargo-la/spargo/examples/internal/demo"
)

// With demo.GPU[float64](gpuDevice) as dev, the same lines run on a GPU.
func ExampleDevice() {
	dev := demo.CPU[float64]()
	swap, _ := dev.Prepare(dense.Of([][]float64{{0, 1}, {1, 0}}))
	x, _ := dev.Vector([]float64{1, 2})
	y, _ := dev.Vector(make([]float64, 2))
	if err := swap.MulVec(y, x); err == nil {
		fmt.Println(dev.Values(y))
	}
	// Output: [2 1] <nil>
}
