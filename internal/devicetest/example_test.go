package devicetest_test

import (
	"testing"

	"github.com/spargo-la/spargo/device"
	"github.com/spargo-la/spargo/internal/devicetest"
)

func ExampleRun() {
	_ = func(t *testing.T) { devicetest.Run(t, device.CPU[float64]()) }
}
