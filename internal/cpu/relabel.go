package cpu

import (
	"math/bits"

	"github.com/spargo-la/spargo/internal/elem"
	"github.com/spargo-la/spargo/internal/par"
	"github.com/spargo-la/spargo/internal/store"
)

// relabel returns m relabelled if x outgrows a core's cache and a few columns have most of the entries.
func relabel(m *store.Matrix) *store.Matrix {
	const cacheBytes, step = 2 << 20, 3
	if m.Cols*elem.Size(elem.Computed(m.Type)) < cacheBytes || m.Cols > m.Len/8 {
		return m
	}
	idx, labels := store.View[int32](m.Idx), make([]int32, m.Cols) // first a sample of each column's uses
	for e := 0; e < m.Len; e += step {
		labels[idx[e]]++
	}
	rank := func(uses int32) int { return bits.LeadingZeros32(uint32(uses)) }
	var columns, uses [33]int // by rank
	for _, n := range labels {
		columns[rank(n)]++
		uses[rank(n)] += int(n)
	}
	before, inFirstFew := 0, 0
	for r, n := range columns {
		if columns[r], before = before, before+n; before <= m.Cols/8 {
			inFirstFew += uses[r]
		}
	}
	if inFirstFew < m.Len/step/2 {
		return m
	}
	both := store.Unwritten[int32](m.Len + m.Cols)
	for j, n := range labels {
		next := &columns[rank(n)]
		labels[j], both[m.Len+*next] = int32(*next), int32(j)
		*next++
	}
	pickEach(both[:m.Len], labels, idx)
	c := m.Clone()
	c.Row = store.Host(both)
	return c
}

func (k kernels[T]) applyRelabelled(y *store.Matrix, alpha complex128, a, x *store.Matrix, beta complex128) {
	var s scratch
	defer s.release()
	both, moved, renumbered := store.View[int32](a.Row), borrow[T](&s, a.Cols), a.Clone()
	renumbered.Idx = store.Host(both[:a.Len])
	pickEach(moved, store.View[T](x.Val), both[a.Len:])
	k.applyByRows(y, alpha, renumbered, store.Block(a.Cols, 1, moved), beta)
}

// pickEach sets out to the listed elements of from.
func pickEach[T any](out, from []T, list []int32) {
	par.For(len(list), 2, func(lo, hi int) {
		for q, j := range list[lo:hi] {
			out[lo+q] = from[j]
		}
	})
}
