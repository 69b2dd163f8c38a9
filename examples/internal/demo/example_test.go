package demo_test

import (
	"errors"
	"fmt"

	"github.com/spargo-la/spargo"
	"github.com/spargo-la/spargo/device"
	"github.com/spargo-la/spargo/examples/internal/demo"
)

func ExampleHolds() {
	dev := device.CPU[float64]()
	fmt.Println(demo.Holds(dev, 4, 1000), errors.Is(demo.Holds(dev, 4, 1e18), spargo.ErrTooLarge))
	// Output: <nil> true
}
