package cpu

import (
	"math/cmplx"
	"testing"

	"pgregory.net/rapid"

	"github.com/spargo-la/spargo/internal/store"
)

func TestIncompleteFactorsMatchOnThePattern(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		n, shift := rapid.IntRange(0, 40).Draw(t, "n"), rapid.SampledFrom([]float64{0, 0.5}).Draw(t, "shift")
		sparsity, full := rapid.IntRange(0, 30).Draw(t, "sparsity"), rapid.IntRange(0, n).Draw(t, "full row and column")
		cells, part := make([]complex128, n*n), rapid.Float64Range(-1, 1)
		for c := range cells {
			if i, j := c/n, c%n; i == j {
				cells[c] = complex(float64(2*n), 1)
			} else if i == full || j == full || rapid.IntRange(0, sparsity).Draw(t, "skip") == sparsity/2 {
				cells[c] = complex(part.Draw(t, "re"), part.Draw(t, "im"))
			}
		}
		var k kernels[complex128]
		a := k.Compress(store.Block(n, n, cells), 0)
		lu, breakdown := FactorIncomplete(a, shift, 0)
		if breakdown != nil || !lu.SharesPattern(a) {
			t.Fatalf("got %v and %+v", lu, breakdown)
		}
		factors := make([]complex128, n*n)
		k.Scatter(store.Block(n, n, factors), lu, false)
		for c, want := range cells {
			i, j := c/n, c%n
			got := factors[c]
			if i > j {
				got *= factors[j*n+j]
			} else if i == j {
				want *= complex(1+shift, 0)
			}
			for m := range min(i, j) {
				got += factors[i*n+m] * factors[m*n+j]
			}
			if want != 0 && !(cmplx.Abs(got-want) <= 1e-14*float64(n)) {
				t.Fatalf("L·U has %v at (%d, %d), and A has %v", got, i, j, want)
			}
		}
	})
}
