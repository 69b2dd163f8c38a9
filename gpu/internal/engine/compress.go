package engine

import (
	"github.com/spargo-la/spargo/gpu/internal/kernels"
	"github.com/spargo-la/spargo/internal/store"
)

func (k typed) Compress(m *store.Matrix, tol float64) *store.Matrix {
	if tol >= 0 {
		large, count := k.mark(m.Len, func(set marks) {
			k.launch(k.kernel(kernels.Compress, "mark_large"), blocksFor(m.Len, 1), set, m.Val, m.Len, tol)
		})
		if count < m.Len {
			return k.keepMarked(m, large, count, false)
		}
	}
	if m.Kind == store.CSR {
		return m
	}
	c := m.Clone()
	c.Kind = store.CSR
	c.CheckSize(k.Limit())
	c.Ptr, c.Idx = k.newOffsets(m.Rows+1, m.Len).Array, k.alloc(4*m.Len)
	k.launch(untyped(kernels.Pattern, "write_pattern"), blocksFor(max(m.Rows+1, m.Len), 1), c, m)
	return c
}

// keepMarked returns the count marked entries of m. With sum set, each is added
// to the unmarked ones that follow it.
func (k typed) keepMarked(m *store.Matrix, set marks, count int, sum bool) *store.Matrix {
	c := k.newCSR(m.Rows, m.Cols, count, k.t)
	k.markedOffsets(c, m, set, strided(0))
	k.launch(k.kernel(kernels.Compress, "keep_marked"), blocksFor(m.Len, 1), c, m, set, sum)
	return c
}

func (k typed) Expand(m *store.Matrix) *store.Matrix {
	c := m.Clone()
	c.Kind, c.Ptr = store.COO, store.Array{}
	c.CheckSize(k.Limit())
	c.Row = k.alloc(4 * m.Len)
	k.launch(untyped(kernels.Pattern, "expand_rows"), k.entryBlocks(m.Len), c.Row, m)
	return c
}
