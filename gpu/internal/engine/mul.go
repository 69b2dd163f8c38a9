package engine

import (
	"github.com/spargo-la/spargo/gpu/internal/kernels"
	"github.com/spargo-la/spargo/internal/elem"
	"github.com/spargo-la/spargo/internal/store"
	"github.com/spargo-la/spargo/promote"
)

// product is a sparse product on its way.
type product struct {
	a, b  *store.Matrix
	work  offsets // the multiplications in each row
	shift int     // log₂ of the lanes that take a row
	survey
}

// survey is the Survey of product_pattern.cu.
type survey struct{ terms, fewestEntries, longestRow, mostWork, revisits, longestMet int }

// suitsMerging reports whether one thread can take each row: with a cursor for
// each entry of a, and for no longer than the product as a whole should take.
func (p product) suitsMerging() bool {
	const cursors = 8 // CURSORS in product_merge.cu
	return p.longestRow <= cursors && p.mostWork <= 64+p.terms>>16 && !(offsets{p.a.Ptr}).wide() && !(offsets{p.b.Ptr}).wide()
}

// suitsSorting reports whether listing the multiplications is far quicker: where
// rows are long in both a and the result, or one row of b would hold up the rest.
func (p product) suitsSorting() bool {
	return (p.revisits/16 > p.terms || p.longestMet > 1<<12+p.terms>>9) && p.a.Len <= store.MaxDim
}

// canSort reports whether there is room to sort n triplets.
func (c *Call) canSort(n int) bool { return !c.vendor && n < c.Limit()/128 }

// longRow is the length from which a row of a can hold up a product.
const longRow = 1 << 11

// Mul counts each row first, so the size is checked before the result is
// allocated, and the workspace is a few words for each row, unless it sorts.
func (k typed) Mul(a, b *store.Matrix) *store.Matrix {
	if a.Len == 0 || b.Len == 0 {
		return k.Empty(a.Rows, b.Cols, k.t)
	}
	p := k.surveyProduct(a, b, longRow)
	if p.longestRow > longRow {
		if c := k.mulInPieces(p); c != nil {
			return c
		}
		p = k.surveyProduct(a, b, a.Len)
	}
	return k.mulSurveyed(p)
}

func (k typed) mulSurveyed(p product) *store.Matrix {
	a, b := p.a, p.b
	if p.terms == 0 {
		return k.Empty(a.Rows, b.Cols, k.t)
	}
	// This refuses a product that is too large even if all overlaps are perfect.
	(&store.Matrix{Kind: store.CSR, Type: k.t, Rows: a.Rows, Cols: b.Cols, Len: p.fewestEntries}).CheckSize(k.Limit())
	if p.suitsSorting() && k.canSort(p.terms) {
		return k.mulBySorting(a, b, p.terms)
	}
	if p.suitsMerging() && !k.vendor {
		counts := p.work // which merging does not read
		k.launch(k.kernel(kernels.ProductMerge, "count_merged"), blocksFor(a.Rows, 1), counts, a, b)
		c := k.fromCounts(a.Rows, b.Cols, counts, p.terms)
		k.launch(k.kernel(kernels.ProductMerge, "write_merged"), blocksFor(a.Rows, 1), c, a, b)
		return c
	}
	counts := k.newOffsets(a.Rows, 0)
	k.productPattern(&store.Matrix{Kind: store.CSR}, counts, p)
	c := k.fromCounts(a.Rows, b.Cols, counts, p.terms)
	if k.vendor && k.vendorTakes(a, b) && k.vendorMul(c, p) {
		return c
	}
	k.productPattern(c, counts, p)
	k.productValues(c, a, b, p.shift)
	return c
}

func (k typed) MulValues(pattern, a, b *store.Matrix) *store.Matrix {
	if pattern.Ptr.Device.(*buffer).sorted {
		c := pattern.Clone()
		c.Type, c.Val = k.t, k.Mul(a, b).Val
		return c
	}
	c := k.NewValues(pattern, k.t)
	if c.Len > 0 {
		k.productValues(c, a, b, k.groupShift(max(b.Len/b.Rows, c.Len/c.Rows/8), 3))
	}
	return c
}

