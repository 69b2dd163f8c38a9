package gpu_test

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/spargo-la/spargo"
	"github.com/spargo-la/spargo/coo"
	"github.com/spargo-la/spargo/csr"
	"github.com/spargo-la/spargo/fill"
	"github.com/spargo-la/spargo/gpu"
	"github.com/spargo-la/spargo/kron"
	"github.com/spargo-la/spargo/solve"
)

// withFullRow returns a few scattered entries and, in row 3, one in every column.
func withFullRow(r *rand.Rand, rows, cols int) *csr.Matrix[float64] {
	return must(spargo.ToCSR[float64](triplets[float64](r, shape{rows: rows, cols: cols, entries: cols + 300,
		at: func(r *rand.Rand, e, rows, cols int) (int, int) {
			if e < cols {
				return 3, e
			}
			return uniform(r, e, rows, cols)
		}})))
}

func TestProductsWithAFullRow(t *testing.T) {
	const n = 5000
	r := rand.New(rand.NewPCG(13, 13))
	wide, square := withFullRow(r, 6, n), withFullRow(r, n, n)
	products := map[string]spargo.Matrix{
		"on the left":    spargo.Mul(wide, must(csr.ConstBanded(n, n, []int{0, 7}, []float64{2, -3}))),
		"on the right":   spargo.Mul(must(csr.ConstBanded(6, 6, []int{-1, 0, 1}, []float64{2, -3, 1})), wide),
		"on both sides":  spargo.Mul(square, square),
		"with few cells": spargo.Mul(wide, spargo.Transpose(wide)),
		"with no terms":  spargo.Mul(spargo.HStack(wide, fill.Zero(6, 6)), spargo.VStack(fill.Zero(n, n), wide)),
	}
	onEachDevice(t, func(t *testing.T, dev *gpu.Device) {
		for name, m := range products {
			assembler := must(dev.NewAssembler())
			for range 2 {
				if !sameArrays(must(assembler.ToCSR(m)), m) {
					t.Errorf("%s: the device differs from the CPU", name)
				}
			}
		}
	})
}

// With few threads for so many entries, even the pieces of a's rows are long.
func TestNarrowProductWithLongPieces(t *testing.T) {
	const rows, cols = 4, 1 << 18
	r := rand.New(rand.NewPCG(21, 21))
	a := triplets[float64](r, shape{rows: rows, cols: cols, entries: rows * cols, at: func(_ *rand.Rand, e, _, _ int) (int, int) { return e / cols, e % cols }})
	m := spargo.Mul(must(spargo.ToCSR[float64](a)), must(spargo.ToCSR[float64](triplets[float64](r, shape{rows: cols, cols: 3, entries: 9000, at: uniform}))))
	for _, s := range []setup{cardSetups[1], emulatedSetups[3]} {
		t.Run(s.name, func(t *testing.T) { agree(t, s.open(t), "product", m) })
	}
}

// Few terms overlap, so the rows outgrow the first hash table, and some the second.
func TestWideProductWithNoOverlaps(t *testing.T) {
	onEachDevice(t, func(t *testing.T, dev *gpu.Device) {
		r := rand.New(rand.NewPCG(16, 16))
		a, b := shape{rows: 40, cols: 300, entries: 900, at: shapes[5].at}, shape{rows: 300, cols: 600_000, entries: 3000, at: uniform}
		agree(t, dev, "product", spargo.Mul(triplets[float64](r, a), triplets[float64](r, b)))
	})
}

func TestBlocksWithAFullRow(t *testing.T) {
	onEachDevice(t, func(t *testing.T, dev *gpu.Device) {
		r := rand.New(rand.NewPCG(14, 14))
		for _, k := range []int{2, 3} {
			agreeOnProducts[float64](t, dev, "long row", withFullRow(r, 6, 14000), k)
			agreeOnProducts[float64](t, dev, "wide block", withFullRow(r, 4, 40), 500+k)
		}
	})
}

func TestKronSumWithAFullRow(t *testing.T) {
	onEachDevice(t, func(t *testing.T, dev *gpu.Device) {
		r := rand.New(rand.NewPCG(15, 15))
		hub, band := withFullRow(r, 1200, 1200), must(csr.ConstBanded(9, 9, []int{-1, 1}, []float64{2, -3}))
		agree(t, dev, "left", kron.Sum(hub, band, band))
		agree(t, dev, "right, pruned", spargo.Prune(kron.Sum(band, hub), 1))
		agree(t, dev, "sliced", spargo.Slice(kron.Sum(hub, band), 20, 40, 5, 9000))
	})
}

