package gpu_test

import (
	"errors"
	"math/rand/v2"
	"runtime"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/x448/float16"

	"github.com/spargo-la/spargo"
	"github.com/spargo-la/spargo/dense"
	"github.com/spargo-la/spargo/diag"
	"github.com/spargo-la/spargo/fill"
	"github.com/spargo-la/spargo/gpu"
	"github.com/spargo-la/spargo/gpu/internal/emulator"
	"github.com/spargo-la/spargo/gpu/internal/engine"
	"github.com/spargo-la/spargo/kron"
	"github.com/spargo-la/spargo/solve"
)

// busyExpression is 12×12 and takes nearly every kind of step.
func busyExpression() spargo.Matrix {
	r := rand.New(rand.NewPCG(4, 4))
	a := triplets[float16.Float16](r, shape{rows: 4, cols: 4, entries: 9, at: uniform})
	k := kron.Product(a, diag.New([]complex64{1, 0, 2i}))
	block := must(dense.New(12, 12, small[float64](r, 144)))
	return spargo.Add(spargo.Mul(k, spargo.Adjoint(k)), spargo.Prune(spargo.Mul(block, k), 1), spargo.Scale(2, fill.Identity(12)))
}

// rearranged takes a 12×12 matrix through every kind of join and slice.
func rearranged(m spargo.Matrix) spargo.Matrix {
	upper := spargo.Triu(m, 1)
	joined := spargo.Block([][]spargo.Matrix{{upper, spargo.Hadamard(upper, m), fill.Zero(12, 5000)}, {nil, m, nil}})
	return spargo.SelectCols(spargo.Select(spargo.Slice(joined, 1, 20, 0, 5024), []int{3, 3, 15}, []int{20, 7, 4000, 20}), []int{1, 0})
}

func TestEveryAllocationMayFail(t *testing.T) {
	for _, vendor := range []bool{false, true} {
		dev, host := emulate(t, emulator.Config{}, engine.Config{Vendor: vendor, NoSpareBlocks: true})
		m := busyExpression()
		x, y := must(gpu.MakeVector[complex128](dev, 12)), must(gpu.MakeVector[complex128](dev, 12))
		op, pair := must(gpu.Prepare[complex128](dev, fill.Identity(12))), must(gpu.MakeVector[float64](dev, 2))
		for name, work := range map[string]func() error{
			"Eval":        func() error { r, err := dev.Eval(m); return errors.Join(err, r.Close()) },
			"MulVec":      func() error { return gpu.MulVec(y, m, x) },
			"Prepare":     func() error { o, err := gpu.Prepare[complex128](dev, m); return errors.Join(err, o.Close()) },
			"Update":      func() error { return errors.Join(op.Update(m), op.MulVec(y, x), op.Update(fill.Identity(12))) },
			"Rearranging": func() error { r, err := dev.Eval(rearranged(m)); return errors.Join(err, r.Close()) },
			"Diagonal":    func() error { v, err := gpu.Diagonal[complex128](dev, m, 1); return errors.Join(err, v.Close()) },
			"ColSums":     func() error { v, err := gpu.ColSums[complex128](dev, m); return errors.Join(err, v.Close()) },
			"Trace":       func() error { return errorOf(gpu.Trace[complex128](dev, m)) },
			"Norm":        func() error { return errorOf(dev.Norm(m, spargo.NormOne)) },
			"IsHermitian": func() error { return errorOf(dev.IsHermitian(m, 0.5)) },
			"Solve": func() error {
				jacobi, err := solve.Jacobi(diag.New([]float64{1, 2}), pair)
				if err != nil {
					return err
				}
				return errors.Join(errorOf(solve.Lanczos(t.Context(), jacobi, []*gpu.Vector[float64]{pair}, nil)), jacobi.Close())
			},
			"Vector": func() error { v, err := gpu.NewVector(dev, []float32{1}); return errors.Join(err, v.Close()) },
		} {
			live := host.Stats().LiveAllocs
			for n := 1; ; n++ {
				host.FailAlloc(n)
				err := work()
				host.FailAlloc(0)
				if now := host.Stats().LiveAllocs; now != live {
					t.Fatalf("%s with allocation %d failing left %d allocations", name, n, now-live)
				}
				if err == nil && n > 1 {
					break
				}
				if !errors.Is(err, gpu.ErrOutOfMemory) {
					t.Fatalf("%s with allocation %d failing: %v", name, n, err)
				}
			}
			agree(t, dev, "after failures in "+name, m)
		}
	}
}

func TestOpenFreesAllIfMemoryRunsOut(t *testing.T) {
	for n := 1; ; n++ {
		host := newEmulator(t, emulator.Config{})
		host.FailAlloc(n)
		dev, err := gpu.OpenOn(host, engine.Config{})
		check(t, dev.Close())
		if live := host.Stats().LiveAllocs; live != 0 || err != nil && !errors.Is(err, gpu.ErrOutOfMemory) {
			t.Fatalf("allocation %d failing: %d left, error %v", n, live, err)
		}
		if err == nil {
			return
		}
	}
}

