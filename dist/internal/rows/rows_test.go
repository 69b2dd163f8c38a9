package rows

import (
	"errors"
	"fmt"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/spargo-la/spargo"
	"github.com/spargo-la/spargo/csr"
	"github.com/spargo-la/spargo/dense"
	"github.com/spargo-la/spargo/fill"
	"github.com/spargo-la/spargo/internal/conformance"
	"github.com/spargo-la/spargo/internal/expr"
	"github.com/spargo-la/spargo/internal/fault"
	"github.com/spargo-la/spargo/internal/reference"
	"github.com/spargo-la/spargo/internal/store"
	"github.com/spargo-la/spargo/kron"
	"github.com/spargo-la/spargo/promote"
)

// entries returns the nonzeros inside a box, from the blocks that cover it.
func entries(c *Cutter, b Box) map[[2]int]complex128 {
	found := map[[2]int]complex128{}
	for _, box := range c.Cover(b) {
		block := fault.Must(reference.Read(fault.Must(spargo.Eval(expr.Stored(c.Block(box))))))
		for _, e := range block.Entries {
			if e.V != 0 {
				found[[2]int{box.Rows.Lo + e.Row, box.Cols.Lo + e.Col}] += e.V
			}
		}
	}
	return found
}

func TestBlocksMatchTheReference(t *testing.T) {
	limits := Limits
	t.Cleanup(func() { Limits = limits })
	conformance.CheckExpressions(t, 2000, func(t *rapid.T, e *reference.Expr) {
		want := reference.To(e, store.CSR, promote.Complex128)
		if want == nil || !want.IsExact() {
			t.Skip("the result depends on rounding")
		}
		within := func(n int) Range {
			lo := rapid.IntRange(0, n).Draw(t, "first")
			return Range{lo, n - rapid.IntRange(0, n-lo).Draw(t, "left out")}
		}
		b := Box{within(e.Rows), within(e.Cols)}
		if Limits = limits; rapid.Bool().Draw(t, "narrow") {
			Limits.Widest, Limits.Inner = 2+e.Cols/3, 1
		}
		got := entries(New(expr.Of(e.Matrix()), promote.Complex128), b)
		for _, entry := range want.Entries {
			at := [2]int{entry.Row, entry.Col}
			if b.Rows.Has(entry.Row) && b.Cols.Has(entry.Col) {
				if got[at] != entry.V {
					t.Fatalf("%v is %v, want %v, in %v of\n%v", at, got[at], entry.V, b, e)
				}
				delete(got, at)
			}
		}
		if len(got) > 0 {
			t.Fatalf("extra entries %v in %v of\n%v", got, b, e)
		}
	})
}

// ring returns the periodic second difference.
func ring(n int) spargo.Matrix {
	return fault.Must(csr.ConstBanded(n, n, []int{1 - n, -1, 0, 1, n - 1}, []float64{-1, -1, 2, -1, -1}))
}

type row = map[int]complex128

// The orders are far past 2³², so a column that wrapped, or an operand that was formed whole, would show.
func TestFewRowsOfHugeOperators(t *testing.T) {
	const side, order, spins = 128, 1 << 35, 36
	r := ring(side)
	torus := kron.Sum(r, r, r, r, r)
	torusRow := func(i int) row {
		entries := row{i: 10}
		for stride := 1; stride < order; stride *= side {
			at := i / stride % side
			entries[i+((at+1)%side-at)*stride], entries[i+((at+side-1)%side-at)*stride] = -1, -1
		}
		return entries
	}
	var flips []spargo.Matrix
	for site := range spins {
		flips = append(flips, kron.Embed(slices.Repeat([]int{2}, spins), site, dense.Of([][]float64{{0, 1}, {1, 0}})))
	}
	for name, test := range map[string]struct {
		m   spargo.Matrix
		row func(i int) row
	}{
		"torus": {torus, torusRow},
		"spins": {spargo.Add(flips...), func(i int) row {
			entries := row{}
			for site := range spins {
				entries[i^1<<site] = 1
			}
			return entries
		}},
		"square": {spargo.Convert(spargo.Mul(spargo.Prune(torus, 0), spargo.Transpose(torus)), promote.Float32), func(i int) row {
			entries := row{}
			for k, a := range torusRow(i) {
				for j, b := range torusRow(k) {
					entries[j] += a * b
				}
			}
			return entries
		}},
		"join": {spargo.HStack(spargo.Scale(2i, fill.Identity(order)), spargo.Triu(torus, 1)), func(i int) row {
			entries := row{i: 2i}
			for j, v := range torusRow(i) {
				if j > i {
					entries[order+j] = v
				}
			}
			return entries
		}},
	} {
		t.Run(name, func(t *testing.T) {
			n := expr.Of(test.m)
			for _, first := range []int{0, 1<<32 - 2, order - 4} {
				want := map[[2]int]complex128{}
				for i := first; i < first+4; i++ {
					for j, v := range test.row(i) {
						want[[2]int{i, j}] = v
					}
				}
				got := entries(New(n, promote.Complex128), Box{Range{first, first + 4}, Range{0, n.Cols}})
				if fmt.Sprint(got) != fmt.Sprint(want) {
					t.Errorf("from row %d:\n got %v\nwant %v", first, got, want)
				}
			}
		})
	}
}

func TestNoOperandIsFormedWhole(t *testing.T) {
	r := ring(64)
	torus := kron.Sum(r, r, r)
	order, _ := torus.Dims()
	for name, m := range map[string]spargo.Matrix{
		"sum":     torus,
		"shifted": spargo.Sub(torus, fill.Identity(order)),
		"product": spargo.Mul(torus, spargo.Hadamard(torus, torus)),
		"blocks":  spargo.Block([][]spargo.Matrix{{torus, spargo.Tril(torus, 0)}, {fill.Identity(order), torus}}),
	} {
		n := expr.Of(m)
		previous := spargo.SetMemoryLimit(order * 7 * 12 * 3 / 4) // too little for the torus
		_, whole := spargo.ToCSR[float64](m)
		part := func() (err error) {
			defer fault.Catch(&err)
			c := New(n, promote.Float64)
			for _, box := range c.Cover(Box{Range{0, n.Rows / 16}, Range{0, n.Cols}}) {
				c.Block(box)
			}
			return nil
		}()
		if spargo.SetMemoryLimit(previous); !errors.Is(whole, spargo.ErrTooLarge) || part != nil {
			t.Errorf("%s: the whole gives %v, and a sixteenth %v", name, whole, part)
		}
	}
}

func ExampleCutter() {
	c := New(expr.Of(kron.Sum(ring(10), ring(10))), promote.Float64)
	fmt.Println(c.Cover(Box{Range{20, 50}, Range{50, 100}}))
	// Output: [{{40 50} {50 60}}]
}
