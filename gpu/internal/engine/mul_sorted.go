package engine

import (
	"math/bits"

	"github.com/spargo-la/spargo/gpu/internal/kernels"
	"github.com/spargo-la/spargo/internal/store"
	"github.com/spargo-la/spargo/promote"
)

// suitsSorting reports whether listing the multiplications is far quicker: where
// rows are long in both a and the result, one row of b would hold up the rest, or most rows are empty.
func (c *Call) suitsSorting(p product) bool {
	isSparse := p.a.Rows > c.config.CacheBytes/4+32*(p.a.Len+p.terms)
	return (p.revisits/16 > p.terms || p.longestMet > 1<<12+p.terms>>9 || isSparse) && p.a.Len <= store.MaxDim && c.canSort(p.terms)
}

// canSort reports whether there is room to sort n triplets.
func (c *Call) canSort(n int) bool { return !c.vendor && n < c.Limit()/128 }

// mulInPieces cuts the rows of a short, multiplies the pieces, and adds those of
// each row. It returns nil if the longest row is a small part of the work, or there is no room.
func (k typed) mulInPieces(whole product) *store.Matrix {
	a, b, pieces := whole.a, whole.b, whole.a.Clone()
	pieceBits := 7
	if b.Cols <= 1<<pieceBits { // longer pieces give no longer rows, so there need only be enough to fill the device
		pieceBits = max(bits.Len(uint(a.Len/min(1<<18, k.config.MaxBlocks*kernels.Block))), 5)
	}
	if pieces.Rows += a.Len >> pieceBits; pieces.Rows > store.MaxDim {
		return nil
	}
	mark := k.Mark()
	pieces.Ptr = k.newOffsets(pieces.Rows+1, a.Len).Array
	owners := k.alloc(4 * pieces.Rows)
	k.launch(untyped(kernels.ProductSurvey, "split_rows"), blocksFor(pieces.Rows+1, 1), pieces, owners, a, pieceBits)
	switch p := k.surveyProduct(pieces, b, a.Len); {
	case k.suitsSorting(p):
		k.Release(mark, nil)
		return k.mulBySorting(a, b, p.terms)
	case whole.longestRow > p.terms>>12 && k.canSort(min(p.terms, pieces.Rows*b.Cols)):
		return k.addRows(k.mulSurveyed(p), owners, a.Rows)
	}
	k.Release(mark, nil)
	return nil
}

// mulBySorting lists each of the multiplications as a triplet, and assembles them.
func (k typed) mulBySorting(a, b *store.Matrix, terms int) *store.Matrix {
	met := k.takeRuns(b, a.Len, a.Idx, store.Whole(b.Rows, b.Cols), terms) // a row for each entry of a
	return k.addRows(k.ScaleRows(a, met), k.Expand(a).Row, a.Rows)
}

// addRows returns a matrix with the given rows, each the sum of the rows of m that it owns.
func (k typed) addRows(m *store.Matrix, owners store.Array, rows int) *store.Matrix {
	terms := k.Expand(m)
	terms.Rows, terms.Row = rows, typed{k.Call, promote.Float32}.pickValues(terms, terms.Row, &store.Matrix{Len: m.Rows, Val: owners}).Val
	c := k.Assemble(terms)
	c.Ptr.Device.(*buffer).sorted = true
	return c
}