func TestForgottenObjectsAreReclaimed(t *testing.T) {
	dev, _ := emulate(t, emulator.Config{Memory: 16 << 20}, engine.Config{})
	d := diag.New(make([]float64, 1<<18))
	kept := spargo.Transpose(must(dev.Upload(diag.New([]float64{1, 2}))))
	for range 20 { // 120 MiB through a device with 16
		must(dev.Upload(d))
		must(gpu.MakeVector[float64](dev, 1<<18))
		must(gpu.Prepare[float64](dev, d))
	}
	agree(t, dev, "a matrix that only an expression refers to", kept)
	check(t, dev.Trim())
	if used := dev.MemoryInUse(); used > 1024 {
		t.Errorf("%d bytes are still in use", used)
	}
}

func TestForgottenDeviceIsReclaimed(t *testing.T) {
	host := newEmulator(t, emulator.Config{})
	must(gpu.MakeVector[float64](must(gpu.OpenOn(host, engine.Config{})), 100))
	for range 10000 {
		if runtime.GC(); host.Stats().LiveAllocs == 0 {
			return
		}
		time.Sleep(time.Millisecond) // cleanups run on a goroutine of their own
	}
	t.Error("the device's memory was never freed")
}

func TestCloseAndUseAfterClose(t *testing.T) {
	onEachDevice(t, func(t *testing.T, dev *gpu.Device) {
		host := must(spargo.ToCSR[float64](dense.Of([][]float64{{1, 2}, {0, 3}})))
		m, x, y := must(dev.Upload(host)), must(gpu.NewVector(dev, []float64{1, 1})), must(gpu.MakeVector[float64](dev, 2))
		scaled, op, pending := must(dev.Eval(spargo.Scale(2, m))), must(gpu.Prepare[float64](dev, m)), spargo.Transpose(m)
		check(t, errors.Join(m.Close(), m.Close()))

		got := make([]float64, 2)
		if check(t, errors.Join(op.MulVec(y, x), y.Read(got))); !slices.Equal(got, []float64{3, 3}) {
			t.Errorf("an operator gives %v once its operand is closed", got)
		}
		if v := must(spargo.ToCSR[float64](scaled)).At(0, 1); v != 4 {
			t.Errorf("a result that shares a closed matrix's pattern has %v", v)
		}
		wantClosed := func(errs ...error) {
			t.Helper()
			for i, err := range errs {
				if !errors.Is(err, spargo.ErrClosed) {
					t.Errorf("use %d: got %v", i, err)
				}
			}
		}
		wantClosed(spargo.Check(pending), errorOf(dev.Eval(pending)), errorOf(spargo.Eval(m)), gpu.MulVec(y, m, x), op.Update(m),
			errorOf(dev.Eval(spargo.Mul(m, fill.Zero(2, 2)))))
		check(t, errors.Join(x.Close(), x.Close()))
		wantClosed(x.Read(got), x.Write(got), op.MulVec(y, x), gpu.Axpy(y, 1, x), errorOf(gpu.Norm(x)))
		check(t, errors.Join(op.Close(), op.Close(), scaled.Close(), y.Close()))
		wantClosed(op.MulVec(y, x), op.Update(host))
		if used := dev.MemoryInUse(); used != 0 {
			t.Errorf("%d bytes are in use with everything closed", used)
		}
	})
}

func TestClosedDevice(t *testing.T) {
	dev, _ := emulate(t, emulator.Config{}, engine.Config{})
	m, v := must(dev.Upload(diag.New([]float32{1}))), must(gpu.MakeVector[float32](dev, 1))
	check(t, errors.Join(dev.Close(), dev.Close(), m.Close(), v.Close()))
	for i, err := range []error{dev.Sync(), errorOf(dev.Eval(fill.Identity(1))), errorOf(spargo.Eval(m)), v.Write([]float32{1})} {
		if !errors.Is(err, spargo.ErrClosed) {
			t.Errorf("use %d: got %v", i, err)
		}
	}
}

func errorOf[T any](_ T, err error) error { return err }

func TestOperandsOnAnotherDevice(t *testing.T) {
	here, _ := emulate(t, emulator.Config{}, engine.Config{})
	there, _ := emulate(t, emulator.Config{}, engine.Config{})
	m, far := must(there.Upload(diag.New([]float64{1}))), must(gpu.MakeVector[float64](there, 1))
	x, y := must(gpu.MakeVector[float64](here, 1)), must(gpu.MakeVector[float64](here, 1))
	op := must(gpu.Prepare[float64](here, fill.Identity(1)))
	for i, err := range []error{
		errorOf(here.Eval(m)), errorOf(gpu.Prepare[float64](here, m)), gpu.MulVec(y, m, x), gpu.MulVec(y, fill.Identity(1), far),
		op.MulVec(far, x), op.Update(m), gpu.Axpy(y, 1, far), errorOf(gpu.Dot(far, x)),
	} {
		if !errors.Is(err, gpu.ErrOtherDevice) {
			t.Errorf("use %d: got %v", i, err)
		}
	}
}

