package cpu

import (
	"github.com/spargo-la/spargo/internal/elem"
	"github.com/spargo-la/spargo/internal/par"
	"github.com/spargo-la/spargo/internal/simd"
	"github.com/spargo-la/spargo/internal/step"
	"github.com/spargo-la/spargo/internal/store"
	"github.com/spargo-la/spargo/promote"
)

// ApplyKronSum sees x and y as matrices with a row for each column and row of the
// left factors. A left entry then adds a multiple of a row of x, after the right
// factor has acted on it, to a row of y.
func (k kernels[T]) ApplyKronSum(y *store.Matrix, alpha complex128, s step.KronSum, x *store.Matrix, beta complex128) {
	if len(simd.LongRows(s.Right)) > 0 {
		s.Right = s.Right.ForBlocks
	}
	o := operands{y: y, sum: s, x: x, alpha: alpha, beta: k.realBeta(y, beta)}
	leftRows, _, strips := o.strips()
	work := y.Len * (s.Left.Len/leftRows + s.Right.Len/s.RightRows + 1) / 2
	if o.suitsPanels(leftRows) {
		o.run(work, (leftRows+panelRows-1)/panelRows, (*operands).applyPanels)
	} else {
		o.run(work, leftRows*strips, (*operands).applyStrips)
	}
}

// strips cuts each row of y into strips that stay in the first-level cache
// while the terms are added up.
func (o *operands) strips() (leftRows, height, strips int) {
	const stripBytes = 16 << 10
	height = max(1, stripBytes/(o.y.Cols*elem.Size(o.y.Type))/simd.SliceRows) * simd.SliceRows
	return o.sum.Left.Rows / o.sum.Terms, height, (o.sum.RightRows + height - 1) / height
}

func (o *operands) applyStrips(piece, pieces int) bool {
	leftRows, height, strips := o.strips()
	first, end := par.Share(leftRows*strips, pieces, piece)
	for at := first; at < end; at++ {
		lo := at / leftRows * height
		o.applyStrip(at%leftRows, leftRows, lo, min(lo+height, o.sum.RightRows), -1)
	}
	return true
}

// applyStrip computes rows lo to hi of block i of the product, without the
// skipped term, which may be −1.
func (o *operands) applyStrip(i, leftRows, lo, hi, skipped int) {
	s, k := &o.sum, o.y.Cols
	ptr, idx := store.View[int](s.Left.Ptr), store.View[int32](s.Left.Idx)
	p := o.product(i*s.RightRows+lo, 0)
	x, row, written := p.X, k*elem.Size(p.Type), s.LeftOnly >= 0
	if written {
		whole := p
		whole.X, whole.Width, whole.Stride = x[lo*row:], (hi-lo)*k, s.Right.Cols*k
		whole.Rows(s.Left, s.LeftOnly*leftRows+i, s.LeftOnly*leftRows+i+1)
		p.Beta = 1
	}
	for t := range s.Terms {
		for e := ptr[t*leftRows+i]; e < ptr[t*leftRows+i+1] && t != s.LeftOnly && t != skipped; e++ {
			p.X, p.Alpha = x[int(idx[e])*s.Right.Cols*row:], elem.Mul(o.alpha, valuesOf(s.Left).at(e))
			p.Rows(s.Right, t*s.RightStride+lo, t*s.RightStride+hi)
			p.Beta, written = 1, true
		}
	}
	if !written {
		if y := p.Y[:(hi-lo)*row]; p.Beta == 0 {
			clear(y)
		} else {
			kernelsOf(p.Type).axpbyArrays(store.Host(y), o.beta, store.Host(y), 0)
		}
	}
}

// at returns value i, whose type is not float16.
func (v values) at(i int) complex128 {
	switch v.t {
	case promote.Float32:
		return complex(float64(store.View[float32](v.Array)[i]), 0)
	case promote.Float64:
		return complex(store.View[float64](v.Array)[i], 0)
	case promote.Complex64:
		return complex128(store.View[complex64](v.Array)[i])
	}
	return store.View[complex128](v.Array)[i]
}

func (kernels[T]) SetEach(y *store.Matrix, values []complex128) {
	for i, v := range values {
		store.View[T](y.Val)[i] = elem.Narrow[T](v)
	}
}
