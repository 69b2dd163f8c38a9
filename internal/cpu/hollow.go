package cpu

import (
	"math/bits"
	"slices"

	"github.com/spargo-la/spargo/internal/par"
	"github.com/spargo-la/spargo/internal/store"
)

// isHollow reports whether nearly all rows are empty. A step then works on the
// others alone, and writes the offsets of its result in long runs.
func isHollow(rows, entries int) bool { return rows/128 > entries+CacheEntries/1024 }

// onFilledRows returns the result of a step on two hollow CSR matrices, which
// must treat all rows alike and leave those empty that are empty in both.
func onFilledRows(a, b *store.Matrix, step func(a, b *store.Matrix) *store.Matrix) *store.Matrix {
	rows := filledRows(store.View[int](a.Ptr), store.View[int](b.Ptr))
	return spreadRows(step(keepRows(a, rows), keepRows(b, rows)), rows, a.Rows)
}

// squeeze returns a CSR matrix without its empty rows, and the rows that remain.
func squeeze(m *store.Matrix) (_ *store.Matrix, rows []int32) {
	rows = filledRows(store.View[int](m.Ptr))
	return keepRows(m, rows), rows
}

// filledRows lists the rows that have entries by any of some offsets of one length.
func filledRows(ptrs ...[]int) []int32 {
	n := len(ptrs[0]) - 1
	parts := make([][]int32, par.Workers(n/16))
	par.Each(len(parts), func(w int) {
		lo, hi := par.Share(n, len(parts), w)
		parts[w] = []int32{int32(lo)}
		for shift := bits.Len(uint(hi-lo)) / 2 * 2; shift >= 0; shift -= 2 {
			parts[w] = filledQuarters(ptrs, parts[w], 1<<shift, hi)
		}
	})
	return slices.Concat(parts...)
}

// filledQuarters cuts some runs of rows, given by their first, into four of the given
// size, and returns those that have entries before row end. No branch waits for
// an offset, so that the cache misses overlap.
func filledQuarters(ptrs [][]int, runs []int32, size, end int) []int32 {
	quarters, n := make([]int32, 4*len(runs)), 0
	for _, ptr := range ptrs {
		for q, first := range runs {
			at := func(quarter int) int { return ptr[min(int(first)+quarter*size, end)] }
			p0, p1, p2, p3, p4, filled := at(0), at(1), at(2), at(3), at(4), (*[4]int32)(quarters[4*q:])
			filled[0] |= int32(oneIf(p0 < p1))
			filled[1] |= int32(oneIf(p1 < p2))
			filled[2] |= int32(oneIf(p2 < p3))
			filled[3] |= int32(oneIf(p3 < p4))
		}
	}
	for q, filled := range quarters {
		quarters[n] = runs[q/4] + int32(q%4*size)
		n += int(filled)
	}
	return quarters[:n]
}

// keepRows returns some rising rows of m, which hold all its entries.
func keepRows(m *store.Matrix, rows []int32) *store.Matrix {
	ptr := store.Unwritten[int](len(rows) + 1)
	gather(ptr[:len(rows)], rawOf(store.View[int](m.Ptr)), rows)
	ptr[len(rows)] = m.Len
	c := m.Clone()
	c.Rows, c.Ptr = len(rows), store.Host(ptr)
	return c
}

// spreadRows undoes keepRows, for a result of n rows.
func spreadRows(m *store.Matrix, rows []int32, n int) *store.Matrix {
	c := m.Clone()
	c.Rows = n
	c.CheckSize(Device{}.Limit())
	ptr, starts := store.Unwritten[int](n+1), store.View[int](m.Ptr)
	const atOnce = 4 // offsets, in the time of one entry
	par.For(n/atOnce+1, 1, func(lo, hi int) {
		lo, hi = atOnce*lo, min(atOnce*hi, n+1)
		q, _ := slices.BinarySearch(rows, int32(lo))
		for ; q < len(rows) && int(rows[q]) < hi; q++ {
			setAll(ptr[lo:int(rows[q])+1], starts[q])
			lo = int(rows[q]) + 1
		}
		setAll(ptr[lo:hi], starts[q])
	})
	c.Ptr = store.Host(ptr)
	return c
}

// findListed returns the positions in a list that name one of a few rising
// indices, and which of those each names.
func findListed(list, few []int32) (positions, ranks []int32) {
	filter := make([]uint64, 1<<bits.Len(uint(2*len(few)))) // spares most of the list a search
	for _, i := range few {
		filter[int(i>>6)&(len(filter)-1)] |= 1 << (i & 63)
	}
	found := make([][2][]int32, par.Workers(len(list)))
	par.Each(len(found), func(w int) {
		var positions, ranks []int32
		lo, hi := par.Share(len(list), len(found), w)
		for q := lo + firstPassing(list[lo:hi], filter); q < hi; q += 1 + firstPassing(list[q+1:hi], filter) {
			if rank, ok := slices.BinarySearch(few, list[q]); ok {
				positions, ranks = append(positions, int32(q)), append(ranks, int32(rank))
			}
		}
		found[w] = [2][]int32{positions, ranks}
	})
	for _, part := range found {
		positions, ranks = append(positions, part[0]...), append(ranks, part[1]...)
	}
	return positions, ranks
}

//go:noinline
func firstPassing(list []int32, filter []uint64) int {
	words, mask := rawOf(filter), len(filter)-1
	for q, i := range list {
		if *words.at(int(i>>6) & mask)&(1<<(i&63)) != 0 {
			return q
		}
	}
	return len(list)
}

// renamed returns names[i] for each i of a list.
func renamed(list store.Array, names []int32) store.Array {
	out := store.Unwritten[int32](len(store.View[int32](list)))
	gather(out, rawOf(names), store.View[int32](list))
	return store.Host(out)
}
