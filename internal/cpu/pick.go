package cpu

import (
	"slices"

	"github.com/spargo-la/spargo/internal/par"
	"github.com/spargo-la/spargo/internal/simd"
	"github.com/spargo-la/spargo/internal/store"
)

func (k mover[T]) PickCols(m *store.Matrix, cols []int32) *store.Matrix {
	switch {
	case isHollow(m.Rows, m.Len):
		filled, rows := squeeze(m)
		return spreadRows(k.PickCols(filled, cols), rows, m.Rows)
	case isWide(m) && (isHollow(m.Cols, m.Len) || m.Cols > 16*len(cols)): // or else sorting costs more than a table
		narrow, used := renumberColumns(m)
		positions, ranks := findListed(cols, used)
		c := k.PickCols(narrow, ranks)
		c.Cols, c.Idx = len(cols), renamed(c.Idx, positions)
		return c
	}
	targets := store.Make[int32](m.Cols) // one more than where each column goes, or 0
	for q, j := range cols {
		if targets[j] != 0 {
			return k.Transpose(k.PickRows(k.Transpose(m), cols))
		}
		targets[j] = int32(q + 1)
	}
	c := newCSR(m.Rows, len(cols), m.Type)
	ptr, outPtr := store.View[int](m.Ptr), store.View[int](c.Ptr)
	from, rising := compressedOf[T](m), slices.IsSorted(cols)
	if len(cols) == m.Cols {
		c.Ptr = m.Ptr
		addEntries(c, m.Len)
	} else {
		par.Rows(ptr, func(lo, hi int) { countPicked(rawOf(outPtr[1:]), from, rawOf(targets), lo, hi) })
		sumCounts(c)
	}
	to := compressedOf[T](c)
	par.Rows(ptr, func(lo, hi int) {
		const rowsAtOnce = 256 // so that they are sorted in the cache
		var s sorter[T]
		defer s.release()
		for ; lo < hi; lo += rowsAtOnce {
			end := min(lo+rowsAtOnce, hi)
			copyPicked(to, from, rawOf(targets), lo, end)
			if !rising {
				s.sortRows(to, lo, end)
			}
		}
	})
	return c
}

//go:noinline
func countPicked[T any](lengths raw[int], m *compressed[T], targets raw[int32], lo, hi int) {
	idx := m.idx
	for i := lo; i < hi; i++ {
		n := 0
		for e, end := m.row(i); e < end; e++ {
			n += oneIf(*targets.at(int(*idx.at(e))) != 0)
		}
		*lengths.at(i) = n
	}
}

// copyPicked writes every entry, and moves on only from those that are picked.
//
//go:noinline
func copyPicked[T any](c, m *compressed[T], targets raw[int32], lo, hi int) {
	idx, val, toIdx, toVal := m.idx, m.val, c.idx, c.val
	for e, out, end := *m.ptr.at(lo), *c.ptr.at(lo), *c.ptr.at(hi); out < end; e++ {
		target := *targets.at(int(*idx.at(e)))
		*toIdx.at(out), *toVal.at(out) = target-1, *val.at(e)
		out += oneIf(target != 0)
	}
}

// sortRows sorts rows lo to hi of m, which have no duplicates, in place.
func (s *sorter[V]) sortRows(m *compressed[V], lo, hi int) {
	var ranking simd.Ranking
	var values [simd.MostKeys]V
	idx, val, short := m.idx, m.val, max(mostRanked(), 32)
	for i := lo; i < hi; i++ {
		first, end := m.row(i)
		switch n := end - first; {
		case n <= 1:
		case n <= short:
			keys, ranks, values := ranking.Keys[:n], ranking.Ranks[:n], values[:n]
			for e := range keys {
				keys[e], values[e] = *idx.at(first + e), *val.at(first + e)
			}
			ranking.Rank(n)
			for e, rank := range ranks {
				*idx.at(first + int(rank)), *val.at(first + int(rank)) = keys[e], values[e]
			}
		default:
			s.row = sized(&s.scratch, s.row, n)
			for e := range s.row {
				s.row[e] = triplet[V]{0, *idx.at(first + e), *val.at(first + e)}
			}
			for e, t := range s.sort(s.row, 0, 1) {
				*idx.at(first + e), *val.at(first + e) = t.col, t.val
			}
		}
	}
}
