package gpu_test

import (
	"errors"
	"math"
	"math/rand/v2"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/spargo-la/spargo"
	"github.com/spargo-la/spargo/csr"
	"github.com/spargo-la/spargo/dense"
	"github.com/spargo-la/spargo/diag"
	"github.com/spargo-la/spargo/fill"
	"github.com/spargo-la/spargo/gpu"
	"github.com/spargo-la/spargo/kron"
	"github.com/spargo-la/spargo/promote"
)

// largeCard is a setup's card, if it has the memory and the test has the time.
func largeCard(t *testing.T, s setup, gigabytes int) *gpu.Device {
	t.Helper()
	dev := s.open(t)
	if testing.Short() || dev.Info().Memory < gigabytes<<30 {
		t.Skipf("this test needs a GPU with %d GiB, and no -short", gigabytes)
	}
	return dev
}

func times[T promote.Element](t *testing.T, dev *gpu.Device, m spargo.Matrix, x []T) []T {
	t.Helper()
	rows, _ := m.Dims()
	y := make([]T, rows)
	dx, dy := must(gpu.NewVector(dev, x)), must(gpu.MakeVector[T](dev, rows))
	check(t, errors.Join(gpu.MulVec(dy, m, dx), dy.Read(y), dx.Close(), dy.Close()))
	return y
}

func TestLargeKronSumAndProduct(t *testing.T) {
	dev, r := largeCard(t, cardSetups[0], 48), rand.New(rand.NewPCG(7, 7))
	const n = 2000
	sparse := func(entries int) *csr.Matrix[float32] {
		return must(spargo.ToCSR[float32](triplets[float32](r, shape{rows: n, cols: n, entries: entries, at: uniform})))
	}
	a, b, c := sparse(48000), sparse(48000), sparse(2000)
	x := small[float32](r, n*n)
	// (A⊗B)·x is A·X·Bᵀ, with x folded into a square X.
	want := func(a spargo.Matrix) []float32 {
		return must(spargo.ToDense[float32](spargo.Mul(a, must(dense.New(n, n, x)), spargo.Transpose(b)))).Raw()
	}
	product := must(dev.Eval(kron.Product(a, b)))
	if product.NNZ() != a.NNZ()*b.NNZ() || product.NNZ() <= math.MaxInt32 || !slices.Equal(times(t, dev, product, x), want(a)) {
		t.Errorf("the kron, %v, is wrong", product)
	}
	factor := must(spargo.ToCSR[float32](spargo.Add(a, c)))
	for _, other := range []spargo.Matrix{kron.Product(c, b), must(dev.Eval(kron.Product(c, b)))} { // each has its own kernels
		sum := must(dev.Eval(spargo.Add(product, other)))
		if sum.NNZ() != factor.NNZ()*b.NNZ() || !slices.Equal(times(t, dev, sum, x), want(factor)) {
			t.Errorf("the sum, %v, is wrong", sum)
		}
		check(t, sum.Close())
	}
}

func TestLargeDensePlusDiagonal(t *testing.T) {
	dev, r := largeCard(t, cardSetups[0], 32), rand.New(rand.NewPCG(8, 8))
	const n = 46400 // n² > 2³¹
	u, v, d, x := small[float32](r, n), small[float32](r, n), small[float32](r, n), small[float32](r, n)
	outer := spargo.Mul(must(dense.New(n, 1, u)), must(dense.New(1, n, v)))
	a := must(dev.Eval(outer))
	check(t, must(dev.Eval(spargo.Scale(math.NaN(), a))).Close()) // the sum reuses this memory
	want := make([]float32, n)
	check(t, spargo.MulVec(want, spargo.Add(outer, diag.New(d)), x))
	if !slices.Equal(times(t, dev, must(dev.Eval(spargo.Add(a, diag.New(d)))), x), want) {
		t.Error("some cells are wrong")
	}
}

func TestLargeSparseProducts(t *testing.T) {
	for _, s := range []setup{cardSetups[0], cardSetups[2]} {
		t.Run(s.name, func(t *testing.T) {
			dev := largeCard(t, s, 40)
			line := must(csr.ConstBanded(160, 160, []int{-1, 0, 1}, []float64{1, -2, 3}))
			stencil := must(dev.Eval(kron.Product(line, line, line)))
			square, x := must(dev.Eval(spargo.Mul(stencil, stencil))), small[float64](rand.New(rand.NewPCG(9, 9)), 160*160*160)
			if square.NNZ() != 500_566_184 || !slices.Equal(times(t, dev, square, x), times(t, dev, spargo.Mul(stencil, stencil), x)) {
				t.Errorf("the square, %v, is wrong", square)
			}
		})
	}
}

