package gpu_test

import (
	"errors"
	"slices"
	"testing"

	"github.com/x448/float16"

	"github.com/spargo-la/spargo"
	"github.com/spargo-la/spargo/csr"
	"github.com/spargo-la/spargo/device"
	"github.com/spargo-la/spargo/diag"
	"github.com/spargo-la/spargo/gpu"
	"github.com/spargo-la/spargo/gpu/internal/emulator"
	"github.com/spargo-la/spargo/gpu/internal/engine"
	"github.com/spargo-la/spargo/internal/elem"
	"github.com/spargo-la/spargo/internal/solvetest"
	"github.com/spargo-la/spargo/solve"
)

func place[T elem.Number](dev *gpu.Device) solvetest.Place[T, *gpu.Vector[T]] {
	return solvetest.On(device.GPU[T](dev))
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

func TestIterationsDoNotWaitForTheHost(t *testing.T) {
	const n, iterations = 600, 200
	dev, host := emulate(t, emulator.Config{}, engine.Config{})
	op := must(gpu.Prepare[float64](dev, must(csr.ConstBanded(n, n, []int{-1, 0, 1}, []float64{-1, 2, -1}))))
	x, b := must(gpu.MakeVector[float64](dev, n)), must(gpu.NewVector(dev, slices.Repeat([]float64{1}, n)))
	before, inUse := host.Stats(), dev.MemoryInUse()
	_, err := solve.CG(t.Context(), op, x, b, &solve.Settings[*gpu.Vector[float64]]{MaxIterations: iterations})
	if !errors.Is(err, solve.ErrIterationLimit) {
		t.Fatal(err)
	}
	after := host.Stats()
	if reads := after.Downloads - before.Downloads; reads > iterations/10 || after.Uploads != before.Uploads {
		t.Errorf("%d reads and %d uploads", reads, after.Uploads-before.Uploads)
	}
	if products, passes := after.Launches["sliced_spmv_dot"], after.Launches["run_pass"]; products != iterations || passes > 2*iterations+10 {
		t.Errorf("%d fused products and %d passes", products, passes)
	}
	if left := dev.MemoryInUse() - inUse; left != 0 {
		t.Errorf("%d bytes were not freed", left)
	}
}

func TestSolversRefuseClosedAndForeignVectors(t *testing.T) {
	type vector = *gpu.Vector[float64]
	dev, _ := emulate(t, emulator.Config{}, engine.Config{NoSpareBlocks: true})
	other, _ := emulate(t, emulator.Config{}, engine.Config{})
	m := diag.New([]float64{1, 2, 3})
	op, fresh := must(gpu.Prepare[float64](dev, m)), place[float64](dev).Vector
	b, doomed, half := fresh([]float64{1, 1, 1}), fresh(make([]float64, 3)), must(gpu.MakeVector[float16.Float16](dev, 3))
	foreign := must(gpu.NewVector(other, []float64{1, 1, 1}))
	cg := func(x, b vector, settings solve.Settings[vector]) error {
		return errorOf(solve.CG(t.Context(), op, x, b, &settings))
	}
	for i, c := range [][2]error{
		{cg(nil, b, solve.Settings[vector]{}), spargo.ErrData},
		{cg(b, new(gpu.Vector[float64]), solve.Settings[vector]{}), spargo.ErrData},
		{cg(fresh(make([]float64, 3)), foreign, solve.Settings[vector]{}), gpu.ErrOtherDevice},
		{cg(fresh(make([]float64, 3)), b, solve.Settings[vector]{Preconditioner: must(solve.Jacobi(m, foreign))}), gpu.ErrOtherDevice},
		{cg(doomed, b, solve.Settings[vector]{Progress: func(solve.Progress) { check(t, doomed.Close()) }}), spargo.ErrClosed},
		{errorOf(solve.Jacobi(m, half)), spargo.ErrType},
	} {
		if !errors.Is(c[0], c[1]) {
			t.Errorf("case %d: %v, want %v", i, c[0], c[1])
		}
	}
}
