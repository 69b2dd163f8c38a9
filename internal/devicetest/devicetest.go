// Package devicetest is the suite that every device.Device must pass.
package devicetest

import (
	"errors"
	"math"
	"math/cmplx"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/spargo-la/spargo"
	"github.com/spargo-la/spargo/coo"
	"github.com/spargo-la/spargo/dense"
	"github.com/spargo-la/spargo/device"
	"github.com/spargo-la/spargo/fill"
	"github.com/spargo-la/spargo/internal/elem"
	"github.com/spargo-la/spargo/internal/fault"
	"github.com/spargo-la/spargo/promote"
)

// Run tests dev, and closes all that it makes there.
func Run[T promote.Number, V any](t *testing.T, dev device.Device[T, V]) {
	for _, n := range []int{0, 1, 257, 4099} {
		arithmetic(t, dev, n)
	}
	if dev.Memory() <= 0 {
		t.Errorf("the device has %d bytes", dev.Memory())
	}
	notFinite(t, dev)
	matrices(t, dev)
	refusals(t, dev)
}

// integers returns values whose sums and products are exact.
func integers[T promote.Number](r *rand.Rand, n int) []T {
	v := make([]T, n)
	for i := range v {
		v[i] = elem.Narrow[T](complex(float64(r.IntN(9)-4), float64(r.IntN(9)-4)))
	}
	return v
}

func arithmetic[T promote.Number, V any](t *testing.T, dev device.Device[T, V], n int) {
	r := rand.New(rand.NewPCG(1, uint64(n)))
	x, z, got := integers[T](r, n), integers[T](r, n), make([]T, n)
	alpha, beta := elem.Narrow[T](2-1i), elem.Narrow[T](-3+2i)
	dx, dz, y := fault.Must(dev.NewVector(x)), fault.Must(dev.NewVector(z)), fault.Must(dev.MakeVector(n))
	defer device.Close(dx, dz, y)
	expect := func(name string, err error, want func(i int) T) {
		t.Helper()
		err = errors.Join(err, dev.Read(got, y))
		for i := 0; err == nil && i < n; i++ {
			if got[i] != want(i) {
				t.Fatalf("%T, %d, %s: value %d is %v, want %v", alpha, n, name, i, got[i], want(i))
			}
		}
		if err != nil {
			t.Fatalf("%T, %d, %s: %v", alpha, n, name, err)
		}
	}
	expect("MakeVector", nil, func(int) T { return 0 })
	expect("Fill", dev.Fill(y, beta), func(int) T { return beta })
	expect("Write", dev.Write(y, z), func(i int) T { return z[i] })
	expect("Axpby", dev.Axpby(y, alpha, dx, beta), func(i int) T { return alpha*x[i] + beta*z[i] })
	expect("Multiply", dev.Multiply(y, dx, dz), func(i int) T { return x[i] * z[i] })
	expect("Multiply in place", dev.Multiply(y, y, y), func(i int) T { return x[i] * z[i] * x[i] * z[i] })
	expect("Scale", dev.Scale(y, alpha), func(i int) T { return alpha * x[i] * z[i] * x[i] * z[i] })

	var dot, sum complex128
	var squares, magnitudes, largest float64
	for i, v := range x {
		u := elem.Widen(v)
		dot, sum, squares = dot+cmplx.Conj(u)*elem.Widen(z[i]), sum+u, squares+real(cmplx.Conj(u)*u)
		magnitudes, largest = magnitudes+cmplx.Abs(u), max(largest, cmplx.Abs(u))
	}
	if d, s := fault.Must(dev.Dot(dx, dz)), fault.Must(dev.Sum(dx)); elem.Widen(d) != dot || elem.Widen(s) != sum {
		t.Errorf("%T, %d: dot %v and sum %v, want %v and %v", alpha, n, d, s, dot, sum)
	}
	for i, want := range []float64{math.Sqrt(squares), magnitudes, largest} {
		if norm := fault.Must(norms(dev)[i](dx)); !(math.Abs(norm-want) <= float64(n+2)*0x1p-52*want) {
			t.Errorf("%T, %d: norm %d is %v, want %v", alpha, n, i, norm, want)
		}
	}
}

