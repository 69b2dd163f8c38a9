package cpu

import (
	"slices"

	"github.com/spargo-la/spargo/internal/store"
)

// isWide reports whether a table of m's columns would be far larger than m.
func isWide(m *store.Matrix) bool { return m.Cols > 4*m.Len+1024 }

// mulWide multiplies by a b with far more columns than entries. It renumbers
// the columns in use, so that the accumulators follow the size of the job.
func (k kernels[T]) mulWide(a, b *store.Matrix) *store.Matrix {
	narrow, used := renumberColumns(b)
	c := k.Mul(a, narrow)
	c.Cols, c.Idx = b.Cols, renamed(c.Idx, used)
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
