package solve_test

import (
	"testing"

	"github.com/spargo-la/spargo/device"
	"github.com/spargo-la/spargo/internal/solvetest"
	"github.com/spargo-la/spargo/internal/store"
)

func init() { store.Poison = true }

func TestMethods(t *testing.T) {
	t.Run("float32", solvetest.On(device.CPU[float32]()).Run)
	t.Run("float64", solvetest.On(device.CPU[float64]()).Run)
	t.Run("complex64", solvetest.On(device.CPU[complex64]()).Run)
	t.Run("complex128", solvetest.On(device.CPU[complex128]()).Run)
}

func TestHardCases(t *testing.T) {
	t.Run("float64", solvetest.On(device.CPU[float64]()).RunHard)
	t.Run("complex128", solvetest.On(device.CPU[complex128]()).RunHard)
}

func TestPublicMatrices(t *testing.T) {
	t.Run("float64", solvetest.On(device.CPU[float64]()).RunFiles)
	t.Run("complex128", solvetest.On(device.CPU[complex128]()).RunFiles)
}
