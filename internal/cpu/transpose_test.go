package cpu

import (
	"math"
	"math/rand/v2"
	"runtime"
	"testing"

	"github.com/spargo-la/spargo/internal/par"
	"github.com/spargo-la/spargo/internal/store"
	"github.com/spargo-la/spargo/promote"
)

// lowerLimits makes small matrices take the ways of large ones, until the test ends.
func lowerLimits(t *testing.T, cacheEntries int) {
	grain, entries, poison := par.Grain, CacheEntries, store.Poison
	t.Cleanup(func() { par.Grain, CacheEntries, store.Poison = grain, entries, poison })
	par.Grain, CacheEntries, store.Poison = 2, cacheEntries, true
}

func isSame(a, b *store.Matrix) bool {
	return a.String() == b.String() && Device{}.SamePattern(a, b) && sameBytes(a.Val, b.Val)
}

func TestTransposesOfEveryShape(t *testing.T) {
	lowerLimits(t, 1<<9)
	for name, shape := range map[string]struct {
		rows, cols int
		has        func(i, j int) bool
	}{
		"wide":         {5, 3001, func(i, j int) bool { return i != 2 && j*(i+3)%7 < 3 }},
		"wide, uneven": {4, 3001, func(i, j int) bool { return j > 2500 || j < 9*i }},
		"tall":         {3001, 7, func(i, j int) bool { return i*(j+3)%7 < 4 }},
		"banded":       {700, 710, func(i, j int) bool { return j >= i && (j-i)%300 < 8 }},
		"symmetric":    {900, 900, func(i, j int) bool { return max(i-j, j-i)%300 < 5 }},
		"many bands":   {700, 700, func(i, j int) bool { return (i+2*j)%41 == 0 }},
	} {
		cell := func(i, j int) float64 { return float64(oneIf(shape.has(i, j)) * (1 + i*shape.cols + j)) }
		want := whereNotZero(shape.cols, shape.rows, func(i, j int) float64 { return cell(j, i) })
		if got := (mover[float64]{}).Transpose(whereNotZero(shape.rows, shape.cols, cell)); !isSame(got, want) {
			t.Errorf("%s: the transpose is a wrong %v", name, got)
		}
		cells := make([]float64, shape.rows*shape.cols)
		for e := range cells {
			cells[e] = float64(e)
		}
		for e, v := range store.View[float64](mover[float64]{}.Transpose(store.Block(shape.rows, shape.cols, cells)).Val) {
			if v != cells[e%shape.rows*shape.cols+e/shape.rows] {
				t.Fatalf("%s: cell %d of the dense transpose is %v", name, e, v)
			}
		}
	}
}

// One cell mostly passes the sample, so every entry has to be compared.
func TestOneCellBreaksSymmetry(t *testing.T) {
	lowerLimits(t, 1<<5)
	r := rand.New(rand.NewPCG(1, 2))
	for _, n := range []int{20, 1100} { // the second is hollow
		cells := map[[2]int]float64{}
		for e := range 1000/n + 1 {
			i, j := r.IntN(n), r.IntN(n)
			cells[[2]int{i, j}], cells[[2]int{j, i}] = float64(e+1), float64(e+1)
		}
		places := [][2]int{{0, n - 1}, {n - 1, 0}, {n / 2, n / 3}}
		for at := range cells {
			places = append(places, at)
		}
		for _, at := range places {
			old := cells[at]
			for _, change := range []float64{0, 0.25, -0.75, -old, math.NaN(), math.Inf(1)} {
				cells[at] = old + change
				m := whereNotZero(n, n, func(i, j int) float64 { return cells[[2]int{i, j}] })
				want := math.Abs(cells[at]-cells[[2]int{at[1], at[0]}]) <= 0.5
				if k := (kernels[float64]{}); k.AreWithin(m, m.T(), 0.5) != want || k.AreWithin(m.T(), m, 0.5) != want {
					t.Fatalf("order %d, cell %v changed by %v: not %v", n, at, change, want)
				}
			}
			cells[at] = old
		}
	}
}

// Under the race detector, this checks the reads ahead of each worker's cursors.
func TestThreadsTransposeNarrowMatrices(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(4))
	const rows, cols = 3000, 100
	cells := make([]float64, rows*cols)
	for e := range cells {
		cells[e] = float64(e + 1)
	}
	k, d := kernels[float64]{}, &store.Matrix{Kind: store.Dense, Type: promote.Float64, Rows: rows, Cols: cols, Len: len(cells), Val: store.Host(cells)}
	m, want := k.Compress(d, 0), k.Compress(k.Transpose(d), 0)
	for range 20 { // one worker may do it all before another wakes
		if !isSame(k.Transpose(m), want) {
			t.Fatal("the sparse and dense transposes differ")
		}
	}
}
