package cpu

import (
	"flag"
	"math"
	"testing"

	"pgregory.net/rapid"

	"github.com/spargo-la/spargo/internal/fault"
	"github.com/spargo-la/spargo/internal/step"
	"github.com/spargo-la/spargo/internal/store"
	"github.com/spargo-la/spargo/promote"
)

// drawTriplets returns at most the given number of triplets, of which some may meet.
// Their sums are exact, since CacheEntries decides how terms are grouped.
func drawTriplets(t *rapid.T, rows, cols, most int) *store.Matrix {
	n := rapid.IntRange(1, most).Draw(t, "entries")
	return &store.Matrix{Kind: store.COO, Type: promote.Float64, Rows: rows, Cols: cols, Len: n,
		Row: store.Host(drawList(t, n, rows)), Idx: store.Host(drawList(t, n, cols)),
		Val: store.Host(rapid.SliceOfN(rapid.SampledFrom([]float64{-2, -0.75, 0, 0.5, 1.25, 3}), n, n).Draw(t, "values"))}
}

func drawList(t *rapid.T, n, below int) []int32 {
	return rapid.SliceOfN(rapid.Int32Range(0, int32(below-1)), n, n).Draw(t, "indices")
}

func TestSkippingEmptyRowsChangesNothing(t *testing.T) {
	lowerLimits(t, 1<<5)
	if seed := flag.Lookup("rapid.seed").Value; seed.String() == "0" {
		fault.Check(seed.Set("1"))
	}
	var k kernels[float64]
	rapid.Check(t, func(t *rapid.T) {
		rows, cols := rapid.IntRange(5500, 9000).Draw(t, "rows"), rapid.SampledFrom([]int{1, 9, 6000}).Draw(t, "cols")
		triplets := drawTriplets(t, rows, cols, 20)
		a, b, small := k.Assemble(triplets), k.Assemble(drawTriplets(t, rows, cols, 20)), k.Assemble(drawTriplets(t, 3, 2, 4))
		w := store.Window{R0: rapid.IntRange(0, 99).Draw(t, "top"), R1: rows - 3, C0: cols / 9, C1: cols, Lowest: -rapid.IntRange(0, rows).Draw(t, "lowest"), Highest: cols / 2}
		someRows, someCols := drawList(t, 60, rows), drawList(t, 60, cols)
		for name, result := range map[string]func() *store.Matrix{
			"Assemble":  func() *store.Matrix { return k.Assemble(triplets) },
			"Add":       func() *store.Matrix { return k.Add(a, b) },
			"Hadamard":  func() *store.Matrix { return k.Hadamard(a, k.Add(a, b)) },
			"Kron":      func() *store.Matrix { return k.Add(k.Kron(a, small), k.Kron(small, b)) },
			"Compress":  func() *store.Matrix { return k.Compress(a, 1) },
			"Expand":    func() *store.Matrix { return k.Expand(a) },
			"Transpose": func() *store.Matrix { return k.Transpose(a) },
			"Crop":      func() *store.Matrix { return k.Crop(a, w) },
			"PickRows":  func() *store.Matrix { return k.PickRows(a, append(someRows, store.View[int32](triplets.Row)...)) },
			"PickCols":  func() *store.Matrix { return k.PickCols(a, append(someCols, store.View[int32](triplets.Idx)...)) },
			"SumRows":   func() *store.Matrix { return k.SumRows(a) },
			"Join": func() *store.Matrix {
				return k.Join(2*rows+9, 2*cols, []step.Band{{{Matrix: a, Top: 2}, {Matrix: b, Top: 2, Left: cols}}, {{Matrix: b, Top: rows + 5, Left: 1}}})
			},
			"Map": func() *store.Matrix {
				y := Device{}.NewValues(a, a.Type)
				Map(y, a, func(i, j int, v float64) float64 { return v + float64(i-3*j) })
				Map(y.T(), y.T(), func(i, j int, v float64) float64 { return v * float64(i-2*j) })
				return y
			},
			"SumMagnitudes": func() *store.Matrix {
				return store.Block(1, 1, []complex128{Device{}.Reduce(Device{}.SumMagnitudes(a, false), step.Largest, 1)})
			},
		} {
			CacheEntries = math.MaxInt32 // nothing is hollow
			want := result()
			CacheEntries = 1 << 5
			if got := result(); !isSame(got, want) {
				t.Fatalf("%s gives a wrong %v", name, got)
			}
		}
	})
}
