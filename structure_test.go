package spargo_test

import (
	"fmt"
	"math"
	"math/bits"
	"slices"
	"strings"
	"testing"

	"github.com/spargo-la/spargo"
	"github.com/spargo-la/spargo/csr"
	"github.com/spargo-la/spargo/dense"
	"github.com/spargo-la/spargo/diag"
	"github.com/spargo-la/spargo/fill"
	"github.com/spargo-la/spargo/internal/plan"
	"github.com/spargo-la/spargo/kron"
)

// These sums of Kronecker products are too large for the reference. The work on
// them is measured in bytes allocated, which does not depend on the machine.

var (
	flip = dense.Of([][]float64{{0, 1}, {1, 0}})
	up   = diag.New([]float64{0, 1})
)

// onEachSpin returns the sum of op over all spins.
func onEachSpin(spins int, op spargo.Matrix) spargo.Matrix {
	return kron.Sum(slices.Repeat([]spargo.Matrix{op}, spins)...)
}

// hypercube has a 1 wherever i and j differ in one bit, and i's bit count at (i, i).
func hypercube(spins int) spargo.Matrix {
	return spargo.Add(onEachSpin(spins, flip), onEachSpin(spins, up))
}

func hypercubeAt(i, j int) float64 {
	switch bits.OnesCount(uint(i ^ j)) {
	case 0:
		return float64(bits.OnesCount(uint(i)))
	case 1:
		return 1
	}
	return 0
}

func wantAtMost(t *testing.T, bytes uint64, what string, work func()) {
	t.Helper()
	if n := allocated(work); n > bytes {
		t.Errorf("%s allocated %d bytes, not at most %d", what, n, bytes)
	}
}

func TestLongSumOfKronsPlansInLinearWork(t *testing.T) {
	const spins = 8
	dims, x := slices.Repeat([]int{2}, spins), slices.Repeat([]float64{1}, 1<<spins)
	sum := func(terms int) (h spargo.Matrix) {
		h = fill.Zero(len(x), len(x))
		for i := range terms { // each has a factor of its own, so that none merge
			h = spargo.Add(h, spargo.Scale(2, kron.Embed(dims, i%spins, diag.New([]float64{1, 1}))))
			if i%2 == 1 {
				h = spargo.Add(h, spargo.Mul(kron.Embed(dims, i%spins, flip), kron.Embed(dims, i/2%spins, flip)))
			}
		}
		return h
	}
	const few, many = 7_000, 70_000 // turns, which add three terms for every two
	short, long := sum(few), sum(many)
	for name, rowSum := range map[string]func(h spargo.Matrix) float64{
		"assembly": func(h spargo.Matrix) float64 { return must(spargo.RowSums[float64](must(spargo.Eval(h))))[0] },
		"Prepare":  func(h spargo.Matrix) float64 { return apply(must(spargo.Prepare[float64](h)), x)[0] },
	} {
		wantAtMost(t, 15*allocated(func() { rowSum(short) }), name, func() {
			if got := rowSum(long); got != 2.5*many {
				t.Errorf("%s: a row adds up to %v, not %v", name, got, 2.5*many)
			}
		})
	}
}

func apply(op *spargo.Operator[float64], x []float64) []float64 {
	y := make([]float64, len(x))
	return must(y, op.MulVec(y, x))
}

func TestAssemblyNeedsLittleMoreThanItsResult(t *testing.T) {
	defer spargo.SetThreads(spargo.SetThreads(2)) // each has its scratch
	line := must(csr.ConstBanded(128, 128, []int{-1, 0, 1}, []float64{-1, 2, -1}))
	for name, h := range map[string]spargo.Matrix{
		"a grid": kron.Sum(line, line, line), "spins": hypercube(18), "a pruned triangle": spargo.Prune(spargo.Triu(hypercube(19), 0), 0),
	} {
		m := must(spargo.ToCSR[float64](h))
		rows, _ := m.Dims()
		wantAtMost(t, uint64(12*m.NNZ()+8*rows)*6/5, name, func() { must(spargo.Eval(h)) })
	}
}

func TestHugeOrdersPlanMatrixFree(t *testing.T) {
	for _, strategy := range []spargo.Strategy{spargo.Automatic, spargo.MatrixFree} {
		op := must(spargo.Prepare[float64](hypercube(32), strategy))
		if text := op.Explain(); !strings.Contains(text, "matrix-free") || strings.Contains(text, "stored") {
			t.Errorf("strategy %v gives %s", strategy, text)
		}
	}
}

