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
	"github.com/spargo-la/spargo/gpu"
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
