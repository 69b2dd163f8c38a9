package cpu

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/spargo-la/spargo/internal/fault"
	"github.com/spargo-la/spargo/internal/store"
)

func TestSkewedColumnsAreRelabelled(t *testing.T) {
	const rows, cols, length = 1 << 15, 1 << 18, 64
	for _, skewed := range []bool{false, true} {
		r, ptr, idx, val := rand.New(rand.NewPCG(1, 1)), []int{0}, []int32{}, []float64{}
		x, want := make([]float64, cols), make([]float64, rows)
		for j := range x {
			x[j] = float64(r.IntN(99))
		}
		for i := range rows {
			for e := range length {
				j := r.IntN(cols / length)
				if skewed && e%4 > 0 {
					j = j % 50 * 79
				}
				j += e * cols / length
				idx, val = append(idx, int32(j)), append(val, float64(r.IntN(99)))
				want[i] += 2 * val[len(val)-1] * x[j]
			}
			ptr = append(ptr, len(idx))
		}
		a, got := Device{}.Slice(fault.Must(NewCompressed(store.CSR, rows, cols, ptr, idx, val)), true), make([]float64, rows)
		kernels[float64]{}.Apply(store.Block(rows, 1, got), 2, a, store.Block(cols, 1, x), 0)
		if a.IsRelabelled() != skewed || !slices.Equal(got, want) {
			t.Errorf("skewed %v: relabelled %v, and the product is right: %v", skewed, a.IsRelabelled(), slices.Equal(got, want))
		}
	}
}