func TestSlicesOfHugeSums(t *testing.T) {
	const spins, n = 40, 100
	counts := func(i, j int) float64 {
		if i != j {
			return 0
		}
		return hypercubeAt(i, i)
	}
	for _, top := range []int{0, 5<<36 + 12345, 1<<39 - n/2, 1<<spins - n} { // the third spans a change of every bit
		for _, left := range []int{top, max(top-7, 0), top / 2} {
			for m, want := range map[spargo.Matrix]func(i, j int) float64{hypercube(spins): hypercubeAt, onEachSpin(spins, up): counts} {
				wantAtMost(t, 64<<20, "a slice", func() {
					got := must(spargo.ToDense[float64](spargo.Slice(m, top, top+n, left, left+n)))
					for cell, v := range got.Raw() {
						if i, j := top+cell/n, left+cell%n; v != want(i, j) {
							t.Fatalf("(%d, %d) is %v, not %v", i, j, v, want(i, j))
						}
					}
				})
			}
		}
	}
}

func TestReductionsDoNotAssemble(t *testing.T) {
	if trace := must(spargo.Trace[float64](hypercube(50))); trace != 25<<50 {
		t.Errorf("the trace is %v", trace)
	}
	const spins = 18
	defer spargo.SetMemoryLimit(spargo.SetMemoryLimit(32 << spins))
	h := hypercube(spins)
	diagonal, rows, cols := must(spargo.Diagonal[float64](h, 0)), must(spargo.RowSums[float64](h)), must(spargo.ColSums[float64](h))
	for i := range 1 << spins {
		if d := hypercubeAt(i, i); diagonal[i] != d || rows[i] != d+spins || cols[i] != d+spins {
			t.Fatalf("line %d has %v on the diagonal, and sums of %v and %v", i, diagonal[i], rows[i], cols[i])
		}
	}
}

// Walked as trees, these would take from 10⁸ to 10¹² steps.
func TestSharedProductsDoNotExplode(t *testing.T) {
	const spins, depth = 4, 40
	structured := spargo.Scale(0.5/spins, onEachSpin(spins, flip)) // its rows add up to 1/2
	x := slices.Repeat([]float64{1}, 1<<spins)
	for kind, h := range map[string]spargo.Matrix{"krons": structured, "stored": must(spargo.Eval(structured))} {
		before, chebyshev := spargo.Matrix(fill.Identity(len(x))), h
		squares, doubled, twoWays := spargo.Scale(2, h), h, h
		for range depth - 1 {
			before, chebyshev = chebyshev, spargo.Sub(spargo.Scale(2, spargo.Mul(h, chebyshev)), before)
			doubled = spargo.Add(spargo.Mul(h, doubled), spargo.Mul(doubled, h))
			twoWays = spargo.Mul(h, spargo.Add(twoWays, spargo.Transpose(twoWays)))
			squares = spargo.Mul(squares, squares)
		}
		for name, c := range map[string]struct {
			m      spargo.Matrix
			rowSum float64
		}{"Chebyshev": {chebyshev, math.Cos(depth * math.Pi / 3)}, "squares": {squares, 1}, "doubled": {doubled, 0.5}, "transposed": {twoWays, 0.5}} {
			check := func(how string, product func() []float64) {
				what := fmt.Sprint(name, " of ", kind, ", ", how)
				wantAtMost(t, 64<<20, what, func() {
					if y := product(); !(math.Abs(y[0]-c.rowSum) < 1e-9) {
						t.Errorf("%s: a row adds up to %v, not %v", what, y[0], c.rowSum)
					}
				})
			}
			check("assembled", func() []float64 { return must(spargo.RowSums[float64](must(spargo.Eval(c.m)))) })
			check("unprepared", func() []float64 {
				y := make([]float64, len(x))
				return must(y, spargo.MulVec(y, c.m, x))
			})
			for _, strategy := range []spargo.Strategy{spargo.Automatic, spargo.MatrixFree, spargo.Assembled} {
				check(fmt.Sprint("strategy ", strategy), func() []float64 { return apply(must(spargo.Prepare[float64](c.m, strategy)), x) })
			}
		}
	}
}

func TestScalarsAreBakedUntilTheFirstUpdate(t *testing.T) {
	defer func(entries float64) { plan.Limits.BakedEntries = entries }(plan.Limits.BakedEntries)
	plan.Limits.BakedEntries = 100
	const spins = 8
	h0, h1, x := onEachSpin(spins, flip), kron.Embed(slices.Repeat([]int{2}, spins), spins-1, up), slices.Repeat([]float64{1}, 1<<spins)
	at := func(f float64) spargo.Matrix { return spargo.Add(h0, spargo.Scale(f, h1)) }
	op := must(spargo.Prepare[float64](at(3)))
	check := func(f float64, summands int) {
		t.Helper()
		if y, text := apply(op, x), op.Explain(); y[0] != spins || y[1] != spins+f || strings.Count(text, "\n+ ") != summands {
			t.Errorf("at %v the product begins %v, and %d summands are expected of %s", f, y[:2], summands, text)
		}
	}
	check(3, 1)
	for _, f := range []float64{5, 0, 3} {
		check(must(f, op.Update(at(f))), 2)
	}
	wantAtMost(t, 4<<10, "a later Update", func() { must(0, op.Update(at(7))) })
}
