package gpu_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/x448/float16"

	"github.com/spargo-la/spargo"
	"github.com/spargo-la/spargo/coo"
	"github.com/spargo-la/spargo/csr"
	"github.com/spargo-la/spargo/dense"
	"github.com/spargo-la/spargo/diag"
	"github.com/spargo-la/spargo/gpu"
	"github.com/spargo-la/spargo/internal/elem"
	"github.com/spargo-la/spargo/kron"
	"github.com/spargo-la/spargo/promote"
)

// shape draws the position of a matrix's entry number e. Between them the
// shapes cross every tile, table and window in the kernels.
type shape struct {
	name                string
	rows, cols, entries int
	at                  func(r *rand.Rand, e, rows, cols int) (i, j int)
}

func uniform(r *rand.Rand, _, rows, cols int) (int, int) { return r.IntN(rows), r.IntN(cols) }

var shapes = []shape{
	{"uniform", 700, 700, 5000, uniform},
	{"filled", 90, 90, 5000, uniform},
	{"nearly empty", 20000, 20000, 300, uniform},
	{"wide", 40, 900_000, 4500, uniform},
	{"banded", 1500, 1500, 4500, func(_ *rand.Rand, e, _, cols int) (int, int) { return e / 3, (e/3 + e%3*17) % cols }},
	{"skewed", 1200, 1200, 6000, func(r *rand.Rand, _, rows, cols int) (int, int) {
		return int(float64(rows) * math.Pow(r.Float64(), 5)), int(float64(cols) * math.Pow(r.Float64(), 3))
	}},
	{"long rows", 50, 9000, 12000, func(r *rand.Rand, e, rows, cols int) (int, int) {
		if e < cols {
			return 7, e
		}
		return r.IntN(rows) / 10 * 10, r.IntN(cols)
	}},
}

// small returns values whose sums and products are exact in every type.
func small[T promote.Element](r *rand.Rand, n int) []T {
	v := make([]T, n)
	for i := range v {
		v[i] = elem.Narrow[T](complex(float64(r.IntN(5)-2), float64(r.IntN(3)-1)))
	}
	return v
}

func triplets[T promote.Element](r *rand.Rand, s shape) *coo.Matrix[T] {
	b := coo.NewBuilder[T](s.rows, s.cols)
	for e, v := range small[T](r, s.entries) {
		i, j := s.at(r, e, s.rows, s.cols)
		b.Add(i, j, v)
	}
	return must(b.Matrix())
}

// agree fails the test unless the device and the CPU give the same CSR arrays.
func agree(t testing.TB, dev *gpu.Device, name string, m spargo.Matrix) {
	t.Helper()
	got, err := dev.Eval(m)
	if err != nil {
		t.Fatalf("%s: %v", name, err)
	}
	if !sameArrays(got, must(spargo.Eval(m))) {
		t.Errorf("%s: the device's %v differs from the CPU's", name, got)
	}
	check(t, got.Close())
}

// sameArrays compares two stored matrices as CSR.
func sameArrays(a, b spargo.Matrix) bool {
	aPtr, aIdx, aVal := must(spargo.ToCSR[complex128](a)).Raw()
	bPtr, bIdx, bVal := must(spargo.ToCSR[complex128](b)).Raw()
	return slices.Equal(aPtr, bPtr) && slices.Equal(aIdx, bIdx) && slices.Equal(aVal, bVal)
}

// agreeOnProducts is agree for products with k vectors, prepared and not.
func agreeOnProducts[T promote.Element](t testing.TB, dev *gpu.Device, name string, m spargo.Matrix, k int) {
	t.Helper()
	r := rand.New(rand.NewPCG(2, uint64(k)))
	rows, cols := m.Dims()
	x, want, got := small[T](r, cols*k), small[T](r, rows*k), make([]T, rows*k)
	dx, dy, op := must(gpu.NewVector(dev, x)), must(gpu.NewVector(dev, want)), must(gpu.Prepare[T](dev, m))
	compare := func(how string, onDevice, onHost error) {
		t.Helper()
		check(t, onDevice)
		check(t, onHost)
		if check(t, dy.Read(got)); !slices.Equal(got, want) {
			t.Errorf("%s, %s, with %d vectors: the device differs from the CPU", name, how, k)
		}
	}
	alpha, beta := elem.Narrow[T](2+1i), elem.Narrow[T](-1)
	compare("prepared", op.MulBlockAdd(dy, alpha, dx, beta, k), must(spargo.Prepare[T](m)).MulBlockAdd(want, alpha, x, beta, k))
	compare("with no set-up", gpu.MulBlock(dy, m, dx, k), spargo.MulBlock(want, m, x, k))
	for _, closer := range []interface{ Close() error }{dx, dy, op} {
		check(t, closer.Close())
	}
}

