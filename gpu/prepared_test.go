package gpu_test

import (
	"errors"
	"math/cmplx"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/x448/float16"
	"pgregory.net/rapid"

	"github.com/spargo-la/spargo"
	"github.com/spargo-la/spargo/coo"
	"github.com/spargo-la/spargo/csr"
	"github.com/spargo-la/spargo/fill"
	"github.com/spargo-la/spargo/gpu"
	"github.com/spargo-la/spargo/gpu/internal/emulator"
	"github.com/spargo-la/spargo/gpu/internal/engine"
	"github.com/spargo-la/spargo/internal/conformance"
	"github.com/spargo-la/spargo/internal/elem"
	"github.com/spargo-la/spargo/kron"
	"github.com/spargo-la/spargo/promote"
)

// sliceStyles draw the column and value of entry e in row i, so that a slice of
// 32 rows gets one kind of code.
var sliceStyles = []func(r *rand.Rand, i, e, cols int) (j int, v float64){
	func(_ *rand.Rand, i, e, _ int) (int, float64) { return i + 3*e, float64(e%3 + 1) },                 // pairs
	func(r *rand.Rand, i, e, _ int) (int, float64) { return i + 7*e, float64(r.IntN(400) + 1) },         // shared offsets
	func(r *rand.Rand, _, _, _ int) (int, float64) { return r.IntN(900), float64(r.IntN(400) + 1) },     // 16 bits
	func(r *rand.Rand, _, _, cols int) (int, float64) { return r.IntN(cols), float64(r.IntN(400) + 1) }, // 32 bits
	func(_ *rand.Rand, i, e, _ int) (int, float64) {
		return i + e%2*(65533+i/32%4) + e/2*(1-e%2), 5 + float64(i)
	}, // the edge between them
}

// drawSlices returns a matrix whose slices differ in style, and whose rows may be ragged.
func drawSlices[T promote.Element](r *rand.Rand, rows, cols int) *csr.Matrix[T] {
	b, only := coo.NewBuilder[T](rows, cols), r.IntN(2*len(sliceStyles))
	for top := 0; top < rows; top += 32 {
		style, width, ragged := sliceStyles[r.IntN(len(sliceStyles))], r.IntN(11), r.IntN(3)
		if only < len(sliceStyles) {
			style, width = sliceStyles[only], 6
		}
		for i := top; i < min(top+32, rows); i++ {
			seen := map[int]bool{}
			for e := range width - r.IntN(1+ragged*width/2) {
				if j, v := style(r, i, e, cols); !seen[j] {
					b.Add(i, j, elem.Narrow[T](complex(v, 1)))
					seen[j] = true
				}
			}
		}
	}
	return must(spargo.ToCSR[T](must(b.Matrix())))
}

// agreeBesideNaN checks op against m's entries, with NaN and Inf in many rows of x,
// and in all that m does not read.
func agreeBesideNaN[T promote.Element](t interface{ Fatalf(string, ...any) }, dev *gpu.Device, r *rand.Rand, op *gpu.Operator[T], m spargo.Matrix, k int) {
	rows, cols := m.Dims()
	ptr, idx, values := must(spargo.ToCSR[complex128](m)).Raw()
	x := slices.Repeat([]T{elem.Narrow[T](cmplx.NaN())}, cols*k)
	for _, j := range idx {
		if copy(x[int(j)*k:], small[T](r, k)); r.IntN(40) == 0 {
			x[int(j)*k] = elem.Narrow[T](cmplx.Inf())
		}
	}
	dx, dy, got := must(gpu.NewVector(dev, x)), must(gpu.MakeVector[T](dev, rows*k)), make([]T, rows*k)
	must(0, op.MulBlock(dy, dx, k))
	must(0, dy.Read(got))
	must(0, errors.Join(dx.Close(), dy.Close()))
	for at, y := range got {
		var want complex128
		for e := ptr[at/k]; e < ptr[at/k+1]; e++ {
			want += values[e] * elem.Widen(x[int(idx[e])*k+at%k])
		}
		if have := elem.Widen(y); have != want && (isFinite(have) || isFinite(want)) {
			t.Fatalf("%s with %d vectors: value %d is %v, not %v", op.Explain(), k, at, have, want)
		}
	}
}

func isFinite(v complex128) bool { return !cmplx.IsNaN(v) && !cmplx.IsInf(v) }

func checkSlices[S, T promote.Element](t *rapid.T, dev *gpu.Device, r *rand.Rand) (sliced bool) {
	m := drawSlices[S](r, rapid.IntRange(1, 600).Draw(t, "rows"), 67000)
	op := must(gpu.Prepare[T](dev, m))
	defer op.Close()
	agreeBesideNaN(t, dev, r, op, m, 1)
	agreeBesideNaN(t, dev, r, op, m, rapid.SampledFrom([]int{2, 3, 4, 16, 35}).Draw(t, "vectors"))
	for range 2 {
		m = must(m.WithValues(small[S](r, m.NNZ())))
		must(0, op.Update(m))
		agreeBesideNaN(t, dev, r, op, m, 1)
	}
	return strings.Contains(op.Explain(), "sliced")
}

