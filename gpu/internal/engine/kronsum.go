package engine

import (
	"cmp"
	"math/bits"

	"github.com/spargo-la/spargo/gpu/internal/kernels"
	"github.com/spargo-la/spargo/internal/elem"
	"github.com/spargo-la/spargo/internal/step"
	"github.com/spargo-la/spargo/internal/store"
)

func (k typed) AssembleKronSum(s step.KronSum, w store.Window, extra *store.Matrix, tol float64) *store.Matrix {
	rows, cols := w.R1-w.R0, w.C1-w.C0
	// One thread takes each row, so a long one holds up the rest. But only the
	// whole can be formed term by term in no more room.
	if w == store.Whole(s.Left.Rows*s.RightRows, s.Left.Cols>>s.Shift*s.Right.Cols) && k.hasRowOver(1<<10+rows>>10, s.Left, s.Right, extra) {
		return nil
	}
	variant := ""
	if s.IsPlain(w, extra, tol) {
		variant = "_plain"
	}
	sum := []any{s.Left, s.Right, extra, s.Shift, s.RightRows, s.LeftOnly, w, tol}
	counts := k.newOffsets(rows, 0)
	k.launch(k.kernel(kernels.KronSum, "count_kron_sum"+variant), blocksFor(rows, 1), counts, rows, sum)
	c := k.fromCounts(rows, cols, counts, min(rows*cols, store.Times(s.Left.Len, s.Right.Len))+extra.Len)
	k.launch(k.kernel(kernels.KronSum, "write_kron_sum"+variant), blocksFor(rows, 1), c, sum)
	return c
}

func (k typed) ApplyKronSum(y *store.Matrix, alpha complex128, s step.KronSum, x *store.Matrix, beta complex128) {
	if x.Cols == 1 {
		k.applyKronSum(y, alpha, s, x, beta, 1)
		return
	}
	// The kernel takes vectors one after another, not interleaved.
	product := k.NewValues(y.T(), k.t)
	k.applyKronSum(product, 1, s, k.Transpose(x), 0, x.Cols)
	k.Axpby(y, alpha, k.Transpose(product), beta)
}

func (k typed) applyKronSum(y *store.Matrix, alpha complex128, s step.KronSum, x *store.Matrix, beta complex128, vectors int) {
	tiles, sum := k.tileKronSum(s, vectors)
	k.launch(k.mixed(kernels.KronSumApply, s.Left, "apply_kron_sum"), tiles, y.Val, alpha, x.Val, beta, sum)
}

// tileKronSum returns the number of tiles in a product, and the kernel's arguments that describe the sum.
func (k typed) tileKronSum(s step.KronSum, vectors int) (tiles int, args []any) {
	const depth, width = 4, 2 // DEPTH and WIDTH in kronsum_apply.cu
	leftRows, widest := s.Left.Rows/s.Terms, bits.Len(uint((s.RightRows-1)/width))
	across := min(widest, 5+elem.Size(k.t)/16)
	for across < min(widest, 8) && leftRows <= depth*kernels.Block>>(across+1) {
		across++
	}
	down, beside := ceilDiv(leftRows, kernels.Block>>across*depth), ceilDiv(s.RightRows, width<<across)
	strip := beside
	if bytes := s.Left.Cols * s.Right.Cols * elem.Size(k.t); bytes > 8*k.config.CacheBytes { // a strip of x should stay in the cache
		strip = ceilDiv(beside, 1+bytes/k.config.CacheBytes)
	}
	strips := ceilDiv(beside, strip)
	tiles = down * strip * strips * vectors
	even, uneven := s.Right, &store.Matrix{}
	if s.Right.Kind != store.Sliced || s.Right.ForBlocks != nil {
		even, uneven = uneven, cmp.Or(s.Right.ForBlocks, s.Right)
	}
	return tiles, []any{s.Left, sliced{even}, uneven,
		s.Terms, s.LeftOnly, s.RightOnly, leftRows, s.Left.Cols, s.RightRows, s.Right.Cols, s.RightStride, across, strip, down * strip, strips, tiles}
}

// SetEach passes the values as a kernel's arguments.
func (k typed) SetEach(y *store.Matrix, values []complex128) {
	const most = 64 // in a Scalars of elementwise.cu
	for first := 0; first < len(values); first += most {
		var some [most]complex128
		n := copy(some[:], values[first:])
		k.launch(k.kernel(kernels.Elementwise, "set_each"), 1, y.Val, first, n, some[:])
	}
}
