package gpu_test

import (
	"errors"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/spargo-la/spargo"
	"github.com/spargo-la/spargo/csr"
	"github.com/spargo-la/spargo/dense"
	"github.com/spargo-la/spargo/fill"
	"github.com/spargo-la/spargo/gpu"
	"github.com/spargo-la/spargo/gpu/internal/emulator"
	"github.com/spargo-la/spargo/gpu/internal/engine"
	"github.com/spargo-la/spargo/internal/elem"
	"github.com/spargo-la/spargo/kron"
	"github.com/spargo-la/spargo/solve"
)

// insulatedCube is a singular Laplacian.
func insulatedCube(n int) spargo.Matrix {
	difference := must(csr.ConstBanded(n-1, n, []int{0, 1}, []float32{-1, 1}))
	chain := spargo.Mul(spargo.Transpose(difference), difference)
	return must(spargo.Eval(kron.Sum(chain, chain, chain)))
}

func waves[T elem.Number](n int) []T {
	v := make([]T, n)
	for i := range v {
		v[i] = elem.Narrow[T](complex(2+math.Sin(float64(i*i)), math.Cos(float64(i))))
	}
	return v
}

// convergesLikeTheHost solves with a right-hand side in a's range, and checks that no
// memory is left. The devices group rows differently, so their counts need not be equal.
func convergesLikeTheHost[T elem.Number](t *testing.T, dev *gpu.Device, a spargo.Matrix, settings *solve.MultigridSettings) {
	t.Helper()
	n, _ := a.Dims()
	rhs := make([]T, n)
	check(t, spargo.MulVec(rhs, a, waves[T](n)))
	op, x, b := must(gpu.Prepare[T](dev, a)), must(gpu.MakeVector[T](dev, n)), must(gpu.NewVector(dev, rhs))
	m, err := solve.Multigrid(a, x, settings)
	check(t, err)
	result, err := solve.CG(t.Context(), op, x, b, &solve.Settings[*gpu.Vector[T]]{Preconditioner: m})
	check(t, errors.Join(err, m.Close(), op.Close(), x.Close(), b.Close()))
	if bytes := dev.MemoryInUse(); bytes != 0 {
		t.Errorf("%d bytes are still in use", bytes)
	}
	host := must(solve.CG(t.Context(), must(spargo.Prepare[T](a)), make([]T, n), rhs,
		&solve.Settings[[]T]{Preconditioner: must(solve.Multigrid(a, rhs, settings))}))
	if result.Iterations > host.Iterations*3/2 {
		t.Errorf("CG took %d iterations, and %d on the host", result.Iterations, host.Iterations)
	}
}

func TestMultigridOnDevices(t *testing.T) {
	chain := must(csr.ConstBanded(24, 24, []int{-1, 0, 1}, []complex128{-1 + 0.01i, 2, -1 - 0.01i}))
	pair, signs := dense.Of([][]float64{{2, 1}, {1, 2}}), dense.Of(slices.Repeat([][]float64{{1, 1, 2}, {1, -1, 0}}, 343))
	onEachDevice(t, func(t *testing.T, dev *gpu.Device) {
		convergesLikeTheHost[float64](t, dev, spargo.BlockDiag(insulatedCube(9), fill.Identity(5), fill.Zero(2, 2)), nil)
		convergesLikeTheHost[complex128](t, dev, kron.Sum(chain, spargo.Scale(1e-3, chain)), nil)
		convergesLikeTheHost[float64](t, dev, fill.Identity(300), nil)
		convergesLikeTheHost[float64](t, dev, kron.Product(insulatedCube(7), pair), &solve.MultigridSettings{BlockSize: 2, NullSpace: signs})
		x := must(gpu.MakeVector[float64](dev, 3))
		for v, kind := range map[float64]error{0: spargo.ErrSingular, math.Inf(1): spargo.ErrData} {
			_, err := solve.Multigrid(dense.Of([][]float64{{1, 0, 0}, {1, v, 0}, {1, 0, v}}), x, nil)
			if !errors.Is(err, kind) || !strings.Contains(err.Error(), "row 1") {
				t.Errorf("got %v, want %v for row 1", err, kind)
			}
		}
	})
}

