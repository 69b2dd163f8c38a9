package cpu

import (
	"math"
	"math/cmplx"
	"math/rand/v2"
	"runtime"
	"slices"
	"testing"

	"github.com/spargo-la/spargo/internal/fault"
	"github.com/spargo-la/spargo/internal/step"
	"github.com/spargo-la/spargo/internal/store"
)

// whereNotZero returns the CSR matrix of the cells that are not zero.
func whereNotZero(rows, cols int, cell func(i, j int) float64) *store.Matrix {
	ptr, idx, val := []int{0}, []int32{}, []float64{}
	for i := range rows {
		for j := range cols {
			if v := cell(i, j); v != 0 {
				idx, val = append(idx, int32(j)), append(val, v)
			}
		}
		ptr = append(ptr, len(idx))
	}
	return fault.Must(NewCompressed(store.CSR, rows, cols, ptr, idx, val))
}

func TestSmallProductOfLongOperands(t *testing.T) {
	const n = 5
	for _, length := range []int{2000, 400_000} { // the second has more terms than scratch can take
		// Row 0 of the product is full, row 1 is empty, and the others lack a column.
		left := func(i, k int) float64 { return float64(oneIf(i == 0 || i > 1 && k%n != i)) }
		right := func(k, j int) float64 { return float64(oneIf(k%n == j) * (j + 1)) }
		want := whereNotZero(n, n, func(i, j int) float64 { return left(i, j) * right(j, j) * float64(length/n) })
		got := kernels[float64]{}.Mul(whereNotZero(n, length, left), whereNotZero(length, n, right))
		if !(Device{}).SamePattern(got, want) || !sameBytes(got.Val, want.Val) {
			t.Errorf("length %d: the product has columns %v and values %v", length, store.View[int32](got.Idx), store.View[float64](got.Val))
		}
	}
}

func TestSumsOfLongRowsDoNotDependOnThreads(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	r, want := rand.New(rand.NewPCG(1, 2)), make([]float64, 40)
	m := whereNotZero(len(want), 5000, func(i, _ int) float64 {
		v := r.Float64() * float64(oneIf(r.IntN(7) < i%7))
		want[i] += v
		return v
	})
	for name, sum := range map[string]func() *store.Matrix{
		"values":     func() *store.Matrix { return kernels[float64]{}.SumRows(m) },
		"magnitudes": func() *store.Matrix { return Device{}.SumMagnitudes(m, false) },
	} {
		runtime.GOMAXPROCS(1)
		got := store.View[float64](sum().Val)
		if !slices.EqualFunc(got, want, func(a, b float64) bool { return math.Abs(a-b) <= 5000*0x1p-53*b }) {
			t.Errorf("the sums of %s are %v, not %v", name, got, want)
		}
		if runtime.GOMAXPROCS(7); !slices.Equal(store.View[float64](sum().Val), got) {
			t.Errorf("the sums of %s change with the threads", name)
		}
	}
}

func TestLargestComplexMagnitude(t *testing.T) {
	values := []complex128{0, 3e-200 + 4e-200i, 1e-190i, 3 - 4i, -5, 6i, 3e200 + 4e200i, -1e201, cmplx.Inf(), cmplx.NaN()}
	for _, a := range values {
		for _, b := range values {
			want := max(cmplx.Abs(a), cmplx.Abs(b))
			got := real(Device{}.Reduce(store.Block(1, 3, []complex128{a, b, a}), step.Largest, 1))
			if got != want && (!math.IsNaN(got) || !math.IsNaN(want)) {
				t.Errorf("the larger magnitude of %v and %v is %v, not %v", a, b, got, want)
			}
		}
	}
}

func TestThinlyFilledSlicesTakeVectorsAndBlocks(t *testing.T) {
	const n = 320
	cell := func(i, j int) float64 { return float64(oneIf(j >= i && j < i+24 && j/2%3 == 0) * (1 + j%5)) }
	a := Device{}.Slice(whereNotZero(n, n, cell), true)
	if a.Kind != store.Sliced || a.ForBlocks == nil {
		t.Fatalf("a %v has %v for blocks", a, a.ForBlocks)
	}
	for _, width := range []int{1, 2, 3, 16} {
		x, y, want := make([]float64, n*width), make([]float64, n*width), make([]float64, n*width)
		for e := range x {
			x[e] = float64(e % 11)
		}
		for e := range want {
			for j := range n {
				want[e] += cell(e/width, j) * x[j*width+e%width]
			}
		}
		if (kernels[float64]{}).Apply(store.Block(n, width, y), 1, a, store.Block(n, width, x), 0); !slices.Equal(y, want) {
			t.Errorf("the product with %d vectors is wrong", width)
		}
	}
}

func TestProductOfScatteredShortRows(t *testing.T) {
	defer func(entries int) { CacheEntries = entries }(CacheEntries)
	CacheEntries = 2
	const n, inner, cols = 101, 4000, 50
	r := rand.New(rand.NewPCG(1, 2))
	cells := make([]float64, n*inner)
	for e := range cells {
		cells[e] = float64(oneIf(r.IntN(inner) < 3))
	}
	right := func(k, j int) float64 { return float64(oneIf(j < k%cols && j+k%3 >= k%cols) * k) }
	a, b := whereNotZero(n, inner, func(i, k int) float64 { return cells[i*inner+k] }), whereNotZero(inner, cols, right)
	want := whereNotZero(n, cols, func(i, j int) (sum float64) {
		for k, v := range cells[i*inner:][:inner] {
			sum += v * right(k, j)
		}
		return sum
	})
	if !newProduct[float64](newCSR(n, cols, a.Type), a, b).misses {
		t.Error("the rows do not count as scattered")
	}
	if got := (kernels[float64]{}).Mul(a, b); !(Device{}).SamePattern(got, want) || !sameBytes(got.Val, want.Val) {
		t.Errorf("the product is a wrong %v", got)
	}
}