func norms[T promote.Number, V any](dev device.Device[T, V]) []func(V) (float64, error) {
	return []func(V) (float64, error){dev.Norm, dev.Norm1, dev.NormInf}
}

func notFinite[T promote.Number, V any](t *testing.T, dev device.Device[T, V]) {
	x, got := []T{1, elem.Narrow[T](cmplx.NaN()), 2}, make([]T, 3)
	y := fault.Must(dev.NewVector(x))
	x[1] = 3 // y is a copy
	dx := fault.Must(dev.NewVector(x))
	defer device.Close(y, dx)
	for i, norm := range norms(dev) {
		if v := fault.Must(norm(y)); !math.IsNaN(v) {
			t.Errorf("%T: norm %d of a NaN is %v", x, i, v)
		}
	}
	if err := errors.Join(dev.Axpby(y, 1, dx, 0), dev.Read(got, y)); err != nil || !slices.Equal(got, x) {
		t.Errorf("%T: with beta 0, Axpby gives %v, %v", x, got, err)
	}
}

func matrices[T promote.Number, V any](t *testing.T, dev device.Device[T, V]) {
	pattern := fault.Must(dev.Eval(fault.Must(coo.New(2, 2, []int32{1, 0, 1}, []int32{0, 1, 0}, make([]float32, 3)))))
	assembler, op := fault.Must(dev.NewAssembler()), fault.Must(dev.Prepare(fill.Identity(2)))
	values, x, y := fault.Must(dev.NewVector([]T{1, 2, 3})), fault.Must(dev.NewVector([]T{1, 10})), fault.Must(dev.MakeVector(2))
	defer device.Close(pattern, assembler, op, values, x, y)
	for _, s := range []T{1, 2} {
		k := fault.Must(dev.WithValues(pattern, values))
		fault.Check(dev.Scale(values, 2)) // k has a copy
		a, once := fault.Must(assembler.ToCSR(spargo.Add(k, fill.Identity(2)))), fault.Must(dev.ToCSR(k))
		if !fault.Must(spargo.EqualApprox(once, dense.Of([][]T{{0, 2 * s}, {4 * s, 0}}), 0)) || a.Type() != k.Type() {
			t.Errorf("%T: ToCSR gives %v, and the assembler %v", s, once, a)
		}
		got := make([]T, 2)
		err := errors.Join(op.Update(a), dev.MulVec(y, k, x), device.Close(k, a, once), op.MulVecAdd(y, 1, x, 1), dev.Sync(), dev.Read(got, y))
		if want := []T{1 + 40*s, 10 + 8*s}; err != nil || !slices.Equal(got, want) {
			t.Errorf("%T: the products give %v and %v, want %v", s, got, err, want)
		}
	}
}

func refusals[T promote.Number, V any](t *testing.T, dev device.Device[T, V]) {
	two, three, m := fault.Must(dev.MakeVector(2)), fault.Must(dev.MakeVector(3)), fault.Must(dev.ToCSR(fill.Identity(2)))
	defer device.Close(two, three, m)
	bad := spargo.Add(m, fill.Identity(3))
	for want, errs := range map[error][]error{
		spargo.ErrShape: {
			dev.Read(make([]T, 3), two), dev.Write(two, nil), dev.Axpby(two, 1, three, 1), dev.Multiply(two, two, three),
			dev.Multiply(two, three, two), errorOf(dev.Dot(two, three)), errorOf(dev.MakeVector(-1)), errorOf(dev.ToCSR(bad)),
		},
		spargo.ErrData:     {errorOf(dev.WithValues(m, three)), errorOf(dev.WithValues(spargo.Scale(2, m), two)), errorOf(dev.WithValues(nil, two))},
		spargo.ErrTooLarge: {errorOf(dev.MakeVector(math.MaxInt / 2))},
	} {
		for i, err := range errs {
			if !errors.Is(err, want) {
				t.Errorf("call %d: got %v, want %v", i, err, want)
			}
		}
	}
	if op, err := dev.Prepare(bad); op != nil || !errors.Is(err, spargo.ErrShape) {
		t.Errorf("Prepare gives %v and %v", op, err)
	}
}

func errorOf[T any](_ T, err error) error { return err }
