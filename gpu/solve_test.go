package gpu_test

import (
	"testing"

	"github.com/spargo-la/spargo"
	"github.com/spargo-la/spargo/gpu"
	"github.com/spargo-la/spargo/internal/elem"
	"github.com/spargo-la/spargo/internal/solvetest"
	"github.com/spargo-la/spargo/solve"
)

func place[T elem.Number](dev *gpu.Device) solvetest.Place[T, *gpu.Vector[T]] {
	return solvetest.Place[T, *gpu.Vector[T]]{
		Vector: func(values []T) *gpu.Vector[T] { return must(gpu.NewVector(dev, values)) },
		Read: func(v *gpu.Vector[T]) []T {
			values := make([]T, v.Len())
			return must(values, v.Read(values))
		},
		Prepare: func(m spargo.Matrix) solve.Operator[*gpu.Vector[T]] { return must(gpu.Prepare[T](dev, m)) },
	}
}

func TestSolvers(t *testing.T) {
	for _, s := range cardSetups {
		t.Run(s.name, func(t *testing.T) {
			dev := s.open(t)
			t.Run("float32", place[float32](dev).Run)
			t.Run("float64", place[float64](dev).Run)
			t.Run("complex64", place[complex64](dev).Run)
			t.Run("complex128", place[complex128](dev).Run)
			t.Run("hard float64", place[float64](dev).RunHard)
			t.Run("hard complex128", place[complex128](dev).RunHard)
			if s.name == "card/default" {
				t.Run("files float64", place[float64](dev).RunFiles)
				t.Run("files complex128", place[complex128](dev).RunFiles)
			}
		})
	}
	// Emulating a solve is slow, so each setup takes one type.
	for i, run := range []func(*testing.T, *gpu.Device){
		func(t *testing.T, dev *gpu.Device) { place[float64](dev).RunHard(t) },
		func(t *testing.T, dev *gpu.Device) { place[float32](dev).Run(t) },
		func(t *testing.T, dev *gpu.Device) { place[complex128](dev).Run(t) },
	} {
		t.Run(emulatedSetups[i].name, func(t *testing.T) {
			t.Parallel()
			run(t, emulatedSetups[i].open(t))
		})
	}
}
