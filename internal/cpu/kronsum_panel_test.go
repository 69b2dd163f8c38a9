package cpu_test

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/spargo-la/spargo"
	"github.com/spargo-la/spargo/dense"
	"github.com/spargo-la/spargo/fill"
	"github.com/spargo-la/spargo/kron"
)

// The conformance suite's factors are too small for panels.
func TestPanelsAgreeWithTheAssembledSum(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	draw := func(n int) []complex128 { // small whole numbers, whose sums are exact
		v := make([]complex128, n)
		for i := range v {
			v[i] = complex(float64(random.IntN(9)-4), float64(random.IntN(9)-4))
		}
		return v
	}
	banded := func(rows, cols, reach int) spargo.Matrix {
		cells := draw(rows * cols)
		for i := range cells {
			if offset := i%cols - i/cols; max(offset, -offset) > reach || random.IntN(8) == 0 {
				cells[i] = 0
			}
		}
		m, _ := dense.New(rows, cols, cells)
		return spargo.Prune(m, 0)
	}
	const left, rows, cols = 67, 126, 121
	alone := kron.Product(fill.Identity(left), banded(rows, cols, 20))
	for _, m := range []spargo.Matrix{alone, spargo.Add(alone, kron.Product(banded(left, left, 2), banded(rows, cols, 1)))} {
		for _, beta := range []complex128{0, 2, 1i} {
			x, y := draw(left*cols), draw(left*rows)
			product := func(s spargo.Strategy) []complex128 {
				op, err := spargo.Prepare[complex128](m, s)
				out := slices.Clone(y)
				if err == nil {
					err = op.MulVecAdd(out, 2-1i, x, beta)
				}
				if err != nil {
					t.Fatal(err)
				}
				return out
			}
			if !slices.Equal(product(spargo.MatrixFree), product(spargo.Assembled)) {
				t.Errorf("beta %v: the products differ", beta)
			}
		}
	}
}
