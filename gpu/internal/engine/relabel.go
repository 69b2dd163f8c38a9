package engine

import (
	"github.com/spargo-la/spargo/gpu/internal/kernels"
	"github.com/spargo-la/spargo/internal/elem"
	"github.com/spargo-la/spargo/internal/store"
	"github.com/spargo-la/spargo/promote"
)

// relabel returns m relabelled if x outgrows the cache and a few columns have most of the entries.
func (c *Call) relabel(m *store.Matrix) *store.Matrix {
	if m.Cols*elem.Size(elem.Computed(m.Type)) <= c.config.CacheBytes || m.Cols > m.Len/4 {
		return m
	}
	mark, n, mover := c.Mark(), m.Cols, typed{c, promote.Float32}
	columns := &store.Matrix{Kind: store.COO, Type: mover.t, Rows: 1 << digitBits, Len: n, Row: c.alloc(4 * n), Idx: c.countUp(n), Val: c.zeroed(4 * n)}
	c.launch(untyped(kernels.Pattern, "count_uses"), blocksFor(m.Len, 1), columns.Val, m)
	c.launch(untyped(kernels.Pattern, "rank_uses"), blocksFor(n, mapItems), columns.Row, columns.Val, n)
	columns = mover.sortByRow(columns)
	result := m
	if inFirstFew := c.readOffsets(c.scan(offsets{columns.Val}, n/8, m.Len), n/8, 1)[0]; inFirstFew > m.Len/2 {
		result = m.Clone()
		result.Row = c.alloc(4 * (m.Len + n))
		labels := &store.Matrix{Len: n, Val: c.invert(columns.Idx, n)}
		c.copyItems(result.Row, 0, mover.pickValues(m, m.Idx, labels).Val, 0, m.Len, 4)
		c.copyItems(result.Row, m.Len, columns.Idx, 0, n, 4)
	}
	c.Release(mark, result)
	return result
}

func (k typed) mulRelabelled(y *store.Matrix, alpha complex128, a, x *store.Matrix, beta complex128) {
	renumbered := a.Clone()
	renumbered.Idx = a.Row
	k.mulVec(y, alpha, renumbered, k.pickValues(x, skip(a.Row, 4*a.Len), x), beta)
}
