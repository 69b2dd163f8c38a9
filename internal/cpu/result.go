package cpu

import (
	"sort"

	"github.com/spargo-la/spargo/internal/par"
	"github.com/spargo-la/spargo/internal/store"
	"github.com/spargo-la/spargo/promote"
)

// newCSR returns a CSR matrix whose offsets are unwritten, except the first.
func newCSR(rows, cols int, t promote.Type) *store.Matrix {
	m := &store.Matrix{Kind: store.CSR, Type: t, Rows: rows, Cols: cols}
	m.CheckSize(Device{}.Limit())
	ptr := store.Unwritten[int](rows + 1)
	ptr[0] = 0
	m.Ptr = store.Host(ptr)
	return m
}

// addEntries gives a new CSR matrix n unwritten entries.
func addEntries(m *store.Matrix, n int) {
	m.Len = n
	m.CheckSize(Device{}.Limit())
	m.Idx = store.Host(store.Unwritten[int32](n))
	m.Val = newValues(m.Type, n).Array
}

// sumCounts turns the row lengths in a new CSR matrix's Ptr[1:] into offsets,
// and gives it room for that many entries.
func sumCounts(m *store.Matrix) { addEntries(m, accumulate(store.View[int](m.Ptr))) }

// rowWriter writes rows lo to hi one after another, and notes their lengths
// unless lengths is nil.
type rowWriter[T any] func(idx []int32, val []T, lengths []int, lo, hi int)

// isSmall reports whether copying so many entries costs less than counting them.
func isSmall(entries int) bool { return entries <= 16*CacheEntries }

// writeUncounted fills a new CSR matrix by way of scratch. The rows before i have
// at most room(i) entries, which rises with every row.
func writeUncounted[T any](c *store.Matrix, room func(i int) int, write rowWriter[T]) {
	var s scratch
	defer s.release()
	ptr, idx, val := store.View[int](c.Ptr), borrow[int32](&s, room(c.Rows)), borrow[T](&s, room(c.Rows))
	workers := par.Workers(2 * len(idx))
	firstRow := func(w int) int {
		first, _ := par.Share(len(idx), workers, w)
		return sort.Search(c.Rows, func(i int) bool { return room(i) >= first })
	}
	par.Each(workers, func(w int) {
		lo, hi := firstRow(w), firstRow(w+1)
		write(idx[room(lo):room(hi)], val[room(lo):room(hi)], ptr[1:], lo, hi)
	})
	sumCounts(c)
	par.Each(workers, func(w int) {
		lo, hi := firstRow(w), firstRow(w+1)
		copy(store.View[int32](c.Idx)[ptr[lo]:ptr[hi]], idx[room(lo):])
		copy(store.View[T](c.Val)[ptr[lo]:ptr[hi]], val[room(lo):])
	})
}

// writeCounted fills a new CSR matrix whose Ptr[1:] has the rows' lengths.
func writeCounted[T any](c *store.Matrix, work func(i int) int, write rowWriter[T]) {
	sumCounts(c)
	ptr, idx, val := store.View[int](c.Ptr), store.View[int32](c.Idx), store.View[T](c.Val)
	par.Weighted(c.Rows, work, func(lo, hi int) { write(idx[ptr[lo]:ptr[hi]], val[ptr[lo]:ptr[hi]], nil, lo, hi) })
}

// accumulate replaces counts by their running sums, and returns the last.
func accumulate(counts []int) (total int) {
	workers := par.Workers(len(counts) / 8) // it takes a second pass
	if workers <= 2 {
		return accumulateFrom(0, counts)
	}
	before := make([]int, workers+1)
	par.Each(workers, func(w int) {
		lo, hi := par.Share(len(counts), workers, w)
		sum := 0
		for _, n := range counts[lo:hi] {
			sum += n
		}
		before[w+1] = sum
	})
	total = accumulateFrom(0, before)
	par.Each(workers, func(w int) {
		lo, hi := par.Share(len(counts), workers, w)
		accumulateFrom(before[w], counts[lo:hi])
	})
	return total
}

func accumulateFrom(total int, counts []int) int {
	for i, n := range counts {
		total += n
		counts[i] = total
	}
	return total
}
