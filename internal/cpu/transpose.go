package cpu

import (
	"math"
	"sort"

	"github.com/spargo-la/spargo/internal/par"
	"github.com/spargo-la/spargo/internal/store"
)

func (k kernels[T]) Transpose(m *store.Matrix) *store.Matrix {
	switch {
	case m.Kind == store.Dense:
		return k.transposeDense(m)
	case m.Len > math.MaxUint32 || m.Cols > 8*m.Len || isScattered(m):
		return k.Assemble(k.Expand(m).T())
	}
	c := newCSR(m.Cols, m.Rows, m.Type)
	addEntries(c, m.Len)
	ptr, idx, _ := k.arrays(m)
	// Each worker has a cursor for every column, so that only pays while the
	// cursors take less room than the entries.
	workers := min(par.Workers(m.Len), 1+2*m.Len/(m.Cols+1))
	firstRow := func(w int) int {
		first, _ := par.Share(m.Len, workers, w)
		return sort.SearchInts(ptr, first)
	}
	cursors := make([][]uint32, workers)
	par.Each(workers, func(w int) {
		cursors[w] = store.Unwritten[uint32](m.Cols)
		clear(cursors[w])
		tally(rawOf(cursors[w]), idx[ptr[firstRow(w)]:ptr[firstRow(w+1)]], 0)
	})
	startCursors(store.View[int](c.Ptr), cursors)
	from, to := compressedOf[T](m), compressedOf[T](c)
	par.Each(workers, func(w int) { scatterRows(to, from, rawOf(cursors[w]), firstRow(w), firstRow(w+1)) })
	return c
}

// scatterRows moves each entry of rows lo to hi to its column's cursor.
//
//go:noinline
func scatterRows[T any](c, m *compressed[T], cursors raw[uint32], lo, hi int) {
	idx, val, toIdx, toVal := m.idx, m.val, c.idx, c.val
	var places [512]uint32
	for i, e, last := lo, *m.ptr.at(lo), *m.ptr.at(hi); e < last; {
		n := min(len(places), last-e)
		for p := range places[:n] {
			cursor := cursors.at(int(*idx.at(e+p)))
			places[p] = *cursor
			*cursor++
		}
		end := *m.ptr.at(i+1)
		for _, out := range places[:n] {
			for e == end {
				i++
				end = *m.ptr.at(i+1)
			}
			*toIdx.at(int(out)), *toVal.at(int(out)) = int32(i), *val.at(e)
			e++
		}
	}
}

// isScattered reports whether a CSR matrix is too large for the cache, and nearby
// entries seldom have nearby columns. Moving each to its column would then miss.
func isScattered(m *store.Matrix) bool {
	const samples, length = 8, 4096
	if m.Len < CacheEntries*32 {
		return false
	}
	idx, seen, fresh := store.View[int32](m.Idx), 0, 0
	for s := range samples {
		var last [length]int32 // the last group of columns with each hash
		lo, hi := par.Share(m.Len, samples, s)
		for _, j := range idx[lo:min(hi, lo+length)] {
			group := j>>2 + 1
			slot := &last[uint32(group)*0x9e3779b1>>20]
			seen, fresh, *slot = seen+1, fresh+oneIf(*slot != group), group
		}
	}
	return 2*fresh > seen
}

func (kernels[T]) transposeDense(m *store.Matrix) *store.Matrix {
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
