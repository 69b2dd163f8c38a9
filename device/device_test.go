package device_test

import (
	"errors"
	"testing"

	"github.com/spargo-la/spargo"
	"github.com/spargo-la/spargo/dense"
	"github.com/spargo-la/spargo/device"
	"github.com/spargo-la/spargo/internal/devicetest"
	"github.com/spargo-la/spargo/internal/fault"
)

// Package gpu runs the same suite, since only its tests can reach the emulator.
func TestCPU(t *testing.T) {
	devicetest.Run(t, device.CPU[float32]())
	devicetest.Run(t, device.CPU[float64]())
	devicetest.Run(t, device.CPU[complex64]())
	devicetest.Run(t, device.CPU[complex128]())
}

func TestPartialOverlapIsRefused(t *testing.T) {
	dev, v := device.CPU[float64](), make([]float64, 3)
	for i, err := range []error{dev.Axpby(v[1:], 1, v[:2], 1), dev.Multiply(v[1:], v[1:], v[:2]), dev.Multiply(v[1:], v[:2], v[1:])} {
		if !errors.Is(err, spargo.ErrAlias) {
			t.Errorf("call %d: got %v", i, err)
		}
	}
}

func TestSumsDoNotDependOnThreads(t *testing.T) {
	dev, x := device.CPU[float64](), fault.Must(dense.Random[float64](1<<20+3, 1, 1)).Raw()
	sums := func(threads int) [3]float64 {
		defer spargo.SetThreads(spargo.SetThreads(threads))
		return [3]float64{fault.Must(dev.Dot(x, x)), fault.Must(dev.Sum(x)), fault.Must(dev.Norm1(x))}
	}
	if one, all := sums(1), sums(0); one != all {
		t.Errorf("one thread gives %v, and all give %v", one, all)
	}
}
