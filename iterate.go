package spargo

import (
	"iter"

	"github.com/spargo-la/spargo/promote"
)

// Entry is a stored value and its position.
type Entry[T promote.Element] struct {
	Row, Col int
	Value    T
}

// Row is the entries of one row, by rising column. Its slices may be the
// matrix's own, so they may be kept but must not be changed.
type Row[T promote.Element] struct {
	Cols   []int32
	Values []T
}

// Rows returns an iterator over the index and the entries of every row of m,
// empty ones too. The entries and errors are those of ToCSR: duplicates are
// summed, and the zeros of a diagonal, fill or dense matrix are skipped.
//
// The work is done once, by this call, and the iterator may be used many times.
// A CSR matrix of type T on the host is not copied.
func Rows[T promote.Element](m Matrix) (iter.Seq2[int, Row[T]], error) {
	a, err := ToCSR[T](m)
	if err != nil {
		return nil, err
	}
	ptr, idx, val := a.Raw()
	return func(yield func(int, Row[T]) bool) {
		for i, end := range ptr[1:] {
			// With no spare capacity, an append cannot write into the next row.
			if !yield(i, Row[T]{idx[ptr[i]:end:end], val[ptr[i]:end:end]}) {
				return
			}
		}
	}, nil
}

// Entries is Rows one entry at a time: row by row, and by rising column.
func Entries[T promote.Element](m Matrix) (iter.Seq[Entry[T]], error) {
	a, err := ToCSR[T](m)
	if err != nil {
		return nil, err
	}
	return func(yield func(Entry[T]) bool) {
		ptr, idx, val := a.Raw()
		e := 0
		for i, end := range ptr[1:] {
			for ; e < end; e++ {
				if !yield(Entry[T]{i, int(idx[e]), val[e]}) {
					return
				}
			}
		}
	}, nil
}