func TestMultigridStaysOnTheDeviceAndRepeats(t *testing.T) {
	const n = 24 * 24 * 24
	var cycles [2][]float32
	for i := range cycles {
		dev, host := emulate(t, emulator.Config{Wave: 32, Reverse: i > 0}, engine.Config{})
		a, x, y := must(dev.Upload(insulatedCube(24))), must(gpu.NewVector(dev, waves[float32](n))), must(gpu.MakeVector[float32](dev, n))
		before := host.Stats()
		m := must(solve.Multigrid(a, x, nil))
		built := host.Stats()
		if bytes := built.DownloadBytes + built.UploadBytes - before.DownloadBytes - before.UploadBytes; bytes > 4*n || built.VendorCalls > 0 {
			t.Errorf("the set-up moved %d bytes and made %d vendor calls", bytes, built.VendorCalls)
		}
		check(t, m.Update(a))
		updated := host.Stats()
		if bytes := updated.DownloadBytes + updated.UploadBytes - built.DownloadBytes - built.UploadBytes; bytes > 4*n {
			t.Errorf("an update moved %d bytes", bytes)
		}
		check(t, errors.Join(a.Close(), m.MulVec(y, x)))
		if after := host.Stats(); after.Downloads != updated.Downloads || after.Uploads != updated.Uploads {
			t.Error("a cycle waited for the host")
		}
		cycles[i] = make([]float32, n)
		check(t, y.Read(cycles[i]))
	}
	if !slices.Equal(cycles[0], cycles[1]) {
		t.Error("the order of threads changes the cycle")
	}
}

// An update to 4·a, which rounds nothing, divides the result by 4.
func TestPreconditionersTakeNewValues(t *testing.T) {
	type vector = *gpu.Vector[float64]
	const n = 9 * 9 * 9
	a := spargo.Add(insulatedCube(9), fill.Identity(n))
	multigrid := func(a spargo.Matrix, like vector) (*solve.Preconditioner[vector], error) {
		ones := must(dense.New(n, 1, slices.Repeat([]float64{1}, n)))
		return solve.Multigrid(a, like, &solve.MultigridSettings{NullSpace: ones})
	}
	for _, s := range []setup{cardSetups[0], emulatedSetups[0]} {
		t.Run(s.name, func(t *testing.T) {
			dev := s.open(t)
			for i, build := range []func(spargo.Matrix, vector) (*solve.Preconditioner[vector], error){multigrid, solve.Jacobi[vector], solve.ILU0[vector]} {
				stored, like := must(dev.Eval(a)), must(gpu.MakeVector[float64](dev, n))
				m := must(build(stored, like))
				x, y := must(gpu.NewVector(dev, waves[float64](n))), must(gpu.MakeVector[float64](dev, n))
				before, after := make([]float64, n), make([]float64, n)
				check(t, errors.Join(like.Close(), m.MulVec(y, x), y.Read(before), m.Update(spargo.Scale(2, stored))))
				held := dev.MemoryInUse()
				check(t, m.Update(spargo.Scale(4, stored)))
				if err := m.Update(spargo.Scale(math.NaN(), stored)); !errors.Is(err, spargo.ErrData) || dev.MemoryInUse() != held {
					t.Errorf("%d: NaN gives %v, and %d bytes in use after %d", i, err, dev.MemoryInUse(), held)
				}
				check(t, errors.Join(stored.Close(), m.MulVec(y, x), y.Read(after), m.Close(), x.Close(), y.Close()))
				if !slices.EqualFunc(before, after, func(u, v float64) bool { return u == 4*v }) || dev.MemoryInUse() != 0 {
					t.Errorf("%d: %v became %v, and %d bytes are still in use", i, before[:3], after[:3], dev.MemoryInUse())
				}
			}
		})
	}
}

func TestIncompleteFactorsOnDevices(t *testing.T) {
	a, in := spargo.Add(insulatedCube(4), fill.Identity(64)), waves[complex128](64)
	for _, s := range []setup{cardSetups[0], emulatedSetups[0]} {
		t.Run(s.name, func(t *testing.T) {
			dev := s.open(t)
			stored, x, y := must(dev.Eval(a)), must(gpu.NewVector(dev, in)), must(gpu.MakeVector[complex128](dev, 64))
			got, want := make([]complex128, 64), make([]complex128, 64)
			check(t, must(solve.ILU0(a, in)).MulVec(want, in))
			for _, m := range []*solve.Preconditioner[*gpu.Vector[complex128]]{must(solve.ILU0(stored, x)), must(solve.IC0(stored, x))} {
				check(t, errors.Join(m.MulVec(y, x), y.Read(got), m.Close()))
				if !must(spargo.EqualApprox(must(dense.New(64, 1, got)), must(dense.New(64, 1, want)), 1e-13)) {
					t.Errorf("got %v, and the host has %v", got, want)
				}
			}
		})
	}
}
