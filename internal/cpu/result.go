package cpu

import (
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
