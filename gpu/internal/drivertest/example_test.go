package drivertest_test

import (
	"testing"

	"github.com/spargo-la/spargo/gpu/internal/cuda"
	"github.com/spargo-la/spargo/gpu/internal/drivertest"
)

func ExampleRunOnHardware() {
	var t *testing.T // the test's own
	drivertest.RunOnHardware(t, cuda.Platform(nil))
}
