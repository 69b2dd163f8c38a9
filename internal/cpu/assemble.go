package cpu

import (
	"slices"

	"github.com/spargo-la/spargo/internal/elem"
	"github.com/spargo-la/spargo/internal/par"
	"github.com/spargo-la/spargo/internal/store"
)

func (k kernels[T]) Assemble(m *store.Matrix) *store.Matrix {
	return k.canonical(k.groupByRow(m))
}

// groupByRow returns COO entries in CSR arrays, in their order within each row.
func (k kernels[T]) groupByRow(m *store.Matrix) *store.Matrix {
	rows := store.View[int32](m.Row)
	_, cols, val := k.arrays(m)
	c := Device{}.Empty(m.Rows, m.Cols, m.Type)
	addEntries(c, m.Len)
	ptr, outIdx, outVal := k.arrays(c)

	// Each worker has a cursor for every row, so that only pays while the
	// cursors take less room than the entries.
	workers := min(par.Workers(m.Len), 1+m.Len/(m.Rows+1))
	cursors := make([][]int, workers)
	par.Each(workers, func(w int) {
		count := ptr[1:] // the last worker's cursors end up as the rows' ends
		if w < workers-1 {
			count = store.Make[int](m.Rows)
		}
		lo, hi := par.Share(m.Len, workers, w)
		for _, i := range rows[lo:hi] {
			count[i]++
		}
		cursors[w] = count
	})
	total := 0
	for i := range m.Rows {
		for _, cursor := range cursors {
			cursor[i], total = total, total+cursor[i]
		}
	}
	par.Each(workers, func(w int) {
		cursor := cursors[w]
		for e, hi := par.Share(m.Len, workers, w); e < hi; e++ {
			out := cursor[rows[e]]
			cursor[rows[e]]++
			outIdx[out], outVal[out] = cols[e], val[e]
		}
	})
	return c
}

// canonical sorts m's rows in place, sums duplicates, and closes the gaps.
func (k kernels[T]) canonical(m *store.Matrix) *store.Matrix {
	ptr, idx, val := k.arrays(m)
	c := newCSR(m.Rows, m.Cols, m.Type)
	outPtr := store.View[int](c.Ptr)
	par.Rows(ptr, func(lo, hi int) {
		var s rowSorter[T]
		for i := lo; i < hi; i++ {
			cols, vals := idx[ptr[i]:ptr[i+1]], val[ptr[i]:ptr[i+1]]
			s.sort(cols, vals)
			outPtr[i+1] = sumDuplicates(cols, vals)
		}
	})
	unique := 0
	for _, count := range outPtr {
		unique += count
	}
	if unique == m.Len {
		return m
	}
	sumCounts(c)
	_, outIdx, outVal := k.arrays(c)
	par.Rows(outPtr, func(lo, hi int) {
		for i := lo; i < hi; i++ {
			copy(outIdx[outPtr[i]:outPtr[i+1]], idx[ptr[i]:])
			copy(outVal[outPtr[i]:outPtr[i+1]], val[ptr[i]:])
		}
	})
	return c
}

// sumDuplicates merges equal neighbours in place and returns how many entries remain.
func sumDuplicates[T elem.Number](idx []int32, val []T) int {
	n := 0
	for e, j := range idx {
		if n > 0 && idx[n-1] == j {
			val[n-1] += val[e]
			continue
		}
		idx[n], val[n] = j, val[e]
		n++
	}
	return n
}

// rowSorter sorts rows by column, keeping duplicates in their order.
type rowSorter[T any] struct {
	keys []uint64
	val  []T
}

const longestInsertionSort = 32

func (s *rowSorter[T]) sort(idx []int32, val []T) {
	if len(idx) <= longestInsertionSort {
		for e := 1; e < len(idx); e++ {
			j, v, at := idx[e], val[e], e
			for ; at > 0 && idx[at-1] > j; at-- {
				idx[at], val[at] = idx[at-1], val[at-1]
			}
			idx[at], val[at] = j, v
		}
		return
	}
	if slices.IsSorted(idx) {
		return
	}
	// The position in the low bits makes the sort stable.
	const positionBits = 33
	s.keys, s.val = slices.Grow(s.keys[:0], len(idx)), append(s.val[:0], val...)
	for e, j := range idx {
		s.keys = append(s.keys, uint64(j)<<positionBits|uint64(e))
	}
	slices.Sort(s.keys)
	for e, key := range s.keys {
		idx[e], val[e] = int32(key>>positionBits), s.val[key&(1<<positionBits-1)]
	}
}
