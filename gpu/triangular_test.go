package gpu_test

import (
	"errors"
	"fmt"
	"log"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/x448/float16"

	"github.com/spargo-la/spargo"
	"github.com/spargo-la/spargo/csr"
	"github.com/spargo-la/spargo/dense"
	"github.com/spargo-la/spargo/gpu"
	"github.com/spargo-la/spargo/gpu/internal/driver"
	"github.com/spargo-la/spargo/gpu/internal/emulator"
	"github.com/spargo-la/spargo/gpu/internal/engine"
	"github.com/spargo-la/spargo/internal/conformance"
	"github.com/spargo-la/spargo/promote"
)

type deviceSolver[T promote.Element] struct {
	*gpu.Triangular[T]
	vectors deviceVectors[T]
}

func solverOn[T promote.Element](dev *gpu.Device) func(spargo.Matrix) (conformance.Solver, error) {
	return func(m spargo.Matrix) (conformance.Solver, error) {
		t, err := gpu.PrepareTriangular[T](dev, m)
		return deviceSolver[T]{t, deviceVectors[T]{dev: dev}}, err
	}
}

func (s deviceSolver[T]) SolveBlock(x, b []complex128, k int) error {
	return s.vectors.with(x, b, func(x, b *gpu.Vector[T]) error { return s.Triangular.SolveBlock(x, b, k) })
}

func TestTriangular(t *testing.T) {
	for _, s := range append(cardSetups, emulatedSetups...) {
		t.Run(s.name, func(t *testing.T) {
			s.config.NarrowLimit = 0 // solves refuse 64-bit offsets
			e := onDevice{Device: s.open(t), checks: 150}
			if s.host != nil {
				e.checks = 30
			}
			conformance.RunTriangular(t, e, conformance.Solvers{
				promote.Float16:    solverOn[float16.Float16](e.Device),
				promote.Float32:    solverOn[float32](e.Device),
				promote.Float64:    solverOn[float64](e.Device),
				promote.Complex64:  solverOn[complex64](e.Device),
				promote.Complex128: solverOn[complex128](e.Device),
			})
			if used := e.MemoryInUse(); used != 0 {
				t.Errorf("%d bytes leaked", used)
			}
		})
	}
}

// differences is the lower triangle whose solve takes running sums.
func differences(n int) *csr.Matrix[float64] {
	return must(csr.ConstBanded(n, n, []int{-1, 0}, []float64{-1, 1}))
}

func TestTriangularWithWideOffsets(t *testing.T) {
	for _, s := range []setup{cardSetups[1], emulatedSetups[2]} {
		t.Run(s.name, func(t *testing.T) {
			dev := s.open(t)
			if _, err := gpu.PrepareTriangular[float64](dev, differences(9)); !errors.Is(err, spargo.ErrTooLarge) || !strings.Contains(err.Error(), "64-bit") {
				t.Errorf("got %v", err)
			}
			if used := dev.MemoryInUse(); used != 0 {
				t.Errorf("%d bytes leaked", used)
			}
		})
	}
}

func TestTriangularOutlivesItsOperandUntilClose(t *testing.T) {
	for _, s := range []setup{cardSetups[0], cardSetups[2], emulatedSetups[1]} {
		t.Run(s.name, func(t *testing.T) {
			const n = 5000
			dev := s.open(t)
			m, x := must(dev.Upload(differences(n))), must(gpu.NewVector(dev, slices.Repeat([]float64{1}, n)))
			tri, got := must(gpu.PrepareTriangular[float64](dev, m)), make([]float64, n)
			check(t, errors.Join(m.Close(), tri.Solve(x, x), x.Read(got)))
			for i, v := range got {
				if v != float64(i+1) {
					t.Fatalf("x[%d] is %v", i, v)
				}
			}
			check(t, errors.Join(tri.Close(), tri.Close(), (*gpu.Triangular[float64])(nil).Close()))
			if err := tri.Solve(x, x); !errors.Is(err, spargo.ErrClosed) {
				t.Errorf("a solve after Close: %v", err)
			}
			if check(t, x.Close()); dev.MemoryInUse() != 0 {
				t.Errorf("%d bytes leaked", dev.MemoryInUse())
			}
		})
	}
}

// watchedSolves is a device that counts the vendor's analyses, and can spoil them.
type watchedSolves struct {
	*emulator.Device
	made, open int
	wrong      bool
}

func (d *watchedSolves) Sparse() (driver.Sparse, error) {
	s, err := d.Device.Sparse()
	return watchedSparse{s, d}, err
}

type watchedSparse struct {
	driver.Sparse
	device *watchedSolves
}

func (s watchedSparse) Triangular(a driver.CSR, lower bool, k int, alloc driver.Allocator) (driver.Solver, error) {
	solver, err := s.Sparse.Triangular(a, lower, k, alloc)
	if err == nil {
		s.device.made++
		s.device.open++
	}
	return watchedSolver{solver, s.device}, err
}

type watchedSolver struct {
	driver.Solver
	device *watchedSolves
}