func testShape[T promote.Element](t *testing.T, dev *gpu.Device, s shape) {
	r := rand.New(rand.NewPCG(1, uint64(s.rows)))
	list := triplets[T](r, s)
	a, b := must(spargo.ToCSR[T](list)), must(spargo.ToCSR[T](triplets[T](r, s)))
	tiny := triplets[T](r, shape{rows: 4, cols: 3, entries: 5, at: uniform})
	left := triplets[T](r, shape{rows: 9, cols: s.rows, entries: 200, at: uniform})
	ptr, idx, values := a.Raw()
	for name, m := range map[string]spargo.Matrix{
		"assembly":      spargo.Prune(list, -1),
		"pruning":       spargo.Prune(a, 1),
		"transposition": spargo.Adjoint(a),
		"sum":           spargo.Sub(a, b),
		"subset sum":    spargo.Add(spargo.Prune(a, 1), a),
		"equal sum":     spargo.Add(a, must(csr.New(s.rows, s.cols, slices.Clone(ptr), slices.Clone(idx), small[T](r, len(values))))),
		"scaling":       spargo.Mul(diag.New(small[T](r, s.rows)), a, diag.New(small[T](r, s.cols))),
		"product":       spargo.Mul(a, spargo.Transpose(b)),
		"short rows":    spargo.Mul(must(csr.ConstBanded(s.rows, s.rows, []int{-3, -2, -1, 0, 1, 2, 5, 9}, small[T](r, 8))), a),
		"row mixing":    spargo.Mul(left, a),
		"hadamard":      spargo.Hadamard(a, spargo.Add(spargo.Prune(a, 1), b)),
		"join":          spargo.Block([][]spargo.Matrix{{a, nil, b}, {nil, tiny, nil}, {b, nil, a}}),
		"slice":         spargo.Slice(a, 3, s.rows-1, s.cols/5, s.cols/2),
		"row slice":     spargo.Slice(a, 3, s.rows-1, 0, s.cols),
		"triangle":      spargo.Triu(a, 2),
		"selection":     spargo.Select(a, slices.Repeat(r.Perm(s.rows)[:s.rows/2], 2), r.Perm(s.cols)[:min(s.cols, 3000)]),
		"repeats":       spargo.SelectCols(a, slices.Repeat(r.Perm(min(s.cols, 500)), 2)),
		"kron, left":    kron.Product(a, tiny),
		"kron, right":   kron.Product(tiny, a),
		"kron, diag":    kron.Product(a, diag.New(small[T](r, 3))),
	} {
		agree(t, dev, name, m)
	}
	for _, k := range []int{1, 3, 4} {
		if s.cols*k < 1e6 {
			agreeOnProducts[T](t, dev, "matrix", a, k)
		}
	}
	agreeOnProducts[T](t, dev, "adjoint", spargo.Adjoint(a), 1)
	agreeOnReductions[T](t, dev, "matrix", a)
}

func TestShapesAgreeWithCPU(t *testing.T) {
	onEachDevice(t, func(t *testing.T, dev *gpu.Device) {
		for i, s := range shapes {
			t.Run(s.name, func(t *testing.T) {
				testShape[float64](t, dev, s)
				[]func(*testing.T, *gpu.Device, shape){
					testShape[complex128], testShape[float32], testShape[complex64], testShape[float16.Float16],
				}[i%4](t, dev, s)
			})
		}
	})
}

func TestDenseShapesAgreeWithCPU(t *testing.T) {
	onEachDevice(t, func(t *testing.T, dev *gpu.Device) {
		r := rand.New(rand.NewPCG(3, 3))
		for _, size := range [][2]int{{31, 33}, {64, 64}, {2, 5000}, {3000, 2}} {
			rows, cols := size[0], size[1]
			name, a := fmt.Sprint(size), must(dense.New(rows, cols, small[float32](r, rows*cols)))
			agree(t, dev, name+" transposed", spargo.Transpose(a))
			agree(t, dev, name+" scaled", spargo.Mul(diag.New(small[complex64](r, rows)), a, diag.New(small[float32](r, cols))))
			agree(t, dev, name+" rearranged", spargo.HStack(spargo.Tril(a, 1), spargo.SelectCols(a, r.Perm(cols)), spargo.Slice(a, 0, rows, 1, cols)))
			agreeOnReductions[float32](t, dev, name, a)
			for _, k := range []int{1, 2, 70} {
				agreeOnProducts[complex128](t, dev, name, a, k)
			}
		}
	})
}

func TestKronWithALargeRightFactor(t *testing.T) {
	onEachDevice(t, func(t *testing.T, dev *gpu.Device) {
		b := triplets[float32](rand.New(rand.NewPCG(11, 11)), shape{rows: 30000, cols: 30000, entries: 270000, at: uniform})
		agree(t, dev, "kron", kron.Product(dense.Of([][]float32{{1, 2}, {0, 3}}), must(spargo.ToCSR[float32](b))))
	})
}

func TestWideBlocks(t *testing.T) {
	onEachDevice(t, func(t *testing.T, dev *gpu.Device) {
		r := rand.New(rand.NewPCG(12, 12))
		for _, s := range []shape{{"even", 70, 60, 300, uniform}, {"long", 35, 60, 6000, uniform}, {"skewed", 30, 400, 700, shapes[5].at}} {
			agreeOnProducts[float64](t, dev, s.name, triplets[float64](r, s), 256)
		}
	})
}
