package gpu_test

import (
	"errors"
	"math"
	"math/cmplx"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/x448/float16"

	"github.com/spargo-la/spargo"
	"github.com/spargo-la/spargo/device"
	"github.com/spargo-la/spargo/gpu"
	"github.com/spargo-la/spargo/internal/devicetest"
	"github.com/spargo-la/spargo/internal/elem"
	"github.com/spargo-la/spargo/promote"
)

func testVectors[T promote.Element](t *testing.T, dev *gpu.Device) {
	r := rand.New(rand.NewPCG(6, 6))
	for _, n := range []int{0, 1, 255, 1025, 5000} {
		x, y, alpha := small[T](r, n), small[T](r, n), elem.Narrow[T](2-1i)
		var dot, squares complex128
		want, got := make([]T, n), make([]T, n)
		for i := range x {
			u, v := elem.Widen(x[i]), elem.Widen(y[i])
			dot, squares = dot+cmplx.Conj(u)*v, squares+cmplx.Conj(u)*u
			want[i] = elem.Narrow[T](elem.Widen(alpha)*u + v)
		}
		dx, dy, copied := must(gpu.NewVector(dev, x)), must(gpu.MakeVector[T](dev, n)), must(gpu.MakeVector[T](dev, n))
		if norm := must(gpu.Norm(dy)); norm != 0 {
			t.Errorf("%T, %d: a new vector has norm %v", alpha, n, norm)
		}
		check(t, dy.Write(y))
		if d, norm := must(gpu.Dot(dx, dy)), must(gpu.Norm(dx)); d != elem.Narrow[T](dot) || norm != math.Sqrt(real(squares)) {
			t.Errorf("%T, %d: dot %v, want %v; norm %v, want √%v", alpha, n, d, dot, norm, squares)
		}
		check(t, errors.Join(gpu.Axpy(dy, alpha, dx), copied.CopyFrom(dy), copied.CopyFrom(copied), copied.Read(got)))
		if !slices.EqualFunc(got, want, func(a, b T) bool { return elem.Widen(a) == elem.Widen(b) }) {
			t.Errorf("%T, %d: Axpy is wrong", alpha, n)
		}
	}
}

func TestVectors(t *testing.T) {
	onEachDevice(t, func(t *testing.T, dev *gpu.Device) {
		testVectors[float16.Float16](t, dev)
		testVectors[float32](t, dev)
		testVectors[float64](t, dev)
		testVectors[complex64](t, dev)
		testVectors[complex128](t, dev)
		for _, unit := range []float64{0x1p-1060, 0x1p-600, 0x1p600, 0x1p1020, math.Inf(1)} {
			if norm := must(gpu.Norm(must(gpu.NewVector(dev, []float64{3 * unit, -4 * unit})))); norm != 5*unit {
				t.Errorf("the norm of (3, −4)·%g is %g", unit, norm)
			}
		}
		two, three := must(gpu.MakeVector[float64](dev, 2)), must(gpu.MakeVector[float64](dev, 3))
		for i, err := range []error{
			two.Read(make([]float64, 3)), two.Write(nil), two.CopyFrom(three), gpu.Axpy(two, 1, three),
			errorOf(gpu.Dot(two, three)), errorOf(gpu.MakeVector[float64](dev, -1)),
		} {
			if !errors.Is(err, spargo.ErrShape) {
				t.Errorf("call %d: got %v", i, err)
			}
		}
		if err := gpu.Axpy(two, 1, nil); !errors.Is(err, spargo.ErrData) {
			t.Errorf("a nil vector: got %v", err)
		}
		if _, err := gpu.MakeVector[float64](dev, math.MaxInt/2); !errors.Is(err, spargo.ErrTooLarge) {
			t.Errorf("a huge vector: got %v", err)
		}
	})
}

func TestHalfArithmeticRoundsOnce(t *testing.T) {
	onEachDevice(t, func(t *testing.T, dev *gpu.Device) {
		half := float16.Fromfloat32
		x, y := must(gpu.NewVector(dev, []float16.Float16{half(300), half(-2)})), must(gpu.MakeVector[float16.Float16](dev, 2))
		// 300·300 is too large for a float16, and 300·300 − 256·300 is not.
		check(t, errors.Join(gpu.Fill(y, half(1)), gpu.Multiply(y, x, y), gpu.Axpby(y, half(300), x, half(-256)), gpu.Scale(y, half(0.25))))
		if sum, one, inf := must(gpu.Sum(y)), must(gpu.Norm1(y)), must(gpu.NormInf(y)); sum != half(3278) || one != 3322 || inf != 3300 {
			t.Errorf("the sum is %v, and the norms are %v and %v", sum, one, inf)
		}
	})
}

func TestAsDevice(t *testing.T) {
	onEachDevice(t, func(t *testing.T, dev *gpu.Device) {
		devicetest.Run(t, device.GPU[float32](dev))
		devicetest.Run(t, device.GPU[complex128](dev))
		if bytes := dev.MemoryInUse(); bytes != 0 {
			t.Errorf("%d bytes are still in use", bytes)
		}
	})
}
