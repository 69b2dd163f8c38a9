package cpu

import (
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/spargo-la/spargo/internal/par"
	"github.com/spargo-la/spargo/internal/store"
)

// Small integers make every sum exact, in any order.
func TestFusedProductsMatchMul(t *testing.T) {
	defer func(grain int, poison bool) { par.Grain, store.Poison = grain, poison }(par.Grain, store.Poison)
	par.Grain, store.Poison = 2, true
	var k kernels[float32]
	rapid.Check(t, func(t *rapid.T) {
		draw := func(rows, cols int) *store.Matrix {
			cells := rapid.SliceOfN(rapid.IntRange(-3, 3), rows*cols, rows*cols).Draw(t, "cells")
			values := make([]float32, len(cells))
			for c := rapid.IntRange(0, len(cells)).Draw(t, "empty cells"); c < len(cells); c++ {
				values[c] = float32(cells[c])
			}
			return k.Compress(store.Block(rows, cols, values), float64(rapid.IntRange(0, 2).Draw(t, "dropped")))
		}
		same := func(name string, got, want *store.Matrix) {
			if !(Device{}).SamePattern(got, want) || !slices.Equal(store.View[float32](got.Val), store.View[float32](want.Val)) {
				t.Fatalf("%s gives a %v that is not Mul's %v", name, got, want)
			}
		}
		n, coarse := rapid.IntRange(1, 40).Draw(t, "n"), rapid.IntRange(1, 30).Draw(t, "coarse")
		r, a, p := draw(coarse, n), draw(n, n), draw(n, coarse)
		same("Galerkin", k.Galerkin(r, a, p), k.Mul(r, k.Mul(a, p)))
		w := Device{}.NewValues(store.Header(store.Diag, n, n), a.Type)
		for i := range n {
			store.View[float32](w.Val)[i] = float32(i%5 + 1)
		}
		same("Smooth", k.Smooth(p, -1, w, a), k.Add(p, k.ScaleRows(w, k.Mul(a, p))))
	})
}