func TestGoroutinesShareADevice(t *testing.T) {
	for _, s := range []setup{cardSetups[0], cardSetups[2], emulatedSetups[0]} {
		t.Run(s.name, func(t *testing.T) {
			dev := s.open(t)
			shared, doomed := must(dev.Eval(busyExpression())), must(dev.Eval(busyExpression()))
			var wg sync.WaitGroup
			for g := range 64 {
				wg.Go(func() {
					m := spargo.Add(spargo.Scale(g, shared), spargo.Transpose(shared))
					agree(t, dev, "a sum", m)
					agreeOnProducts[complex128](t, dev, "a sum", m, 1+g%2)
					if err := errors.Join(errorOf(dev.Eval(spargo.Conj(doomed))), doomed.Close()); err != nil && !errors.Is(err, spargo.ErrClosed) {
						t.Error(err)
					}
				})
			}
			wg.Wait()
		})
	}
}

func TestNewScalarsCompileAndUploadNothing(t *testing.T) {
	dev, host := emulate(t, emulator.Config{}, engine.Config{})
	r := rand.New(rand.NewPCG(5, 5))
	h0, h1 := triplets[float64](r, shape{rows: 6, cols: 6, entries: 12, at: uniform}), triplets[complex64](r, shape{rows: 3, cols: 3, entries: 5, at: uniform})
	at := func(f complex128) spargo.Matrix {
		inner := spargo.Add(spargo.Transpose(h1), spargo.Scale(f, h1))
		return spargo.Add(h0, spargo.Scale(f, spargo.Adjoint(h0)), kron.Product(spargo.Scale(f, fill.Identity(2)), h1), kron.Product(inner, fill.Identity(2)))
	}
	x, got, want := small[complex128](r, 6), make([]complex128, 6), make([]complex128, 6)
	dx, dy, op := must(gpu.NewVector(dev, x)), must(gpu.MakeVector[complex128](dev, 6)), must(gpu.Prepare[complex128](dev, at(1)))
	check(t, op.MulVec(dy, dx))
	before, used := host.Stats(), dev.MemoryInUse()
	for _, f := range []complex128{0.5, 0, -2i, 1} {
		check(t, errors.Join(op.Update(at(f)), op.MulVec(dy, dx), dy.Read(got), spargo.MulVec(want, must(spargo.Eval(at(f))), x)))
		if !slices.Equal(got, want) {
			t.Errorf("f = %v: got %v, want %v", f, got, want)
		}
	}
	if after := host.Stats(); after.Uploads != before.Uploads || after.Loads != before.Loads || dev.MemoryInUse() != used {
		t.Errorf("%d uploads, %d modules and %d bytes more", after.Uploads-before.Uploads, after.Loads-before.Loads, dev.MemoryInUse()-used)
	}
}

func TestProductWorkspaceFollowsTheResult(t *testing.T) {
	const n = 160
	ones := must(spargo.ToCSR[float64](must(dense.New(n, n, slices.Repeat([]float64{1}, n*n)))))
	for vendor, most := range map[bool]int{false: 2 << 20, true: 30 << 20} {
		dev, host := emulate(t, emulator.Config{}, engine.Config{Vendor: vendor, NoSpareBlocks: true})
		agree(t, dev, "ones squared", spargo.Mul(ones, ones))
		if peak := host.Stats().PeakBytes; peak > most {
			t.Errorf("vendor %t: the peak was %d bytes", vendor, peak)
		}
	}
}

func TestNearlyEmptyProductNeedsOneWordForEachRow(t *testing.T) {
	const rows = 100_000
	r := rand.New(rand.NewPCG(17, 17))
	dev, host := emulate(t, emulator.Config{}, engine.Config{NoSpareBlocks: true})
	a, b := shape{rows: rows, cols: 9, entries: 20, at: uniform}, shape{rows: 9, cols: 9, entries: 20, at: uniform}
	agree(t, dev, "product", spargo.Mul(must(spargo.ToCSR[float64](triplets[float64](r, a))), triplets[float64](r, b)))
	if peak, offsets := host.Stats().PeakBytes, 4*rows; peak > 3*offsets*11/10 { // with the operand's and the result's
		t.Errorf("the peak was %d bytes, where offsets take %d", peak, offsets)
	}
}

func TestBlockProductWorkspaceFollowsItsOperands(t *testing.T) {
	const rows, inner, k = 8, 2048, 256
	dev, host := emulate(t, emulator.Config{}, engine.Config{NoSpareBlocks: true})
	ones := func(rows, cols int) spargo.Matrix {
		return must(dense.New(rows, cols, slices.Repeat([]float32{1}, rows*cols)))
	}
	agree(t, dev, "wide product", spargo.Mul(ones(rows, inner), ones(inner, k)))
	if peak, operands := host.Stats().PeakBytes, 4*(rows+k)*inner; peak > operands*11/10 {
		t.Errorf("the peak was %d bytes, for operands of %d", peak, operands)
	}
}
