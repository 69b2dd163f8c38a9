package solve_test

import (
	"testing"

	"github.com/spargo-la/spargo/internal/solvetest"
	"github.com/spargo-la/spargo/internal/store"
)

func init() { store.Poison = true }

func TestMethods(t *testing.T) {
	t.Run("float32", solvetest.Host[float32]().Run)
	t.Run("float64", solvetest.Host[float64]().Run)
	t.Run("complex64", solvetest.Host[complex64]().Run)
	t.Run("complex128", solvetest.Host[complex128]().Run)
}

func TestHardCases(t *testing.T) {
	t.Run("float64", solvetest.Host[float64]().RunHard)
	t.Run("complex128", solvetest.Host[complex128]().RunHard)
}

func TestPublicMatrices(t *testing.T) {
	t.Run("float64", solvetest.Host[float64]().RunFiles)
	t.Run("complex128", solvetest.Host[complex128]().RunFiles)
}
