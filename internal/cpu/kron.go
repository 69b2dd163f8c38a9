package cpu

import (
	"github.com/spargo-la/spargo/internal/elem"
	"github.com/spargo-la/spargo/internal/par"
	"github.com/spargo-la/spargo/internal/store"
)

func (k kernels[T]) Kron(a, b *store.Matrix) *store.Matrix {
	if isHollow(a.Rows*b.Rows, a.Len*b.Len) {
		return k.kronHollow(a, b)
	}
	aPtr, aIdx, aVal := k.arrays(a)
	bPtr, bIdx, bVal := k.arrays(b)
	c := newCSR(a.Rows*b.Rows, a.Cols*b.Cols, a.Type)
	addEntries(c, a.Len*b.Len)
	ptr, idx, val := k.arrays(c)
	y, singles := compressedOf[T](b), hasOneInEachRow(bPtr)

	// Where a row starts follows from the operands' offsets: nothing is counted.
	start := func(row int) int {
		if row == c.Rows {
			return c.Len
		}
		i, r := row/b.Rows, row%b.Rows
		return aPtr[i]*b.Len + (aPtr[i+1]-aPtr[i])*bPtr[r]
	}
	par.Weighted(c.Rows, func(row int) int { return start(row) + row }, func(lo, hi int) {
		for i, r0 := lo/b.Rows, lo%b.Rows; lo < hi; i, r0 = i+1, 0 {
			r1 := min(b.Rows, r0+hi-lo)
			cols, vals := aIdx[aPtr[i]:aPtr[i+1]], aVal[aPtr[i]:aPtr[i+1]]
			base := aPtr[i] * b.Len
			spread(ptr[lo+1:], bPtr[r0+1:r1+1], len(cols), base)
			out := base + len(cols)*bPtr[r0]
			switch {
			case len(cols) == 0:
			case len(cols) == 1:
				scaleRun(idx[out:], val[out:], bIdx[bPtr[r0]:bPtr[r1]], bVal[bPtr[r0]:], cols[0]*int32(b.Cols), vals[0])
			case singles:
				kronSingles(idx[out:], val[out:], cols, vals, bIdx[r0:r1], bVal[r0:], int32(b.Cols))
			default:
				kronRowsOf(idx[out:], val[out:], cols, vals, y, r0, r1, int32(b.Cols))
			}
			lo += r1 - r0
		}
	})
	return c
}

func (k kernels[T]) kronHollow(a, b *store.Matrix) *store.Matrix {
	x, aRows := squeeze(a)
	y, bRows := squeeze(b)
	rows := store.Unwritten[int32](x.Rows * y.Rows)
	for q, i := range aRows {
		shiftColumns(rows[q*y.Rows:], bRows, int(i)*b.Rows)
	}
	return spreadRows(k.Kron(x, y), rows, a.Rows*b.Rows)
}

func hasOneInEachRow(ptr []int) bool {
	for i, first := range ptr {
		if first != ptr[0]+i {
			return false
		}
	}
	return true
}

// spread sets to = base + factor·from.
func spread(to, from []int, factor, base int) {
	to = to[:len(from)]
	for i, v := range from {
		to[i] = base + factor*v
	}
}

// scaleRun copies entries, with their columns shifted and their values scaled.
//
//go:noinline
func scaleRun[T elem.Number](idx []int32, val []T, fromIdx []int32, fromVal []T, shift int32, scale T) {
	idx, val, fromVal = idx[:len(fromIdx)], val[:len(fromIdx)], fromVal[:len(fromIdx)]
	for e, j := range fromIdx {
		idx[e], val[e] = shift+j, times(scale, fromVal[e])
	}
}

// kronSingles writes one row of a times rows of b that have one entry each.
//
//go:noinline
func kronSingles[T elem.Number](idx []int32, val []T, aIdx []int32, aVal []T, bIdx []int32, bVal []T, bCols int32) {
	toIdx, toVal, x, y, out := rawOf(idx), rawOf(val), rawOf(aVal), rawOf(bVal), 0
	for q, col := range bIdx {
		v := *y.at(q)
		for p, j := range aIdx {
			*toIdx.at(out), *toVal.at(out) = j*bCols+col, times(*x.at(p), v)
			out++
		}
	}
}

// kronRowsOf writes one row of a times rows r0 to r1 of b.
func kronRowsOf[T elem.Number](idx []int32, val []T, aIdx []int32, aVal []T, b *compressed[T], r0, r1 int, bCols int32) {
	toIdx, toVal, x, bIdx, bVal, out := rawOf(idx), rawOf(val), rawOf(aVal), b.idx, b.val, 0
	for r := r0; r < r1; r++ {
		first, end := b.row(r)
		if first == end {
			continue
		}
		for p, j := range aIdx {
			shift, v := j*bCols, *x.at(p)
			for q := first; q < end; q, out = q+1, out+1 {
				*toIdx.at(out), *toVal.at(out) = shift+*bIdx.at(q), times(v, *bVal.at(q))
			}
		}
	}
}

func (kernels[T]) KronDiag(a, b *store.Matrix) *store.Matrix {
	n := a.Len * b.Len
	c := Device{}.NewValues(store.Header(store.Diag, n, n), a.Type)
	out, aVal, bVal := store.View[T](c.Val), store.View[T](a.Val), store.View[T](b.Val)
	par.For(a.Len, b.Len, func(lo, hi int) {
		for i := lo; i < hi; i++ {
			for j, v := range bVal {
				if out[i*b.Len+j] = aVal[i] * v; aVal[i] == 0 || v == 0 {
					out[i*b.Len+j] = 0
				}
			}
		}
	})
	return c
}
