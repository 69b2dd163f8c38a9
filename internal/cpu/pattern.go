package cpu

import (
	"bytes"
	"sync/atomic"

	"github.com/spargo-la/spargo/internal/par"
	"github.com/spargo-la/spargo/internal/store"
)

// SamePattern compares the indices of two CSR or two COO matrices of one shape.
func (Device) SamePattern(a, b *store.Matrix) bool {
	return a.Len == b.Len && sameBytes(a.Ptr, b.Ptr) && sameBytes(a.Row, b.Row) && sameBytes(a.Idx, b.Idx)
}

func sameBytes(a, b store.Array) bool {
	const line, glance = 64, 1 << 12
	x, y := store.View[byte](a), store.View[byte](b)
	n := min(len(x), glance)
	switch {
	case a == b:
		return true
	case len(x) != len(y) || !bytes.Equal(x[:n], y[:n]):
		return false
	}
	var differ atomic.Bool
	par.For((len(x)+line-1)/line, 2, func(lo, hi int) {
		if lo, hi = lo*line, min(hi*line, len(x)); !differ.Load() && !bytes.Equal(x[lo:hi], y[lo:hi]) {
			differ.Store(true)
		}
	})
	return !differ.Load()
}
