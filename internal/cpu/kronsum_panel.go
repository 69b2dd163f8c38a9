package cpu

import (
	"sync"

	"github.com/spargo-la/spargo/internal/par"
	"github.com/spargo-la/spargo/internal/simd"
	"github.com/spargo-la/spargo/internal/store"
	"github.com/spargo-la/spargo/promote"
)

// panelRows is how many rows of x a right factor acts on at once, as a block of
// vectors. They share the cost of unpacking its values. More rows would evict
// each other when their length is a power of two.
const panelRows = 8

var panelBuffers = sync.Pool{New: func() any { return new([]complex128) }}

// suitsPanels reports whether the RightOnly term saves more in panels than
// interleaving them costs. The widest values take the longest to unpack.
func (o *operands) suitsPanels(leftRows int) bool {
	const leastPanels, leastSlots, longestRow = 8, 8, 1 << 13
	s, right := &o.sum, o.sum.Right
	return o.y.Cols == 1 && s.RightOnly >= 0 && right.Kind == store.Sliced && right.Type == promote.Complex128 &&
		leftRows >= leastPanels*panelRows && max(s.RightRows, right.Cols) <= longestRow &&
		simd.UnevenSlots(right, s.RightOnly*s.RightStride+s.RightRows/2) >= leastSlots
}

// applyPanels is applyStrips, with the RightOnly term added a panel at a time.
func (o *operands) applyPanels(piece, pieces int) bool {
	leftRows, height, _ := o.strips()
	first, end := par.Share((leftRows+panelRows-1)/panelRows, pieces, piece)
	for top := first * panelRows; top < end*panelRows; top += panelRows {
		bottom := min(top+panelRows, leftRows)
		for lo := 0; lo < o.sum.RightRows; lo += height {
			for i := top; i < bottom; i++ {
				o.applyStrip(i, leftRows, lo, min(lo+height, o.sum.RightRows), o.sum.RightOnly)
			}
		}
		o.addPanel(top, bottom-top)
	}
	return true
}

// addPanel adds the RightOnly term to n rows of y from top on.
func (o *operands) addPanel(top, n int) {
	s, buffer := &o.sum, panelBuffers.Get().(*[]complex128)
	defer panelBuffers.Put(buffer)
	rows, cols := s.RightRows, s.Right.Cols
	*buffer = resized(*buffer, n*(rows+cols))
	in, out := (*buffer)[:n*cols], (*buffer)[n*cols:]
	interleave(in, store.View[complex128](o.x.Val)[top*cols:], n)
	p := simd.Product{Type: o.y.Type, Y: store.View[byte](store.Host(out)), X: store.View[byte](store.Host(in)), Width: n, Stride: n, Alpha: o.alpha}
	p.Rows(s.Right, s.RightOnly*s.RightStride, s.RightOnly*s.RightStride+rows)
	addInterleaved(store.View[complex128](o.y.Val)[top*rows:], out, n)
}

// interleave transposes n rows.
//
//go:noinline
func interleave(to, from []complex128, n int) {
	length, x, y := len(to)/n, rawOf(from), rawOf(to)
	for j, out := 0, 0; j < length; j++ {
		for e := j; e < len(to); e, out = e+length, out+1 {
			*y.at(out) = *x.at(e)
		}
	}
}

// addInterleaved adds a transpose to n rows.
//
//go:noinline
func addInterleaved(to, from []complex128, n int) {
	length, x, y := len(from)/n, rawOf(from), rawOf(to)
	for j, in := 0, 0; j < length; j++ {
		for e := j; e < len(from); e, in = e+length, in+1 {
			*y.at(e) += *x.at(in)
		}
	}
}
