package cpu

import (
	"sync/atomic"

	"github.com/spargo-la/spargo/internal/par"
	"github.com/spargo-la/spargo/internal/store"
)

// mirrored returns the transpose of a CSR matrix if that has the same pattern,
// which they then share, and otherwise nil. Fetching each value from across the
// diagonal takes no count, and writes in order.
func mirrored[T any](m *store.Matrix, workers int) *store.Matrix {
	if m.Rows != m.Cols || !seemsMirrored(m) {
		return nil
	}
	c, from, ptr := Device{}.NewValues(m, m.Type), compressedOf[T](m), store.View[int](m.Ptr)
	var differs atomic.Bool
	par.Each(workers, func(w int) {
		var s scratch
		defer s.release()
		lo, hi := shareRows(m, workers, w)
		left, right := reach(m, lo, hi)
		cursors := borrow[uint32](&s, m.Rows) // at each row's next entry, from column lo on
		var f finder
		for j := left; j < right; j++ {
			cursors[j] = uint32(f.find(from.idx, ptr[j], ptr[j+1], lo))
		}
		ok := true
		readingAhead(m, m, cursors, lo, hi, func(lo, hi int) {
			ok = ok && fetchMirrored(store.View[T](c.Val), from, rawOf(cursors), lo, hi)
		})
		for j := left; j < right && ok; j++ {
			ok = int(cursors[j]) <= ptr[j+1]
		}
		if !ok {
			differs.Store(true)
		}
	})
	if differs.Load() {
		return nil
	}
	return c
}

// seemsMirrored reports whether some entries in some rows of a square matrix, with
// the first and last, each have one across the diagonal.
func seemsMirrored(m *store.Matrix) bool {
	const samples = 8
	var f finder
	a := compressedOf[byte](m)
	for s := range min(samples, m.Rows) {
		i, _ := par.Share(m.Rows-1, samples-1, s)
		first, end := a.row(i)
		for e := first; e < end; e += 1 + (end-first)/samples {
			if lo, hi := a.row(int(*a.idx.at(e))); !isAt(a.idx, f.find(a.idx, lo, hi, i), hi, i) {
				return false
			}
		}
	}
	return true
}

// fetchMirrored stops and reports false where a cursor is at another column than
// it should be. It lets cursors run into the next row.
//
//go:noinline
func fetchMirrored[T any](out []T, m *compressed[T], cursors raw[uint32], lo, hi int) bool {
	idx, val, to := m.idx, m.val, rawOf(out)
	for i := lo; i < hi; i++ {
		for e, end := m.row(i); e < end; e++ {
			cursor := cursors.at(int(*idx.at(e)))
			p := int(*cursor)
			if !isAt(idx, p, len(out), i) {
				return false
			}
			*cursor, *to.at(e) = uint32(p+1), *val.at(p)
		}
	}
	return true
}
