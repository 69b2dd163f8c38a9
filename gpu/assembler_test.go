package gpu_test

import (
	"errors"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/spargo-la/spargo"
	"github.com/spargo-la/spargo/coo"
	"github.com/spargo-la/spargo/diag"
	"github.com/spargo-la/spargo/fill"
	"github.com/spargo-la/spargo/gpu"
	"github.com/spargo-la/spargo/gpu/internal/emulator"
	"github.com/spargo-la/spargo/gpu/internal/engine"
	"github.com/spargo-la/spargo/internal/elem"
	"github.com/spargo-la/spargo/internal/expr"
	"github.com/spargo-la/spargo/promote"
)

// general returns values that use every bit, so that the order of a sum shows.
func general[T promote.Element](r *rand.Rand, n int) []T {
	v := make([]T, n)
	for i := range v {
		v[i] = elem.Narrow[T](complex(r.NormFloat64(), r.NormFloat64()))
	}
	return v
}

// normalEquations takes every step that an assembler remembers.
func normalEquations(a, b spargo.Matrix) spargo.Matrix {
	rows, _ := a.Dims()
	return spargo.Add(spargo.Mul(spargo.Sub(a, b), spargo.Adjoint(b)), spargo.Scale(0.5, fill.Identity(rows)))
}

// redrawn returns a function that gives normalEquations over fixed triplets with
// new values, and the number of those.
func redrawn[T promote.Element](s shape, values func(*rand.Rand, int) []T) (next func() spargo.Matrix, count int) {
	r := rand.New(rand.NewPCG(6, uint64(s.rows)))
	a, b := triplets[T](r, s), triplets[T](r, s)
	return func() spargo.Matrix {
		return normalEquations(must(a.WithValues(values(r, a.NNZ()))), must(b.WithValues(values(r, b.NNZ()))))
	}, a.NNZ() + b.NNZ()
}

var smallShape = shape{rows: 12, cols: 9, entries: 40, at: uniform}

// agreeOnAssembly fails the test unless an assembler's result for m is that of Device.ToCSR.
func agreeOnAssembly(t testing.TB, dev *gpu.Device, result *gpu.Matrix, m spargo.Matrix) {
	t.Helper()
	fresh := must(dev.ToCSR(m))
	if !sameArrays(result, fresh) {
		t.Errorf("the assembled %v differs from a fresh one", result)
	}
	check(t, errors.Join(result.Close(), fresh.Close()))
}

func testAssemblerShape[T promote.Element](t *testing.T, dev *gpu.Device, s shape, vendor bool) {
	values := general[T]
	if vendor { // whose order of summation is its own
		values = small[T]
	}
	next, _ := redrawn(s, values)
	assembler, m := must(dev.NewAssembler()), next()
	check(t, must(assembler.ToCSR(next())).Close())
	agreeOnAssembly(t, dev, must(assembler.ToCSR(m)), m)
	check(t, assembler.Close())
}

func TestAssemblerShapes(t *testing.T) {
	for _, setup := range append(cardSetups, emulatedSetups...) {
		t.Run(setup.name, func(t *testing.T) {
			t.Parallel()
			dev := setup.open(t)
			for i, s := range shapes {
				t.Run(s.name, func(t *testing.T) {
					[]func(*testing.T, *gpu.Device, shape, bool){
						testAssemblerShape[float64], testAssemblerShape[complex128], testAssemblerShape[float32],
					}[i%3](t, dev, s, setup.config.Vendor)
				})
			}
		})
	}
}

// valueKernels neither sort nor write indices.
var valueKernels = []string{"gather", "axpby", "zip", "convert", "set_values", "short_row_values", "long_row_values"}

func TestReassemblyComputesOnlyValues(t *testing.T) {
	dev, host := emulate(t, emulator.Config{}, engine.Config{})
	next, values := redrawn(smallShape, general[complex128])
	assembler := must(dev.NewAssembler())
	first := must(assembler.ToCSR(next()))
	repeat := func() {
		result := must(assembler.ToCSR(next()))
		if !expr.Of(result).Stored.SharesPattern(expr.Of(first).Stored) {
			t.Fatal("a result has index arrays of its own")
		}
		check(t, result.Close())
	}
	repeat()
	const repeats = 50
	before, used := host.Stats(), dev.MemoryInUse()
	for range repeats {
		repeat()
	}
	after := host.Stats()
	for name, n := range after.Launches {
		if n > before.Launches[name] && !slices.Contains(valueKernels, name) {
			t.Errorf("%s was launched", name)
		}
	}
	if bytes := after.UploadBytes - before.UploadBytes; bytes != repeats*16*values || after.Downloads != before.Downloads {
		t.Errorf("%d bytes were uploaded for %d values, with %d downloads", bytes, repeats*values, after.Downloads-before.Downloads)
	}
	if dev.MemoryInUse() != used || after.LiveBytes != before.LiveBytes {
		t.Errorf("%d bytes more are in use, and %d more allocated", dev.MemoryInUse()-used, after.LiveBytes-before.LiveBytes)
	}
}

func TestAssemblerForgetsOldPatterns(t *testing.T) {
	dev, _ := emulate(t, emulator.Config{}, engine.Config{NoSpareBlocks: true})
	assembler, used := must(dev.NewAssembler()), map[int]int{}
	for round := range 10 {
		s := smallShape
		s.rows += round % 2 * 100
		next, _ := redrawn(s, general[float64])
		check(t, must(assembler.ToCSR(next())).Close())
		if now := dev.MemoryInUse(); round < 2 {
			used[s.rows] = now
		} else if now != used[s.rows] {
			t.Errorf("round %d: %d bytes are in use, and were %d", round, now, used[s.rows])
		}
	}
	if check(t, assembler.Close()); dev.MemoryInUse() != 0 {
		t.Errorf("%d bytes are in use after Close", dev.MemoryInUse())
	}
}

