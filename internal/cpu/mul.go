package cpu

import (
	"slices"
	"sync/atomic"

	"github.com/spargo-la/spargo/internal/elem"
	"github.com/spargo-la/spargo/internal/par"
	"github.com/spargo-la/spargo/internal/store"
)

// Mul is Gustavson's product: one pass counts each row, and a second sums it
// in an accumulator as wide as b.
func (k kernels[T]) Mul(a, b *store.Matrix) *store.Matrix {
	if isWide(b) {
		return k.mulWide(a, b)
	}
	c := Device{}.Empty(a.Rows, b.Cols, a.Type)
	work := productWork(c, a, b)
	countProduct(c, a, b, work)
	sumCounts(c)

	aPtr, aIdx, aVal := k.arrays(a)
	bPtr, bIdx, bVal := k.arrays(b)
	ptr, idx, val := k.arrays(c)
	par.WithState(c.Rows, work, func() func(lo, hi int) {
		sums, seen := store.Make[T](b.Cols), newColumnSet(b.Cols)
		return func(lo, hi int) {
			for i := lo; i < hi; i++ {
				cols, n := idx[ptr[i]:ptr[i+1]], 0
				for p := aPtr[i]; p < aPtr[i+1]; p++ {
					first, end, scale := bPtr[aIdx[p]], bPtr[aIdx[p]+1], aVal[p]
					vals := bVal[first:end]
					for q, j := range bIdx[first:end] {
						sums[j] += scale * vals[q]
						if seen.add(j) {
							cols[n] = j
							n++
						}
					}
				}
				seen.drainSorted(cols)
				vals := val[ptr[i]:ptr[i+1]]
				for e, j := range cols {
					vals[e], sums[j] = sums[j], 0
				}
			}
		}
	})
	return c
}

func isWide(m *store.Matrix) bool { return m.Cols > 4*m.Len+1024 }

func (k kernels[T]) MulValues(pattern, a, b *store.Matrix) *store.Matrix {
	c := Device{}.NewValues(pattern, a.Type)
	if isWide(b) {
		c.Val = k.mulWide(a, b).Val
		return c
	}
	aPtr, aIdx, aVal := k.arrays(a)
	bPtr, bIdx, bVal := k.arrays(b)
	ptr, idx, val := k.arrays(c)
	par.WithState(c.Rows, func(i int) int { return ptr[i] + aPtr[i] + i }, func() func(lo, hi int) {
		sums := store.Make[T](b.Cols)
		return func(lo, hi int) {
			for i := lo; i < hi; i++ {
				for p := aPtr[i]; p < aPtr[i+1]; p++ {
					first, end := bPtr[aIdx[p]], bPtr[aIdx[p]+1]
					k.scatterAdd(sums, aVal[p], bIdx[first:end], bVal[first:end])
				}
				for e := ptr[i]; e < ptr[i+1]; e++ {
					val[e], sums[idx[e]] = sums[idx[e]], 0
				}
			}
		}
	})
	return c
}

func (kernels[T]) scatterAdd(sums []T, scale T, idx []int32, val []T) {
	val = val[:len(idx)]
	for q, j := range idx {
		sums[j] += scale * val[q]
	}
}

// mulWide multiplies by a b with far more columns than entries. It renumbers
// the columns in use, so that the accumulators follow the size of the job.
func (k kernels[T]) mulWide(a, b *store.Matrix) *store.Matrix {
	narrow, used := renumberColumns(b)
	c := k.Mul(a, narrow)
	c.Cols = b.Cols
	cols := store.View[int32](c.Idx)
	for e, j := range cols {
		cols[e] = used[j]
	}
	return c
}

// renumberColumns returns m without its empty columns, and the columns that remain.
func renumberColumns(m *store.Matrix) (narrow *store.Matrix, used []int32) {
	idx := store.View[int32](m.Idx)
	used = slices.Compact(slices.Sorted(slices.Values(idx)))
	renumbered := make([]int32, len(idx))
	for e, j := range idx {
		at, _ := slices.BinarySearch(used, j)
		renumbered[e] = int32(at)
	}
	narrow = m.Clone()
	narrow.Cols, narrow.Idx = len(used), store.Host(renumbered)
	return narrow, used
}

// productWork returns the multiplications before each row of c = a·b. On the
// way it refuses a product that is too large even if all overlaps are perfect.
func productWork(c, a, b *store.Matrix) func(row int) int {
	aPtr, aIdx, bPtr := store.View[int](a.Ptr), store.View[int32](a.Idx), store.View[int](b.Ptr)
	work := store.Make[int](a.Rows + 1)
	var fewestEntries atomic.Int64
	par.Rows(aPtr, func(lo, hi int) {
		fewest := 0
		for i := lo; i < hi; i++ {
			total, longest := 1, 0
			for _, j := range aIdx[aPtr[i]:aPtr[i+1]] {
				n := bPtr[j+1] - bPtr[j]
				total, longest = total+n, max(longest, n)
			}
			work[i+1], fewest = total, fewest+longest
		}
		fewestEntries.Add(int64(fewest))
	})
	c.Len = int(fewestEntries.Load())
	c.CheckSize(Device{}.Limit())
	for i := range a.Rows {
		work[i+1] += work[i]
	}
	return func(row int) int { return work[row] }
}

// countProduct puts the length of each row of a·b in c.Ptr[1:]. It stops early
// once the rows counted are already too large to allocate.
func countProduct(c, a, b *store.Matrix, work func(row int) int) {
	aPtr, aIdx := store.View[int](a.Ptr), store.View[int32](a.Idx)
	bPtr, bIdx := store.View[int](b.Ptr), store.View[int32](b.Idx)
	counts, room := store.View[int](c.Ptr)[1:], Device{}.Limit()/(4+elem.Size(c.Type))
	var counted atomic.Int64
	par.WithState(c.Rows, work, func() func(lo, hi int) {
		lastRow := store.Make[int32](b.Cols) // one more than the last row to reach each column
		return func(lo, hi int) {
			unreported := 0
			for i := lo; i < hi; i++ {
				n, mark := 0, int32(i+1)
				for _, p := range aIdx[aPtr[i]:aPtr[i+1]] {
					for _, j := range bIdx[bPtr[p]:bPtr[p+1]] {
						if lastRow[j] != mark {
							n++
						}
						lastRow[j] = mark
					}
				}
				counts[i] = n
				if unreported += n; unreported > 1<<20 {
					if int(counted.Add(int64(unreported))) > room {
						return
					}
					unreported = 0
				}
			}
		}
	})
}
