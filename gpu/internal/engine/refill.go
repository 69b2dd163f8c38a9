package engine

import (
	"math/bits"

	"github.com/spargo-la/spargo/gpu/internal/kernels"
	"github.com/spargo-la/spargo/internal/store"
	"github.com/spargo-la/spargo/promote"
)

func (k typed) Analyse(a, b *store.Matrix) (pattern, sources *store.Matrix) {
	n := a.Len + b.Len
	both := func(x, y store.Array) store.Array {
		joined := k.alloc(4 * n)
		k.copyItems(joined, 0, x, 0, a.Len, 4)
		k.copyItems(joined, a.Len, y, 0, b.Len, 4)
		return joined
	}
	// Sorting only moves values, so it can carry positions as if they were floats.
	sorter := typed{k.Call, promote.Float32}
	numbered := &store.Matrix{Kind: store.COO, Type: sorter.t, Rows: a.Rows, Cols: a.Cols, Len: n, Row: both(a.Row, b.Row), Idx: both(a.Idx, b.Idx), Val: k.countUp(n)}
	pattern, unique, count := sorter.sortTriplets(numbered)
	sources = &store.Matrix{Kind: store.CSR, Rows: count, Len: n, Idx: pattern.Val}
	if count < n {
		starts := k.newOffsets(count+1, n)
		k.launch(untyped(kernels.Pattern, "list_marked"), blocksFor(n+1, 1), starts, unique, n)
		sources.Ptr, pattern = starts.Array, sorter.keepMarked(pattern, unique, count, false)
	}
	pattern.Val = store.Array{}
	if b.Len == 0 && n > k.config.CacheBytes/4 {
		sorter.stageIfScattered(sources)
	}
	return pattern, sources
}

// stageIfScattered splits a gather from all over a large array into two that the
// cache serves. The first, by sources.Row, moves values only within windows; the
// second reads each window in order.
func (k typed) stageIfScattered(sources *store.Matrix) {
	n := sources.Len
	_, jumps := k.mark(n, func(set marks) {
		k.launch(untyped(kernels.Pattern, "mark_jumps"), blocksFor(n, 1), set, sources.Idx, n, n/16)
	})
	if jumps < n/2 {
		return
	}
	positions := k.countUp(n)
	moves := &store.Matrix{Kind: store.COO, Type: k.t, Rows: n, Len: n, Row: sources.Idx, Idx: positions, Val: positions}
	moves = k.sortByRowBits(moves, max(bits.Len(uint(n-1))-digitBits, 0))
	sources.Row, sources.Idx = moves.Row, k.invert(moves.Idx, n)
}

func (k typed) Gather(pattern, sources, a, b *store.Matrix) *store.Matrix {
	c := k.NewValues(pattern, k.t)
	if sources.Row != (store.Array{}) {
		a = k.pickValues(a, sources.Row, a)
	}
	if sources.Rows == sources.Len { // one in each row, as on a diagonal
		sources = sources.Clone()
		sources.Kind = store.Diag
	}
	k.launch(k.kernel(kernels.Rearrange, "gather"), blocksFor(c.Len, mapItems), c.Val, sources, a.Val, a.Len, b.Val)
	return c
}

// pickValues returns pattern with the listed values of m, which it only moves.
func (k typed) pickValues(pattern *store.Matrix, list store.Array, m *store.Matrix) *store.Matrix {
	return k.Gather(pattern, &store.Matrix{Rows: pattern.Len, Len: pattern.Len, Idx: list}, m, &store.Matrix{})
}
