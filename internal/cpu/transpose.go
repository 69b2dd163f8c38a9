package cpu

import (
	"math"

	"github.com/spargo-la/spargo/internal/par"
	"github.com/spargo-la/spargo/internal/store"
)

func (k mover[T]) Transpose(m *store.Matrix) *store.Matrix {
	switch {
	case m.Kind == store.Dense:
		return k.transposeDense(m)
	case m.Len > math.MaxUint32 || isScattered(store.View[int32](m.Idx)):
		return k.transposeByBuckets(m)
	}
	// Each worker has a cursor for every column, so that only pays while the
	// cursors take less room than the entries.
	workers := min(par.Workers(m.Len), 1+2*m.Len/(m.Cols+1))
	if c := mirrored[T](m, workers); c != nil {
		return c
	}
	c := newCSR(m.Cols, m.Rows, m.Type)
	addEntries(c, m.Len)
	ptr, idx, _ := k.arrays(m)
	cursors := make([][]uint32, workers)
	var s scratch
	defer s.release()
	for w := range cursors {
		cursors[w] = borrow[uint32](&s, m.Cols)
	}
	par.Each(workers, func(w int) {
		clear(cursors[w])
		lo, hi := shareRows(m, workers, w)
		tally(rawOf(cursors[w]), idx[ptr[lo]:ptr[hi]], 0)
	})
	startCursors(store.View[int](c.Ptr), cursors)
	from, to := compressedOf[T](m), compressedOf[T](c)
	par.Each(workers, func(w int) {
		lo, hi := shareRows(m, workers, w)
		scatterRows(to, from, rawOf(cursors[w]), lo, hi)
	})
	return c
}

// scatterRows moves each entry of rows lo to hi to its column's cursor. It finds
// many places first, or each cursor's load would wait for the stores before it.
//
//go:noinline
func scatterRows[T any](c, m *compressed[T], cursors raw[uint32], lo, hi int) {
	idx, val, toIdx, toVal := m.idx, m.val, c.idx, c.val
	var places [512]uint32
	for i, e, last := lo, *m.ptr.at(lo), *m.ptr.at(hi); e < last; {
		n := min(len(places), last-e)
		for p := range places[:n] {
			cursor := cursors.at(int(*idx.at(e + p)))
			places[p] = *cursor
			*cursor++
		}
		end := *m.ptr.at(i + 1)
		for _, out := range places[:n] {
			for e == end {
				i++
				end = *m.ptr.at(i + 1)
			}
			*toIdx.at(int(out)), *toVal.at(int(out)) = int32(i), *val.at(e)
			e++
		}
	}
}

// transposeByBuckets takes two passes, each of which writes to few places at a time.
func (k mover[T]) transposeByBuckets(m *store.Matrix) *store.Matrix {
	c := newCSR(m.Cols, m.Rows, m.Type)
	addEntries(c, m.Len)
	var s scratch
	defer s.release()
	b := newBuckets[T](&s, k.Expand(m).T())
	ptr, idx, val := k.arrays(c)
	b.each(func(lo, hi int) {
		for g := lo; g < hi; g++ {
			bucket, r0, r1 := b.at(g, c.Rows)
			start, end := b.starts[g], b.starts[g+1]
			clear(idx[start:end]) // brings them into the cache in order
			clear(val[start:end])
			groupByRow(ptr[r0+1:r1+1], rawOf(idx), rawOf(val), bucket, r0, start)
		}
	})
	return c
}

// groupByRow is unpack for triplets that are in the order of their columns.
func groupByRow[V any](ends []int, idx raw[int32], val raw[V], triplets []triplet[V], r0, out int) {
	clear(ends)
	cursors := rawOf(ends)
	for _, t := range triplets {
		*cursors.at(int(t.row) - r0)++
	}
	startsOf(ends, out)
	for _, t := range triplets {
		cursor := cursors.at(int(t.row) - r0)
		out := *cursor
		*cursor, *idx.at(out), *val.at(out) = out+1, t.col, t.val
	}
}

func (mover[T]) transposeDense(m *store.Matrix) *store.Matrix {
	c := Device{}.NewValues(m, m.Type)
	c.Rows, c.Cols = m.Cols, m.Rows
	in, out := store.View[T](m.Val), store.View[T](c.Val)
	const tile = 16 // reads and writes both stay within a few cache lines
	across := (c.Cols + tile - 1) / tile
	par.For((c.Rows+tile-1)/tile*across, tile*tile, func(lo, hi int) {
		for t := lo; t < hi; t++ {
			i0, j0 := t/across*tile, t%across*tile
			for i := i0; i < min(i0+tile, c.Rows); i++ {
				for j := j0; j < min(j0+tile, c.Cols); j++ {
					out[i*c.Cols+j] = in[j*m.Cols+i]
				}
			}
		}
	})
	return c
}
