package cpu

import (
	"errors"
	"math/rand/v2"
	"runtime"
	"slices"
	"testing"

	"github.com/spargo-la/spargo/internal/fault"
	"github.com/spargo-la/spargo/internal/simd"
	"github.com/spargo-la/spargo/internal/step"
	"github.com/spargo-la/spargo/internal/store"
)

// withColumns returns a CSR matrix with the given columns in each row, and small whole values.
func withColumns(rows, cols int, columns func(i int) []int32) *store.Matrix {
	ptr, idx := []int{0}, []int32{}
	for i := range rows {
		idx = append(idx, slices.Compact(slices.Sorted(slices.Values(columns(i))))...)
		ptr = append(ptr, len(idx))
	}
	return fault.Must(NewCompressed(store.CSR, rows, cols, ptr, idx, wholeNumbers(len(idx))))
}

func wholeNumbers(n int) []float64 {
	r, v := rand.New(rand.NewPCG(1, uint64(n))), make([]float64, n)
	for i := range v {
		v[i] = float64(r.IntN(9) - 4)
	}
	return v
}

// checkApply compares apply with the definition of y = 2·m·x + beta·y.
func checkApply(t *testing.T, m *store.Matrix, apply func(y, x *store.Matrix, beta complex128)) {
	t.Helper()
	ptr, idx, val := kernels[float64]{}.arrays(m)
	for _, k := range []int{1, 2, 5} {
		for _, beta := range []float64{0, -3} {
			x, y, want := wholeNumbers(m.Cols*k), wholeNumbers(m.Rows*k), wholeNumbers(m.Rows*k)
			for at := range want {
				want[at] *= beta
				for e := ptr[at/k]; e < ptr[at/k+1]; e++ {
					want[at] += 2 * val[e] * x[int(idx[e])*k+at%k]
				}
			}
			if apply(store.Block(m.Rows, k, y), store.Block(m.Cols, k, x), complex(beta, 0)); !slices.Equal(y, want) {
				t.Errorf("the product of a %v with %d vectors and beta %v is wrong", m, k, beta)
			}
		}
	}
}

func applying(a *store.Matrix) func(y, x *store.Matrix, beta complex128) {
	return func(y, x *store.Matrix, beta complex128) { kernels[float64]{}.Apply(y, 2, a, x, beta) }
}

func TestHubsLeaveTheSlicesOn(t *testing.T) {
	const n = 20_001
	long := []int32{0, 777, n - 1}
	m := withColumns(n, n, func(i int) []int32 {
		if at := slices.Index(long, int32(i)); at >= 0 {
			return countUp[int32](n >> (2 * at))
		}
		return []int32{0, int32(i - 1), int32(i), int32(i + 1), int32(i % 2 * 777)}
	})
	a := Device{}.Slice(m, true)
	if a.Kind != store.Sliced || !slices.Equal(simd.LongRows(a), long) || simd.Fill(a) < 0.8 {
		t.Fatalf("the layout is a %v, without the rows %v", a, simd.LongRows(a))
	}
	checkApply(t, m, applying(a))
	checkApply(t, m, func(y, x *store.Matrix, beta complex128) {
		one := whereNotZero(1, 1, func(_, _ int) float64 { return 1 })
		kernels[float64]{}.ApplyKronSum(y, 2, step.KronSum{Terms: 1, Left: one, Right: a, RightRows: n, RightStride: n, LeftOnly: -1}, x, beta)
	})
}

func TestLongRowsAreCutAlikeOnAnyThreads(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	const n = 50_000
	m := withColumns(4, n, func(i int) []int32 { return countUp[int32]([]int{n, 0, 3, n / 3}[i]) })
	checkApply(t, m, applying(m))
	checkApply(t, kernels[float64]{}.Transpose(m), applying(m.T()))
	x, one, seven := make([]float64, n), make([]float64, 4), make([]float64, 4)
	for j := range x {
		x[j] = 1 / float64(1+j)
	}
	apply := func(y []float64) (err error) {
		defer fault.Catch(&err)
		applying(m)(store.Block(4, 1, y), store.Block(n, 1, x), 0)
		return nil
	}
	err := apply(one)
	if runtime.GOMAXPROCS(7); errors.Join(err, apply(seven)) != nil || !slices.Equal(one, seven) {
		t.Errorf("one thread gives %v, and seven give %v", one, seven)
	}
	if store.View[int](m.Ptr)[1] = m.Len + 1; !errors.Is(apply(one), fault.ErrData) {
		t.Error("a changed offset went unseen")
	}
}

func TestProductsSkipEmptyRows(t *testing.T) {
	const n = 5000
	var k kernels[float64]
	band := withColumns(n, n, func(i int) []int32 { return []int32{int32(i), int32(i+1) % n} })
	for _, filled := range [][]int32{{}, {0}, {7, 8, 1234, n - 1}} {
		m := withColumns(n, n, func(i int) []int32 { return filled[:oneIf(slices.Contains(filled, int32(i)))*len(filled)] })
		checkApply(t, m, applying(m))
		checkApply(t, m, applying(Device{}.Slice(m, true)))
		checkApply(t, k.Transpose(m), applying(m.T()))
		for _, left := range []*store.Matrix{m, band} {
			checkApply(t, k.Mul(left, m), func(y, x *store.Matrix, beta complex128) {
				between := store.Block(n, x.Cols, make([]float64, x.Len))
				k.Apply(between, 1, m, x, 0)
				k.Apply(y, 2, left, between, beta)
			})
		}
		if !meetsFewRows(band, m) {
			t.Errorf("a band meets many of the rows %v", filled)
		}
	}
}
