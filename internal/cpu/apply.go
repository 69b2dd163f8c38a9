package cpu

import (
	"fmt"
	"sort"

	"github.com/spargo-la/spargo/internal/elem"
	"github.com/spargo-la/spargo/internal/par"
	"github.com/spargo-la/spargo/internal/simd"
	"github.com/spargo-la/spargo/internal/store"
)

// streamBytes is the size from which a result would only push its operands out of the cache.
const streamBytes = 12 << 20

func (kernels[T]) Explain(a *store.Matrix) string {
	if a.IsRelabelled() {
		return fmt.Sprintf("CSR rows in %v, with the most used columns together", simd.Active)
	}
	if a.Kind != store.Sliced {
		return fmt.Sprintf("%v rows in %v", a.Kind, simd.Active)
	}
	text := fmt.Sprintf("slices of diagonals in %v, %.1f bytes an entry", simd.Active, float64(simd.Bytes(a))/float64(a.Len))
	if n := len(simd.LongRows(a)); n > 0 {
		text += fmt.Sprintf(", and long rows as CSR: %d", n)
	}
	return text
}

func (k kernels[T]) Apply(y *store.Matrix, alpha complex128, a, x *store.Matrix, beta complex128) {
	const quicker = 4 // to pass an empty row here than in other steps
	switch {
	case a.Kind == store.CSR && isHollow(a.Rows, quicker*a.Len):
		k.applyFilledRows(y, alpha, a, x, beta)
	case a.Kind == store.Sliced && isHollow(a.Rows, quicker*a.Len) && y.Cols > 2 && len(simd.LongRows(a)) == 0:
		k.applyFilledSlices(y, alpha, a, x, beta)
	case a.IsRelabelled() && y.Cols == 1:
		k.applyRelabelled(y, alpha, a, x, beta)
	case a.Kind == store.CSC && isHollow(a.Cols, quicker*a.Len) && a.Len > 0:
		k.applyFilledColumns(y, alpha, a, x, beta)
	case a.Kind == store.CSC:
		k.applyColumns(y, alpha, a, x, beta)
	default:
		k.applyByRows(y, alpha, a, x, beta)
	}
}

func (k kernels[T]) applyByRows(y *store.Matrix, alpha complex128, a, x *store.Matrix, beta complex128) {
	if a.ForBlocks != nil && y.Cols > 2 && simd.Fill(a) < leastBlockFill {
		a = a.ForBlocks
	}
	o := operands{y: y, a: a, x: x, alpha: alpha, beta: k.realBeta(y, beta)}
	work := (a.Len + a.Rows) * (1 + y.Cols/4)
	switch {
	case a.Kind == store.Sliced:
		if a.ForBlocks == nil { // well filled, and so twice as quick
			work /= 2
		}
		o.run(work, (a.Rows+simd.SliceRows-1)/simd.SliceRows, (*operands).applySlices)
		if long := simd.LongRows(a); len(long) > 0 {
			o.a, o.beta = a.ForBlocks, 1
			k.applyLong(o, len(long), func(r int) int { return int(long[r]) })
		}
	case a.Kind == store.CSR && a.Len > 2*partEntries*a.Rows:
		k.applyLong(o, a.Rows, func(r int) int { return r })
	case a.Kind == store.CSR:
		o.run(work, a.Rows, (*operands).applyRows)
	default:
		o.run(work, a.Rows, (*operands).applyUnindexed)
	}
}

// realBeta returns a real number to use for beta, after scaling y if it has to.
func (k kernels[T]) realBeta(y *store.Matrix, beta complex128) complex128 {
	if imag(beta) == 0 {
		return beta
	}
	k.Axpby(y, beta, y, 0)
	return 1
}

// product describes the product from row top of y on, and from row left of x on.
func (o *operands) product(top, left int) simd.Product {
	y, row := store.View[byte](o.y.Val), o.y.Cols*elem.Size(o.y.Type)
	return simd.Product{Type: o.y.Type, Y: y[top*row:], X: store.View[byte](o.x.Val)[left*row:],
		Width: o.y.Cols, Stride: o.y.Cols, Alpha: o.alpha, Beta: real(o.beta)}
}

func (o *operands) applyRange(lo, hi int) bool {
	p := o.product(lo, 0)
	p.Stream = o.y.Len*elem.Size(o.y.Type) >= streamBytes
	return p.Rows(o.a, lo, hi)
}

func (o *operands) applySlices(piece, pieces int) bool {
	first, end := par.Share((o.a.Rows+simd.SliceRows-1)/simd.SliceRows, pieces, piece)
	return o.applyRange(first*simd.SliceRows, min(end*simd.SliceRows, o.a.Rows))
}

func (o *operands) applyRows(piece, pieces int) bool {
	lo, hi := shareRows(o.a, pieces, piece)
	return lo <= hi && o.applyRange(lo, hi)
}

// shareRows returns the bounds of one piece when a CSR matrix's rows are cut into
// pieces of equal work.
func shareRows(a *store.Matrix, pieces, piece int) (lo, hi int) {
	if pieces == 1 {
		return 0, a.Rows
	}
	ptr := store.View[int](a.Ptr)
	rowAt := func(work int) int { return sort.Search(a.Rows, func(i int) bool { return ptr[i]+i >= work }) }
	lo, hi = par.Share(a.Len+a.Rows, pieces, piece)
	return rowAt(lo), rowAt(hi)
}
