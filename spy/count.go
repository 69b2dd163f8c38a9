package spy

import (
	"math/bits"
	"sync/atomic"

	"github.com/spargo-la/spargo/internal/par"
	"github.com/spargo-la/spargo/internal/store"
	"github.com/spargo-la/spargo/promote"
)

// count makes one pass over m, which is not CSC.
func count(m *store.Matrix, y, x axis) *grid {
	g := &grid{y, x, make([]int64, y.dots()*x.dots())}
	if len(g.counts) == 0 {
		return g
	}
	switch m.Kind {
	case store.CSR:
		g.countRows(store.View[int](m.Ptr), store.View[int32](m.Idx))
	case store.COO:
		g.countTriplets(store.View[int32](m.Row), store.View[int32](m.Idx))
	case store.Dense:
		g.countCells(nonZerosOf(m))
	case store.Diag:
		g.countDiagonal(nonZerosOf(m))
	case store.Fill:
		if m.Scalar != 0 {
			g.countDiagonal(func(lo, hi int) int { return hi - lo })
		}
	}
	return g
}

// divider finds an index's dot by multiplying, which is exact below 2³¹.
type divider uint64

func (a axis) divider() divider { return divider((1<<63-1)/uint64(a.block) + 1) }

func (d divider) dot(index int32) int {
	dot, _ := bits.Mul64(uint64(d), 2*uint64(index))
	return int(dot)
}

// countRows splits the work by entries, so that one long row is shared too.
func (g *grid) countRows(ptr []int, idx []int32) {
	cols, workers := g.x.dots(), par.Workers(len(idx))
	par.Each(workers, func(worker int) {
		lo, hi := par.Share(len(idx), workers, worker)
		line := make([][4]int64, cols)
		for i := range g.y.dots() {
			top, bottom := g.y.span(i)
			if first, end := max(lo, ptr[top]), min(hi, ptr[bottom]); first < end {
				tally(line, idx[first:end], g.x.divider())
				for j, n := range line {
					g.add(i*cols+j, n[0]+n[1]+n[2]+n[3])
				}
				clear(line)
			}
		}
	})
}

// tally has four counters a dot, so that neighbours do not wait for each other's sums.
func tally(line [][4]int64, idx []int32, d divider) {
	for ; len(idx) >= 4; idx = idx[4:] {
		line[d.dot(idx[0])][0]++
		line[d.dot(idx[1])][1]++
		line[d.dot(idx[2])][2]++
		line[d.dot(idx[3])][3]++
	}
	for _, j := range idx {
		line[d.dot(j)][0]++
	}
}

func (g *grid) add(dot int, entries int64) {
	if entries > 0 {
		atomic.AddInt64(&g.counts[dot], entries)
	}
}

func (g *grid) countTriplets(row, col []int32) {
	// Each worker has a grid of its own, which must be small beside its triplets.
	const tripletsPerDot = 16
	workers := max(1, min(par.Workers(len(row)), len(row)/tripletsPerDot/len(g.counts)))
	par.Each(workers, func(worker int) {
		lo, hi := par.Share(len(row), workers, worker)
		counts, cols, y, x := make([]int64, len(g.counts)), g.x.dots(), g.y.divider(), g.x.divider()
		col := col[lo:hi]
		for e, i := range row[lo:hi] {
			counts[y.dot(i)*cols+x.dot(col[e])]++
		}
		for dot, n := range counts {
			g.add(dot, n)
		}
	})
}

func (g *grid) countCells(nonZeros func(lo, hi int) int) {
	cols := g.x.dots()
	par.For(len(g.counts), min(g.y.block, g.y.length)*min(g.x.block, g.x.length), func(lo, hi int) {
		for dot := lo; dot < hi; dot++ {
			top, bottom := g.y.span(dot / cols)
			left, right := g.x.span(dot % cols)
			for i := top; i < bottom; i++ {
				g.counts[dot] += int64(nonZeros(i*g.x.length+left, i*g.x.length+right))
			}
		}
	})
}

// countDiagonal relies on a square matrix having square blocks.
func (g *grid) countDiagonal(nonZeros func(lo, hi int) int) {
	n := g.x.dots()
	par.For(n, min(g.x.block, par.Grain), func(lo, hi int) {
		for i := lo; i < hi; i++ {
			g.counts[i*n+i] = int64(nonZeros(g.x.span(i)))
		}
	})
}

// nonZerosOf returns a function that counts the nonzeros among m's values lo to hi−1.
func nonZerosOf(m *store.Matrix) func(lo, hi int) int {
	switch m.Type {
	case promote.Float16:
		return maskedCounter[uint16](m.Val, 1<<15-1)
	case promote.Float32:
		return maskedCounter[uint32](m.Val, 1<<31-1)
	case promote.Float64:
		return maskedCounter[uint64](m.Val, 1<<63-1)
	case promote.Complex64:
		return maskedCounter[uint64](m.Val, (1<<31-1)<<32|(1<<31-1))
	}
	values := store.View[complex128](m.Val)
	return func(lo, hi int) (n int) {
		for _, v := range values[lo:hi] {
			if v != 0 {
				n++
			}
		}
		return n
	}
}

// maskedCounter counts the values that have a bit besides their signs.
func maskedCounter[W uint16 | uint32 | uint64](val store.Array, mask W) func(lo, hi int) int {
	words := store.View[W](val)
	return func(lo, hi int) (n int) {
		for _, w := range words[lo:hi] {
			if w&mask != 0 {
				n++
			}
		}
		return n
	}
}
