package cpu

import (
	"math/rand/v2"
	"testing"

	"github.com/spargo-la/spargo/internal/store"
)

// drawCells returns cells of which each row has about the number that length gives.
func drawCells(r *rand.Rand, rows, cols int, length func(i int) int) (cells []float64, m *store.Matrix) {
	cells = make([]float64, rows*cols)
	for i := range rows {
		for range length(i) {
			cells[i*cols+r.IntN(cols)] = 1 + r.Float64()
		}
	}
	return cells, whereNotZero(rows, cols, func(i, j int) float64 { return cells[i*cols+j] })
}

func TestEveryMethodSumsARowInOrder(t *testing.T) {
	defer func(entries int) { CacheEntries = entries }(CacheEntries)
	const rows, inner = 40, 3000
	r, used := rand.New(rand.NewPCG(1, 2)), map[method]bool{}
	for _, cols := range []int{1, places, places + 1, groupColumns, groupColumns + 1} {
		left, a := drawCells(r, rows, inner, func(i int) int { return i%30 + i/39*inner })
		_, b := drawCells(r, inner, cols, func(k int) int { return k % 11 })
		ptr, idx, val := kernels[float64]{}.arrays(b)
		sums := make([]float64, rows*cols)
		for at, scale := range left {
			for e := ptr[at%inner]; e < ptr[at%inner+1]; e++ {
				sums[at/inner*cols+int(idx[e])] += scale * val[e]
			}
		}
		want := whereNotZero(rows, cols, func(i, j int) float64 { return sums[i*cols+j] })
		for _, CacheEntries = range []int{2, 1 << 14} { // the first has the rows counted
			if got := (kernels[float64]{}).Mul(a, b); !(Device{}).SamePattern(got, want) || !sameBytes(got.Val, want.Val) {
				t.Errorf("the product with %d columns is a wrong %v", cols, got)
			}
		}
		p := newProduct[float64](newCSR(rows, cols, a.Type), a, b)
		for i := range rows {
			used[p.methodFor(i, 0)] = true
		}
	}
	if !used[narrowRow] || !used[cachedRow] || !used[rankedRow] || !used[crowdedRow] || !used[sparseRow] {
		t.Errorf("the methods used are only %v", used)
	}
}