func TestTransposedProductKeepsEachColumnsScale(t *testing.T) {
	inf, tiny := math.Inf(1), math.SmallestNonzeroFloat64
	columns := []struct {
		terms []float64
		sum   float64
	}{
		{nil, 0},
		{[]float64{1e300, 1e300}, 2e300},
		{[]float64{1e-300, 1e-300}, 2e-300},
		{[]float64{tiny, 2 * tiny}, 3 * tiny},
		{[]float64{1, 0x1p-53, 0x1p-53, 1e-300}, 1 + 0x1p-52},
		{slices.Repeat([]float64{1.75}, 300), 525},
		{slices.Repeat([]float64{-1.75, -1.75, 1}, 100), -250},
		{[]float64{math.MaxFloat64, math.MaxFloat64}, inf},
		{[]float64{1, inf, inf}, inf},
		{[]float64{-inf, 1}, -inf},
		{[]float64{inf, -inf}, math.NaN()},
		{[]float64{inf, math.NaN(), 1}, math.NaN()},
	}
	b := coo.NewBuilder[float64](300, len(columns))
	for j, c := range columns {
		for i, v := range c.terms {
			b.Add(i, j, v)
		}
	}
	a := must(spargo.ToCSR[float64](must(b.Matrix())))
	for _, s := range []setup{cardSetups[0], cardSetups[1], emulatedSetups[0], emulatedSetups[2]} {
		t.Run(s.name, func(t *testing.T) {
			got := make([]float64, len(columns))
			check(t, must(gpu.ColSums[float64](s.open(t), a)).Read(got))
			for j, c := range columns {
				if cmp.Compare(got[j], c.sum) != 0 {
					t.Errorf("column %d sums to %v, want %v", j, got[j], c.sum)
				}
			}
		})
	}
}

func TestVectorsWithAFullRowOrColumn(t *testing.T) {
	a := withFullRow(rand.New(rand.NewPCG(17, 17)), 6, 20000)
	onEachDevice(t, func(t *testing.T, dev *gpu.Device) {
		agreeOnProducts[float64](t, dev, "row", a, 1)
		agreeOnProducts[complex128](t, dev, "column", spargo.Transpose(must(spargo.ToCSR[float64](spargo.Transpose(a)))), 1)
	})
}

// The values do not add up exactly, so another order would show.
func TestDuplicatesAddInOrderWhateverTheRows(t *testing.T) {
	r := rand.New(rand.NewPCG(18, 18))
	lists := map[string]spargo.Matrix{}
	for name, inRow7 := range map[string]int{"short rows": 0, "one longer": 900, "one too long for its sample": 1100, "one with most": 9000} {
		b := coo.NewBuilder[float64](900, 400)
		for e := range 12000 {
			i := r.IntN(900)
			if e < inRow7 {
				i = 7
			}
			b.Add(i, r.IntN(8)*57, r.NormFloat64())
		}
		lists[name] = spargo.Prune(must(b.Matrix()), -1)
	}
	onEachDevice(t, func(t *testing.T, dev *gpu.Device) {
		for name, list := range lists {
			agree(t, dev, name, list)
		}
	})
}

// Runs of columns are hashed eight at a time, if the columns are few enough to leave room for that.
func TestProductsWithRunsOfColumns(t *testing.T) {
	r := rand.New(rand.NewPCG(19, 19))
	a, products := triplets[float64](r, shape{rows: 100, cols: 40, entries: 900, at: shapes[5].at}), []spargo.Matrix{}
	for _, cols := range []int{700, 1<<26 - 8, 1 << 26} {
		runs := func(_ *rand.Rand, e, rows, cols int) (int, int) {
			return e / 5 % rows, cols - 1 - (e/200*(e/200)*37+e/5%7*3)%(cols-5) - e%5
		}
		products = append(products, spargo.Mul(a, triplets[float64](r, shape{rows: 40, cols: cols, entries: 3000, at: runs})))
	}
	onEachDevice(t, func(t *testing.T, dev *gpu.Device) {
		for _, m := range products {
			agree(t, dev, "product", m)
		}
	})
}

func TestAFewLongRowsLeaveTheRestSliced(t *testing.T) {
	const n = 1500
	r := rand.New(rand.NewPCG(20, 20))
	bordered := must(spargo.ToCSR[float32](triplets[float32](r, shape{rows: n, cols: n, entries: 6 * n, at: func(r *rand.Rand, e, _, _ int) (int, int) {
		if e < 4*n {
			return e / 4, (e/4 + e%4) % n
		}
		return []int{0, 40, 41, n - 1}[e%4], r.IntN(n)
	}})))
	for _, s := range []setup{cardSetups[1], emulatedSetups[2], emulatedSetups[3]} {
		t.Run(s.name, func(t *testing.T) {
			dev, m := s.open(t), bordered
			op := must(gpu.Prepare[complex64](dev, m))
			var used []int
			for _, k := range []int{1, 2, 3, 1} {
				if !strings.Contains(op.Explain(), "sliced") {
					t.Error(op.Explain())
				}
				agreeBesideNaN(t, dev, r, op, m, k)
				m = must(m.WithValues(small[float32](r, m.NNZ())))
				check(t, op.Update(m))
				used = append(used, dev.MemoryInUse())
			}
			if slices.Max(used) != used[0] {
				t.Errorf("bytes in use after each update: %v", used)
			}
			agreeOnProducts[float64](t, dev, "bordered", m, 1)
			sum := kron.Sum(must(csr.ConstBanded(40, 40, []int{-1, 1}, []float32{2, -3})), m)
			agreeBesideNaN(t, dev, r, must(gpu.Prepare[float32](dev, sum, spargo.MatrixFree)), sum, 1)

			definite := spargo.Add(m, spargo.Transpose(m), spargo.Scale(500, fill.Identity(n)))
			x, b := must(gpu.MakeVector[float64](dev, n)), must(gpu.NewVector(dev, small[float64](r, n)))
			_, err := solve.CG(t.Context(), must(gpu.Prepare[float64](dev, must(dev.ToCSR(definite)))), x, b, nil)
			check(t, err)
		})
	}
}
