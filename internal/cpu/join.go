package cpu

import (
	"slices"
	"sort"

	"github.com/spargo-la/spargo/internal/par"
	"github.com/spargo-la/spargo/internal/step"
	"github.com/spargo-la/spargo/internal/store"
)

func (k mover[T]) Join(rows, cols int, bands []step.Band) *store.Matrix {
	starts := make([]int, len(bands)+1)
	for s, band := range bands {
		starts[s+1] = starts[s] + entriesAbove(band, rows)
	}
	if isHollow(rows, starts[len(bands)]) && slices.ContainsFunc(bands, func(b step.Band) bool { return len(b) > 1 }) {
		return k.joinHollow(rows, cols, bands)
	}
	c := newCSR(rows, cols, bands[0][0].Type)
	addEntries(c, starts[len(bands)])
	ptr := store.View[int](c.Ptr)
	// bandAt returns the last band that begins at or above a row, or else the first.
	bandAt := func(row int) int {
		return sort.Search(len(bands)-1, func(s int) bool { return bands[s+1][0].Top > row })
	}
	work := func(row int) int {
		s := bandAt(row)
		return starts[s] + entriesAbove(bands[s], row) + row
	}
	par.Weighted(rows, work, func(lo, hi int) {
		for s := bandAt(lo); lo < hi; s++ {
			top, bottom := hi, hi
			if s < len(bands) {
				b := bands[s][0]
				top, bottom = min(max(b.Top, lo), hi), min(max(b.Top+b.Rows, lo), hi)
			}
			for i := lo; i < top; i++ {
				ptr[i+1] = starts[s]
			}
			if lo = bottom; top < bottom {
				k.joinRows(c, bands[s], starts[s], top, bottom)
			}
		}
	})
	return c
}

func (k mover[T]) joinHollow(rows, cols int, bands []step.Band) *store.Matrix {
	var all []int32
	squeezed := make([]step.Band, len(bands))
	for s, band := range bands {
		var ptrs [][]int
		for _, b := range band {
			ptrs = append(ptrs, store.View[int](b.Ptr))
		}
		filled := filledRows(ptrs...)
		for _, b := range band {
			squeezed[s] = append(squeezed[s], step.Block{Matrix: keepRows(b.Matrix, filled), Top: len(all), Left: b.Left})
		}
		shiftColumns(filled, filled, band[0].Top)
		all = append(all, filled...)
	}
	return spreadRows(k.Join(len(all), cols, squeezed), all, rows)
}

// entriesAbove counts the entries of a band that lie above a row of the result.
func entriesAbove(band step.Band, row int) (n int) {
	for _, b := range band {
		n += store.View[int](b.Ptr)[min(max(row-b.Top, 0), b.Rows)]
	}
	return n
}

// joinRows writes rows lo to hi of c from a band whose entries begin at start.
func (k mover[T]) joinRows(c *store.Matrix, band step.Band, start, lo, hi int) {
	ptr, idx, val := k.arrays(c)
	top := band[0].Top
	ptr, lo, hi = ptr[top:], lo-top, hi-top
	if b := band[0]; len(band) == 1 {
		bPtr, bIdx, bVal := k.arrays(b.Matrix)
		spread(ptr[lo+1:], bPtr[lo+1:hi+1], 1, start)
		copy(val[start+bPtr[lo]:], bVal[bPtr[lo]:bPtr[hi]])
		shiftColumns(idx[start+bPtr[lo]:], bIdx[bPtr[lo]:bPtr[hi]], b.Left)
		return
	}
	var buffer [256]int // few enough rows that their entries stay in the cache
	for ; lo < hi; lo += len(buffer) {
		cursors := buffer[:min(len(buffer), hi-lo)]
		for i := range cursors {
			cursors[i] = start
		}
		for _, b := range band {
			for i, first := range store.View[int](b.Ptr)[lo:][:len(cursors)] {
				cursors[i] += first
			}
		}
		for _, b := range band {
			appendRows(rawOf(idx), rawOf(val), cursors, compressedOf[T](b.Matrix), lo, int32(b.Left))
		}
		copy(ptr[lo+1:], cursors)
	}
}

// appendRows copies rows of m, from the given one on, each to its cursor.
//
//go:noinline
func appendRows[T any](toIdx raw[int32], toVal raw[T], cursors []int, m *compressed[T], row int, shift int32) {
	idx, val := m.idx, m.val
	for i, out := range cursors {
		for e, end := m.row(row + i); e < end; e, out = e+1, out+1 {
			*toIdx.at(out), *toVal.at(out) = *idx.at(e)+shift, *val.at(e)
		}
		cursors[i] = out
	}
}

func shiftColumns(to, from []int32, shift int) {
	if shift == 0 {
		copy(to, from)
		return
	}
	to = to[:len(from)]
	for e, j := range from {
		to[e] = j + int32(shift)
	}
}
