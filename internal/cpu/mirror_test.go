package cpu

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/spargo-la/spargo/internal/store"
)

// A symmetric pattern with one cell flipped mostly passes the sample, so every
// entry has to be checked.
func TestOnlySymmetricPatternsAreMirrored(t *testing.T) {
	const n = 40
	random := rand.New(rand.NewPCG(1, 2))
	var stored [n][n]bool
	for range 2 * n {
		i, j := random.IntN(n), random.IntN(n)
		stored[i][j], stored[j][i] = true, true
	}
	for cell := range n * n {
		row, col := cell/n, cell%n
		stored[row][col] = !stored[row][col]
		ptr, idx, val, want := []int{0}, []int32{}, []float64{}, []float64{}
		for i := range n {
			for j := range n {
				if stored[i][j] {
					idx, val, want = append(idx, int32(j)), append(val, float64(i*n+j)), append(want, float64(j*n+i))
				}
			}
			ptr = append(ptr, len(idx))
		}
		m, err := NewCompressed(store.CSR, n, n, ptr, idx, val)
		if err != nil {
			t.Fatal(err)
		}
		for workers := 1; workers <= 3; workers++ {
			if c := mirrored[float64](m, workers); (c != nil) != (row == col) || c != nil && !slices.Equal(store.View[float64](c.Val), want) {
				t.Fatalf("cell (%d, %d) flipped, %d workers: got %v", row, col, workers, c)
			}
		}
		stored[row][col] = !stored[row][col]
	}
}
