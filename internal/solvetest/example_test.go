package solvetest_test

import (
	"context"
	"fmt"

	"github.com/spargo-la/spargo/device"
	"github.com/spargo-la/spargo/diag"
	"github.com/spargo-la/spargo/internal/solvetest"
	"github.com/spargo-la/spargo/solve"
)

// A test reaches its device only through a Place, so it runs on any. A device's own
// test makes one, and calls Run and RunHard.
func ExamplePlace() {
	p := solvetest.On(device.CPU[float64]())
	x, b := p.Vector([]float64{0, 0}), p.Vector([]float64{2, 12})
	_, err := solve.CG(context.Background(), p.Prepare(diag.New([]float64{2, 4})), x, b, nil)
	fmt.Printf("%.1f %v\n", p.Read(x), err)
	// Output: [1.0 3.0] <nil>
}
