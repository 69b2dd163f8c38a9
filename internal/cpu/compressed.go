package cpu

import (
	"sort"

	"github.com/spargo-la/spargo/internal/store"
)

// compressed is the arrays of a CSR matrix, for inner loops. Those are small
// functions of their own, which keeps their variables in registers.
type compressed[T any] struct {
	ptr raw[int]
	idx raw[int32]
	val raw[T]
}

func compressedOf[T any](m *store.Matrix) *compressed[T] {
	return &compressed[T]{rawOf(store.View[int](m.Ptr)), rawOf(store.View[int32](m.Idx)), rawOf(store.View[T](m.Val))}
}

// row returns the range of row i's entries.
func (m *compressed[T]) row(i int) (first, end int) { return *m.ptr.at(i), *m.ptr.at(i + 1) }

// rowOf returns the row that holds an entry.
func rowOf(ptr []int, entry int) int { return sort.SearchInts(ptr, entry+1) - 1 }

// oneIf compiles to no branch, for conditions that cannot be predicted.
func oneIf(condition bool) int {
	if condition {
		return 1
	}
	return 0
}

// finder searches one row after another. It first tries the place of its last
// find, which in a banded matrix is nearly always right again.
type finder struct{ offset int }

// find returns the first position in [lo, hi) whose column is at least j, or hi.
func (f *finder) find(idx raw[int32], lo, hi, j int) int {
	switch guess := lo + f.offset; {
	case isAt(idx, guess, hi, j):
		return guess
	case lo == hi || int(*idx.at(lo)) >= j:
		return lo
	case int(*idx.at(hi - 1)) < j:
		return hi
	}
	before := lo
	for n := hi - lo; n > 1; n -= n >> 1 {
		before += n >> 1 & -oneIf(int(*idx.at(before + n>>1)) < j)
	}
	f.offset = before + 1 - lo
	return before + 1
}

// isAt reports whether a position that may lie past end holds column j.
func isAt(idx raw[int32], at, end, j int) bool { return at < end && int(*idx.at(at)) == j }