func TestPaddingIsNeverMultiplied(t *testing.T) {
	checks := []func(*rapid.T, *gpu.Device, *rand.Rand) bool{
		checkSlices[float64, float64], checkSlices[float16.Float16, float32], checkSlices[complex128, complex128], checkSlices[float32, complex64],
	}
	for _, s := range []setup{cardSetups[0], cardSetups[1], emulatedSetups[0], emulatedSetups[1], emulatedSetups[2]} {
		t.Run(s.name, func(t *testing.T) {
			dev, sliced := s.open(t), false
			conformance.Check(t, 30, func(t *rapid.T) {
				r := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0))
				sliced = checks[r.IntN(len(checks))](t, dev, r) || sliced
			})
			if !sliced {
				t.Error("no matrix was sliced")
			}
		})
	}
}

// checkKronSum takes factors that span several tiles, with rows both even and not.
func checkKronSum[S, T promote.Element](t *testing.T, dev *gpu.Device, left, right [2]int, at func(*rand.Rand, int, int, int) (int, int)) {
	r := rand.New(rand.NewPCG(uint64(left[0]), uint64(right[0])))
	factor := func(size [2]int, each int) spargo.Matrix {
		return must(spargo.ToCSR[S](triplets[S](r, shape{rows: size[0], cols: size[1], entries: each * size[0], at: at})))
	}
	var terms []spargo.Matrix
	for each := range 5 {
		terms = append(terms, kron.Product(factor(left, 1+each%2), factor(right, 1+each/4)))
	}
	if left[0] == left[1] && right[0] == right[1] {
		terms = append(terms, kron.Product(factor(left, 7), fill.Identity(right[0])), kron.Product(fill.Identity(left[0]), factor(right, 9)))
	}
	sum := spargo.Add(terms...)
	rows, cols := sum.Dims()
	agree(t, dev, "sum", sum)
	agree(t, dev, "part", spargo.Prune(spargo.Slice(spargo.Add(sum, factor([2]int{rows, cols}, 2)), 5, rows-3, cols/7, cols), 1))
	op := must(gpu.Prepare[T](dev, sum, spargo.MatrixFree))
	agreeBesideNaN(t, dev, r, op, sum, 1)
	agreeBesideNaN(t, dev, r, op, sum, 3)
	check(t, op.Close())
}

func TestKronSumsAcrossTiles(t *testing.T) {
	onEachDevice(t, func(t *testing.T, dev *gpu.Device) {
		checkKronSum[float64, float64](t, dev, [2]int{45, 45}, [2]int{150, 150}, uniform)
		checkKronSum[float64, complex128](t, dev, [2]int{21, 30}, [2]int{270, 100}, uniform)
		checkKronSum[complex128, complex128](t, dev, [2]int{9, 9}, [2]int{400, 400}, shapes[5].at)
		checkKronSum[float32, float32](t, dev, [2]int{700, 700}, [2]int{5, 5}, shapes[5].at)
	})
}

// Threads race for the table of pairs, and who wins must not pick the kernel.
func TestCrowdedPairsGiveTheSameBitsInAnyOrder(t *testing.T) {
	const n = 2048
	r, b := rand.New(rand.NewPCG(1, 1)), coo.NewBuilder[float64](n, n+40)
	x := make([]float64, n+40)
	for i := range n {
		for e := range 8 + 32*((i%32+1)/32) {
			v := 1 / float64(e+3)
			if i < 32 {
				v = r.NormFloat64()
			}
			b.Add(i, i+e, v)
		}
		x[i] = r.NormFloat64()
	}
	a := must(b.Matrix())
	product := func(reverse bool) []float64 {
		dev, _ := emulate(t, emulator.Config{Reverse: reverse}, engine.Config{CacheBytes: 64, NoSpareBlocks: true})
		y := must(gpu.MakeVector[float64](dev, n))
		return must(fetch(y, must(gpu.Prepare[float64](dev, a)).MulVec(y, must(gpu.NewVector(dev, x)))))
	}
	if !slices.Equal(product(false), product(true)) {
		t.Error("the order of threads changed the result")
	}
}

func TestSkewedColumnsAreRelabelled(t *testing.T) {
	for _, s := range []setup{cardSetups[1], emulatedSetups[2], emulatedSetups[3]} {
		t.Run(s.name, func(t *testing.T) {
			dev, r := s.open(t), rand.New(rand.NewPCG(14, 14))
			hot := func(r *rand.Rand, e, rows, cols int) (int, int) {
				if e%20 == 0 {
					return 3, r.IntN(cols)
				}
				return r.IntN(rows), r.IntN(1+r.IntN(40)) * 37 % cols
			}
			m := must(spargo.ToCSR[float32](triplets[float32](r, shape{rows: 2000, cols: 500, entries: 9000, at: hot})))
			op := must(gpu.Prepare[complex128](dev, m))
			if !strings.Contains(op.Explain(), "most used") {
				t.Error(op.Explain())
			}
			agreeBesideNaN(t, dev, r, op, m, 1)
			agreeBesideNaN(t, dev, r, op, m, 2)
		})
	}
}
