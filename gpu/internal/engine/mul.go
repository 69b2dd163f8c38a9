package engine

import (
	"github.com/spargo-la/spargo/gpu/internal/kernels"
	"github.com/spargo-la/spargo/internal/elem"
	"github.com/spargo-la/spargo/internal/store"
)

// product is a sparse product on its way.
type product struct {
	a, b   *store.Matrix
	work   offsets       // the multiplications in each row
	words  offsets       // the slots that each row takes in a hash table
	octets *store.Matrix // b's pattern in the Octets of product_pattern.cu, or nil
	survey
}

// survey is the Survey of product_survey.cu.
type survey struct{ terms, fewestEntries, longestRow, mostWork, revisits, longestMet, together int }

// suitsMerging reports whether one thread can take each row: with a cursor for
// each entry of a, and for no longer than the product as a whole should take.
func (p product) suitsMerging() bool {
	const cursors = 8 // CURSORS in product_merge.cu
	return p.longestRow <= cursors && p.mostWork <= 64+p.terms>>16 && !(offsets{p.a.Ptr}).wide() && !(offsets{p.b.Ptr}).wide()
}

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
	if k.suitsSorting(p) {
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
	p.words, p.octets = k.newOffsets(a.Rows, 0), k.octetsOf(p)
	k.productPattern(&store.Matrix{Kind: store.CSR}, counts, p)
	c := k.fromCounts(a.Rows, b.Cols, counts, p.terms)
	if k.vendor && k.vendorTakes(a, b) && k.vendorMul(c, p) {
		return c
	}
	k.productPattern(c, counts, p)
	k.productValues(c, a, b, k.rowShift(p, 1))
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

// surveyProduct counts multiplications, but for those in rows of a with over mostWalked entries.
func (k typed) surveyProduct(a, b *store.Matrix, mostWalked int) product {
	p := product{a: a, b: b, work: k.newOffsets(a.Rows, b.Len)}
	totals, shift := k.zeroed(7*8), 0
	if length := a.Len / a.Rows; length >= 8 {
		shift = k.groupShift(length/2, 0)
	}
	k.launch(untyped(kernels.ProductSurvey, "product_work"), min(blocksFor(a.Rows<<shift, 1), k.residentBlocks()), p.work, totals, a, b, shift, mostWalked)
	sums := read[int](k.Call, totals, 7)
	p.survey = survey{sums[0], sums[1], sums[2], sums[3], sums[4], sums[5], sums[6]}
	return p
}

// rowShift returns log₂ of the lanes that take a row of the product, for rows of b that are so
// many times shorter. They should span half of one, and have room for a row of the result. Sorting needs four.
func (c *Call) rowShift(p product, shorter int) int {
	terms := p.terms / shorter
	return c.groupShift(max(terms/p.a.Len/2, min(terms/p.a.Rows/48, p.b.Cols/8)), 2)
}

// octetsOf returns the pattern of the product's right operand in octets, if that saves much hashing.
func (c *Call) octetsOf(p product) *store.Matrix {
	const mostCols = 1<<26 - 8 // so that no octet has the key of an empty slot
	b, mark := p.b, c.Mark()
	if b.Cols > mostCols || p.together < kernels.Block*2/5 || p.terms < 8*b.Len+c.config.CacheBytes/2 {
		return nil
	}
	firsts, count := c.mark(b.Len, func(set marks) {
		c.launch(untyped(kernels.ProductSurvey, "mark_octets"), c.entryBlocks(b.Len), set, b)
	})
	octets := &store.Matrix{Kind: store.CSR, Rows: b.Rows, Cols: b.Cols, Len: count, Ptr: c.newOffsets(b.Rows+1, count).Array, Idx: c.alloc(4 * count)}
	c.markedOffsets(octets, b, firsts, strided(0))
	c.launch(untyped(kernels.ProductSurvey, "write_octets"), blocksFor(b.Len, 1), octets.Idx, b, firsts)
	c.Release(mark, octets)
	return octets
}

// productPattern writes the row lengths of the product to counts or, once c has
// room for them, its columns to c.
func (c *Call) productPattern(out *store.Matrix, counts offsets, p product) {
	mark, rows := c.Mark(), p.a.Rows
	name, hashed, shift := "short_row_pattern", p.b, c.rowShift(p, 1)
	if p.octets != nil {
		name, hashed, shift = "short_row_octets", p.octets, c.rowShift(p, 4*p.b.Len/p.octets.Len)
	}
	mostHashed := max(1<<10, p.terms>>12) // so that no group holds up a small product
	hash := func(chosen []any, shift, blocks int) (long []any) {
		long = []any{c.zeroed(8), c.alloc(8 * min(rows, p.a.Len))}
		c.launch(untyped(kernels.ProductPattern, name), blocks, out, counts, p.a, hashed, p.work, p.words, mostHashed, shift, chosen, long)
		return long
	}
	long := hash([]any{0, 0}, shift, blocksFor(rows<<shift, 1))
	const window = 32 << 13                                                                           // the bits of WINDOW_WORDS in product_pattern.cu
	if wave := c.groupShift(c.info.Wave, 0); (p.b.Cols > window || p.octets != nil) && shift < wave { // a larger table beats many windows
		long = hash(long, wave, c.taskBlocks(blocksFor(rows<<wave, 1)))
	}
	c.launch(untyped(kernels.ProductPattern, "long_row_pattern"), c.taskBlocks(rows), out, counts, p.a, p.b, c.rowShift(p, 1), long)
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