// mulInPieces cuts the rows of a short, multiplies the pieces, and adds those of
// each row. It returns nil if the longest row is a small part of the work, or there is no room.
func (k typed) mulInPieces(whole product) *store.Matrix {
	const bits = 7
	a, b, pieces := whole.a, whole.b, whole.a.Clone()
	if pieces.Rows += a.Len >> bits; pieces.Rows > store.MaxDim {
		return nil
	}
	mark := k.Mark()
	pieces.Ptr = k.newOffsets(pieces.Rows+1, a.Len).Array
	owners := k.alloc(4 * pieces.Rows)
	k.launch(untyped(kernels.ProductPattern, "split_rows"), blocksFor(pieces.Rows+1, 1), pieces, owners, a, bits)
	switch p := k.surveyProduct(pieces, b, longRow); {
	case p.suitsSorting() && k.canSort(p.terms):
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

// surveyProduct counts multiplications, but for those in rows of a with over mostWalked entries.
func (k typed) surveyProduct(a, b *store.Matrix, mostWalked int) product {
	p := product{a: a, b: b, work: k.newOffsets(a.Rows, b.Len)}
	totals, shift := k.zeroed(6*8), 0
	if length := a.Len / a.Rows; length >= 8 {
		shift = k.groupShift(length/2, 0)
	}
	k.launch(untyped(kernels.ProductPattern, "product_work"), min(blocksFor(a.Rows<<shift, 1), k.residentBlocks()), p.work, totals, a, b, shift, mostWalked)
	sums := read[int](k.Call, totals, 6)
	p.survey = survey{sums[0], sums[1], sums[2], sums[3], sums[4], sums[5]}
	// A group should span half a row of b, and have room for a row of the result. Sorting needs four lanes.
	p.shift = k.groupShift(max(p.terms/a.Len/2, p.terms/a.Rows/48), 2)
	return p
}

// productPattern writes the row lengths of the product to counts or, once c has
// room for them, its columns to c.
func (c *Call) productPattern(out *store.Matrix, counts offsets, p product) {
	mark, rows := c.Mark(), p.a.Rows
	mostHashed := max(1<<10, p.terms>>12) // so that no group holds up a small product
	hash := func(chosen []any, shift, blocks int) (long []any) {
		long = []any{c.zeroed(8), c.alloc(8 * min(rows, p.a.Len))}
		c.launch(untyped(kernels.ProductPattern, "short_row_pattern"), blocks, out, counts, p.a, p.b, p.work, mostHashed, shift, chosen, long)
		return long
	}
	long := hash([]any{0, 0}, p.shift, blocksFor(rows<<p.shift, 1))
	const window = 32 << 13                                                        // the bits of WINDOW_WORDS in product_pattern.cu
	if wave := c.groupShift(c.info.Wave, 0); p.b.Cols > window && p.shift < wave { // a larger table beats many windows
		long = hash(long, wave, c.taskBlocks(blocksFor(rows<<wave, 1)))
	}
	c.launch(untyped(kernels.ProductPattern, "long_row_pattern"), c.taskBlocks(rows), out, counts, p.a, p.b, p.shift, long)
	c.Release(mark, nil)
}

func (k typed) productValues(c, a, b *store.Matrix, shift int) {
	laneSums := 12 // LANE_SUMS in product_values.cu
	if elem.Size(k.t) > 8 {
		laneSums = 8
	}
	mostPieces := c.Len/(laneSums<<shift) + c.Len/(laneSums*k.info.Wave)
	listed, long := k.zeroed(8), k.alloc(8*mostPieces)
	k.launch(k.kernel(kernels.ProductValues, "short_row_values"), blocksFor(c.Rows<<shift, 1), c, a, b, shift, listed, long)
	k.launch(k.kernel(kernels.ProductValues, "long_row_values"), k.taskBlocks(blocksFor(mostPieces*k.info.Wave, 1)), c, a, b, listed, long)
}

// taskBlocks returns the grid for a list whose length only the device knows:
// large enough to even out unequal tasks, small enough to cost little if it is empty.
func (c *Call) taskBlocks(most int) int { return min(most, 16*c.residentBlocks()) }
