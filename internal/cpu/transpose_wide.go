package cpu

import (
	"slices"

	"github.com/spargo-la/spargo/internal/par"
	"github.com/spargo-la/spargo/internal/store"
)

// hasFewLongRows reports whether each row is likely to have a run of entries in
// every tile of transposeWide.
func hasFewLongRows(m *store.Matrix) bool {
	return m.Rows <= CacheEntries/128+1 && m.Cols > 4*m.Rows && m.Len > CacheEntries
}

// transposeWide takes a tile of columns at a time, whose part of the result stays in
// the cache while the rows pass over it. Workers share neither cursors nor cache lines.
func (k mover[T]) transposeWide(m *store.Matrix) *store.Matrix {
	c := newCSR(m.Cols, m.Rows, m.Type)
	addEntries(c, m.Len)
	ptr, idx, val := k.arrays(m)
	outPtr, to := store.View[int](c.Ptr), compressedOf[T](c)
	width := int(float64(CacheEntries/8)*float64(m.Cols)/float64(m.Len+m.Cols)) + 1
	// cut finds each row's first entry in column j or later, and counts the entries before those.
	cut := func(positions []int, j int) (before int) {
		for i := range positions {
			n, _ := slices.BinarySearch(idx[ptr[i]:ptr[i+1]], int32(j))
			positions[i], before = ptr[i]+n, before+n
		}
		return before
	}
	unused := make([]int, m.Rows)
	tiles := (m.Cols-1)/width + 1
	par.Weighted(tiles, func(t int) int { return cut(unused, min(t*width, m.Cols)) + t*width }, func(lo, hi int) {
		lo, hi = lo*width, min(hi*width, m.Cols)
		firsts, ends := make([]int, m.Rows), make([]int, m.Rows)
		for out := cut(firsts, lo); lo < hi; lo += width {
			cursors := outPtr[lo+1 : min(lo+width, hi)+1]
			clear(cursors)
			for i, first := range firsts {
				ends[i] = first + tallyFrom(cursors, idx[first:ptr[i+1]], lo)
			}
			startsOf(cursors, out)
			for i, first := range firsts {
				scatterRun(to, rawOf(cursors), idx[first:ends[i]], rawOf(val[first:]), int32(i), lo)
			}
			firsts, ends, out = ends, firsts, cursors[len(cursors)-1]
		}
	})
	return c
}

// tallyFrom counts rising columns from left on, and returns how many it had room for.
//
//go:noinline
func tallyFrom(counts []int, cols []int32, left int) int {
	for e, j := range cols {
		at := uint(int(j) - left)
		if at >= uint(len(counts)) {
			return e
		}
		counts[at]++
	}
	return len(cols)
}

//go:noinline
func scatterRun[T any](c *compressed[T], cursors raw[int], cols []int32, val raw[T], row int32, left int) {
	toIdx, toVal := c.idx, c.val
	for e, j := range cols {
		cursor := cursors.at(int(j) - left)
		out := *cursor
		*cursor, *toIdx.at(out), *toVal.at(out) = out+1, row, *val.at(e)
	}
}