func (s watchedSolver) Solve(x, b driver.Ptr) error {
	if s.device.wrong {
		return nil
	}
	return s.Solver.Solve(x, b)
}

func (s watchedSolver) Close() error {
	s.device.open--
	return s.Solver.Close()
}

func watchSolves(t *testing.T) (*gpu.Device, *watchedSolves) {
	host := &watchedSolves{Device: newEmulator(t, emulator.Config{})}
	dev := must(gpu.OpenOn(host, engine.Config{NoSpareBlocks: true}))
	t.Cleanup(func() {
		if check(t, dev.Close()); host.open != 0 || host.Stats().LiveAllocs != 0 || host.Stats().Faults != 0 {
			t.Errorf("after Close: %d analyses are open, and %+v", host.open, host.Stats())
		}
	})
	return dev, host
}

func TestAnalysesAreKeptUntilForgotten(t *testing.T) {
	dev, host := watchSolves(t)
	x, block := must(gpu.MakeVector[float64](dev, 4)), must(gpu.MakeVector[float64](dev, 12))
	used := dev.MemoryInUse()
	tri := must(gpu.PrepareTriangular[float64](dev, differences(4)))
	check(t, tri.SolveBlock(block, block, 3))
	made := host.made
	check(t, errors.Join(tri.Solve(x, x), tri.SolveBlock(block, block, 3), tri.Solve(x, x)))
	if host.made != made || host.open != 2 {
		t.Errorf("widths met before made %d more analyses, and %d are open", host.made-made, host.open)
	}
	if check(t, dev.Trim()); host.open != 0 || dev.MemoryInUse() != used {
		t.Errorf("a forgotten matrix keeps %d analyses and %d bytes", host.open, dev.MemoryInUse()-used)
	}
	runtime.KeepAlive([]any{x, block})
}

func TestWrongVendorSolvesAreRefused(t *testing.T) {
	dev, host := watchSolves(t)
	tri, block := must(gpu.PrepareTriangular[float64](dev, differences(4))), must(gpu.MakeVector[float64](dev, 8))
	host.wrong = true
	for i, err := range []error{errorOf(gpu.PrepareTriangular[complex128](dev, spargo.Scale(1i, differences(4)))), tri.SolveBlock(block, block, 2)} {
		if !errors.Is(err, gpu.ErrDevice) || !strings.Contains(err.Error(), "triangular") {
			t.Errorf("call %d: got %v", i, err)
		}
	}
}

func TestEveryAllocationOfASolveMayFail(t *testing.T) {
	// This is transposed, widened, and rid of a zero on the other side.
	half := spargo.Convert(must(csr.New(2, 2, []int{0, 2, 4}, []int32{0, 1, 0, 1}, []float32{1, 0, 1, 2})), promote.Float16)
	halves := func(v ...float32) (h []float16.Float16) {
		for _, f := range v {
			h = append(h, float16.Fromfloat32(f))
		}
		return h
	}
	for n, failed := 1, true; failed; n++ {
		dev, host := watchSolves(t) // a new one, so that the first-use checks fail too
		x := must(gpu.NewVector(dev, halves(4, 6, 6, 8)))
		used, once := dev.MemoryInUse(), false
		retry := func(work func() error) {
			if err := work(); err != nil {
				if !errors.Is(err, gpu.ErrOutOfMemory) {
					t.Fatalf("allocation %d failing: %v", n, err)
				}
				once = true
				host.FailAlloc(0)
				check(t, work())
			}
		}
		var tri *gpu.Triangular[float16.Float16]
		host.FailAlloc(n)
		retry(func() (err error) {
			tri, err = gpu.PrepareTriangular[float16.Float16](dev, spargo.Transpose(half))
			return err
		})
		retry(func() error { return tri.SolveBlock(x, x, 2) })
		host.FailAlloc(0)
		got := make([]float16.Float16, 4)
		check(t, errors.Join(x.Read(got), tri.Close()))
		if !slices.Equal(got, halves(1, 2, 3, 4)) || dev.MemoryInUse() != used || host.open != 0 {
			t.Fatalf("allocation %d failing: got %v, with %d bytes and %d analyses left", n, got, dev.MemoryInUse()-used, host.open)
		}
		if failed = once; !failed && n == 1 {
			t.Fatal("no allocation failed")
		}
		check(t, dev.Close())
	}
}

func ExamplePrepareTriangular() {
	dev, err := gpu.Open()
	if err != nil {
		log.Fatal(err)
	}
	defer dev.Close()

	l, err := gpu.PrepareTriangular[float64](dev, dense.Of([][]float64{{2, 0}, {1, 3}}))
	if err != nil {
		log.Panic(err)
	}
	defer l.Close()
	values := []float64{2, 7}
	x, err := gpu.NewVector(dev, values)
	if err != nil {
		log.Panic(err)
	}
	defer x.Close()
	if err := errors.Join(l.Solve(x, x), x.Read(values)); err != nil {
		log.Panic(err)
	}
	fmt.Println(values) // [1 2]
}
