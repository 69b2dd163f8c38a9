package cpu

import (
	"github.com/spargo-la/spargo/internal/elem"
	"github.com/spargo-la/spargo/internal/simd"
	"github.com/spargo-la/spargo/internal/store"
)

// leastBlockFill is the fill of slots below which CSR is worth keeping too, since a
// product with a block tests each row of each slot.
const leastBlockFill = 0.4

// Slice packs m if its entries lie on few enough diagonals for that to be
// quicker. Repeated values are always stored once, since Reslice starts afresh.
func (d Device) Slice(m *store.Matrix, coded bool) *store.Matrix {
	// A slot takes as long as so many entries of CSR, and a row of CSR as so many more.
	slotCost, rowCost := 2+max(8, elem.Size(m.Type)), 3
	if m.Len == 0 || m.Len*elem.Size(m.Type) > d.Limit()/2 {
		return m
	}
	if s := simd.Pack(m, (m.Len+rowCost*m.Rows)/slotCost); s != nil {
		if simd.Fill(s) < leastBlockFill {
			s.ForBlocks = m
		}
		return s
	}
	if coded {
		return relabel(m)
	}
	return m
}

// Reslice packs m if like is packed.
func (d Device) Reslice(like, m *store.Matrix) *store.Matrix {
	if like.Kind != store.Sliced {
		return m
	}
	return d.Slice(m, false)
}