func TestEveryAllocationOfAnAssemblerMayFail(t *testing.T) {
	dev, host := emulate(t, emulator.Config{}, engine.Config{NoSpareBlocks: true})
	next, _ := redrawn(smallShape, general[float64])
	other, _ := redrawn(shape{rows: 5, cols: 7, entries: 20, at: uniform}, general[complex64])
	assembler := must(dev.NewAssembler())
	for call, m := range []spargo.Matrix{next(), next(), other(), next()} {
		live := host.Stats().LiveAllocs
		for n := 1; ; n++ {
			host.FailAlloc(n)
			result, err := assembler.ToCSR(m)
			if host.FailAlloc(0); err == nil && n > 1 {
				agreeOnAssembly(t, dev, result, m)
				break
			}
			if now := host.Stats().LiveAllocs; now != live || !errors.Is(err, gpu.ErrOutOfMemory) {
				t.Fatalf("call %d with allocation %d failing left %d allocations: %v", call, n, now-live, err)
			}
		}
	}
}

func TestAssemblerOutlivesItsOperands(t *testing.T) {
	onEachDevice(t, func(t *testing.T, dev *gpu.Device) {
		r := rand.New(rand.NewPCG(7, 7))
		assembler, pattern := must(dev.NewAssembler()), must(dev.Upload(triplets[float64](r, smallShape)))
		for round := range 4 {
			v := must(gpu.NewVector(dev, small[float64](r, smallShape.entries)))
			a := must(gpu.WithValues(pattern, v))
			m := normalEquations(a, spargo.Scale(2, pattern))
			agreeOnAssembly(t, dev, must(assembler.ToCSR(m)), m)
			check(t, errors.Join(v.Close(), a.Close()))
			if _, err := assembler.ToCSR(m); !errors.Is(err, spargo.ErrClosed) {
				t.Errorf("with a closed operand: got %v", err)
			}
			if round == 1 { // the next pattern may land where this one was
				check(t, pattern.Close())
				pattern = must(dev.Upload(triplets[float64](r, smallShape)))
			}
		}
		check(t, errors.Join(assembler.Close(), assembler.Close(), pattern.Close()))
		if _, err := assembler.ToCSR(fill.Identity(1)); !errors.Is(err, spargo.ErrClosed) || dev.MemoryInUse() != 0 {
			t.Errorf("after Close: got %v, with %d bytes in use", err, dev.MemoryInUse())
		}
	})
}

func TestWithValues(t *testing.T) {
	onEachDevice(t, func(t *testing.T, dev *gpu.Device) {
		list := must(coo.New(2, 2, []int32{1, 0, 1}, []int32{0, 1, 1}, []float64{1, 1, 1}))
		for _, c := range []struct {
			pattern      spargo.Matrix
			values, want []complex64
		}{
			{list, []complex64{1, 2i, 3}, []complex64{0, 2i, 1, 3}},
			{must(spargo.ToCSR[float64](list)), []complex64{1, 2i, 3}, []complex64{0, 1, 2i, 3}},
			{must(spargo.ToCSC[float64](list)), []complex64{1, 2i, 3}, []complex64{0, 2i, 1, 3}},
			{must(spargo.ToDense[float64](list)), []complex64{1, 2i, 3, 4}, []complex64{1, 2i, 3, 4}},
			{diag.New([]float32{1, 1}), []complex64{1, 2i}, []complex64{1, 0, 0, 2i}},
		} {
			pattern, v := must(dev.Upload(c.pattern)), must(gpu.NewVector(dev, c.values))
			m := must(gpu.WithValues(pattern, v))
			check(t, errors.Join(v.Write(make([]complex64, v.Len())), v.Close(), pattern.Close()))
			if got := must(spargo.ToDense[complex64](m)).Raw(); !slices.Equal(got, c.want) {
				t.Errorf("over a %T: got %v, want %v", c.pattern, got, c.want)
			}
		}
	})
}

func TestAssemblerAndWithValuesErrors(t *testing.T) {
	here, there := emulatedSetups[0].open(t), emulatedSetups[0].open(t)
	one := diag.New([]float64{1})
	m, far, closed := must(here.Upload(one)), must(there.Upload(one)), must(here.Upload(one))
	v := must(gpu.MakeVector[float64](here, 1))
	check(t, closed.Close())
	for want, errs := range map[error][]error{
		spargo.ErrData: {
			errorOf(gpu.WithValues(m, must(gpu.MakeVector[float64](here, 2)))), errorOf(gpu.WithValues(nil, v)), errorOf(gpu.WithValues[float64](m, nil)),
			errorOf(gpu.WithValues(must(here.Upload(fill.Identity(1))), must(gpu.MakeVector[float64](here, 0)))), errorOf(new(gpu.Assembler).ToCSR(m)),
		},
		spargo.ErrClosed:   {errorOf(gpu.WithValues(closed, v)), errorOf(here.Norm(closed, spargo.NormMax)), errorOf(gpu.RowSums[float64](here, closed))},
		gpu.ErrOtherDevice: {errorOf(gpu.WithValues(far, v)), errorOf(must(here.NewAssembler()).ToCSR(far)), errorOf(gpu.Trace[float64](here, far))},
	} {
		for i, err := range errs {
			if !errors.Is(err, want) {
				t.Errorf("use %d: got %v, want %v", i, err, want)
			}
		}
	}
}