func TestFullCardStillWorks(t *testing.T) {
	dev := largeCard(t, cardSetups[0], 1)
	half := dev.Info().Memory / 2 / 8
	first := must(gpu.MakeVector[float64](dev, half))
	if _, err := gpu.MakeVector[float64](dev, half); !errors.Is(err, gpu.ErrOutOfMemory) {
		t.Errorf("got %v", err)
	}
	agree(t, dev, "after running out", busyExpression())
	check(t, first.Close())
	for range 4 { // only forgotten vectors are in the way
		must(gpu.MakeVector[float64](dev, half))
	}
}

// driverMemory returns the MiB in use as NVIDIA's tool sees it, or 0 without the tool.
func driverMemory() int {
	out, _ := exec.Command("nvidia-smi", "--query-gpu=memory.used", "--format=csv,noheader,nounits", "--id="+strconv.Itoa(*cardIndex)).Output()
	used, _ := strconv.Atoi(strings.TrimSpace(string(out)))
	return used
}

func TestLargeNumberOfProductsLeavesMemoryFlat(t *testing.T) {
	for _, s := range []setup{cardSetups[0], cardSetups[2]} {
		t.Run(s.name, func(t *testing.T) {
			dev := largeCard(t, s, 1)
			line := must(csr.ConstBanded(100, 100, []int{-1, 0, 1}, []float64{1, -2, 1}))
			a := must(dev.Eval(kron.Sum(line, line)))
			x, y := must(gpu.MakeVector[float64](dev, 10000)), must(gpu.MakeVector[float64](dev, 10000))
			run := func(n int) (ours, drivers int) {
				for range n {
					check(t, gpu.MulVec(y, a, x))
				}
				check(t, dev.Sync())
				return dev.MemoryInUse(), driverMemory()
			}
			ours, drivers := run(1000)
			if oursAfter, driversAfter := run(100_000); oursAfter != ours || driversAfter > drivers {
				t.Errorf("from %d bytes to %d; the driver reports %d MiB and then %d", ours, oursAfter, drivers, driversAfter)
			}
		})
	}
}

func TestResultsRepeatBitForBit(t *testing.T) {
	bits := func(t *testing.T, s setup, n int) (all []float64) {
		dev, r := s.open(t), rand.New(rand.NewPCG(10, 10))
		random := func(n int) []float64 {
			v := make([]float64, n)
			for i := range v {
				v[i] = r.NormFloat64()
			}
			return v
		}
		list := triplets[float64](r, shape{rows: n, cols: n, entries: 8 * n, at: shapes[5].at})
		a := must(dev.ToCSR(must(list.WithValues(random(8 * n)))))
		for _, m := range []spargo.Matrix{
			spargo.Mul(a, a), spargo.Add(a, spargo.Transpose(a), fill.Identity(n)), spargo.Mul(a, must(dense.New(n, 4, random(4*n)))),
		} {
			_, _, v := must(spargo.ToCSR[float64](must(dev.Eval(m)))).Raw()
			all = append(all, v...)
		}
		if s.host == nil { // large enough for the vendor's transposition
			all = append(all, times(t, dev, must(dev.ToCSR(spargo.Transpose(must(dev.Eval(kron.Product(fill.Identity(40), a)))))), random(40*n))...)
		}
		x := must(gpu.NewVector(dev, random(n)))
		return slices.Concat(all, times(t, dev, a, random(n)), times(t, dev, spargo.Transpose(a), random(n)), []float64{must(gpu.Dot(x, x))})
	}
	for name, c := range map[string]struct {
		setups []setup
		n      int
	}{
		"card":     {[]setup{cardSetups[0], cardSetups[0], cardSetups[0]}, 10000},
		"emulated": {[]setup{emulatedSetups[0], emulatedSetups[2]}, 600},
	} {
		t.Run(name, func(t *testing.T) {
			first := bits(t, c.setups[0], c.n)
			for _, s := range c.setups[1:] {
				if !slices.Equal(bits(t, s, c.n), first) {
					t.Errorf("%s gives other bits", s.name)
				}
			}
		})
	}
}
