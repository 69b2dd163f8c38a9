package cpu

import (
	"github.com/spargo-la/spargo/internal/elem"
	"github.com/spargo-la/spargo/internal/par"
	"github.com/spargo-la/spargo/internal/step"
	"github.com/spargo-la/spargo/internal/store"
	"github.com/spargo-la/spargo/promote"
)

func (k kernels[T]) SumRows(m *store.Matrix) *store.Matrix {
	c := Device{}.NewValues(store.Header(store.Dense, m.Rows, 1), m.Type)
	sums, val, start := store.View[T](c.Val), store.View[T](m.Val), rowStarts(m)
	if m.Kind == store.CSR && isHollow(m.Rows, m.Len) {
		filled, rows := squeeze(m)
		par.For(m.Rows, 1, func(lo, hi int) { clear(sums[lo:hi]) })
		scatter(rawOf(sums), rows, store.View[T](k.SumRows(filled).Val))
		return c
	}
	par.Weighted(m.Rows, start.work, func(lo, hi int) {
		for i := lo; i < hi; i++ {
			sums[i] = sumOf(val[start.at(i):start.at(i+1)])
		}
	})
	return c
}

// sumOf keeps several sums, so that the additions of a long row overlap.
func sumOf[T elem.Number](val []T) T {
	var s0, s1 T
	for ; len(val) >= 4; val = val[4:] {
		s0, s1 = s0+(val[0]+val[1]), s1+(val[2]+val[3])
	}
	for _, v := range val {
		s0 += v
	}
	return s0 + s1
}

func (k kernels[T]) SumColumns(m *store.Matrix) *store.Matrix {
	_, idx, val := k.arrays(m)
	return sumColumns(m, func(sums []T, lo, hi int) { addAt(rawOf(sums), idx[lo:hi], val[lo:hi]) })
}

func (k kernels[T]) SumDiagonal(m *store.Matrix, top, left, n int) *store.Matrix {
	d := Device{}.NewValues(store.Header(store.Diag, n, n), m.Type)
	k.Set(d, 0)
	sums, cols, val := store.View[T](d.Val), store.View[int32](m.Idx), store.View[T](m.Val)
	for e, i := range store.View[int32](m.Row) {
		if s := int(i) - top; s == int(cols[e])-left && uint(s) < uint(n) {
			sums[s] += val[e]
		}
	}
	return d
}

// sumColumns cuts the entries into parts that add puts in sums of their own. The
// matrix alone decides how many, so that the threads do not change the result.
func sumColumns[T elem.Number](m *store.Matrix, add func(sums []T, lo, hi int)) *store.Matrix {
	const mostParts = 8
	c := Device{}.NewValues(store.Header(store.Dense, m.Cols, 1), promote.Of[T]())
	parts := make([][]T, min(1+m.Len/(4*m.Cols+2*CacheEntries), mostParts))
	par.For(len(parts), m.Len/len(parts), func(lo, hi int) {
		for p := lo; p < hi; p++ {
			if parts[p] = store.View[T](c.Val); p > 0 {
				parts[p] = store.Unwritten[T](m.Cols + 32)[:m.Cols] // no two share a cache line
			}
			clear(parts[p])
			first, end := par.Share(m.Len, len(parts), p)
			add(parts[p], first, end)
		}
	})
	par.For(m.Cols, len(parts)-1, func(lo, hi int) {
		for _, part := range parts[1:] {
			zip(step.Plus, parts[0][lo:hi], parts[0][lo:hi], part[lo:hi])
		}
	})
	return c
}

//go:noinline
func addAt[T elem.Number](sums raw[T], idx []int32, val []T) {
	val = val[:len(idx)]
	for e, j := range idx {
		*sums.at(int(j)) += val[e]
	}
}

// SumMagnitudes converts a few values at a time, so that they stay in the cache.
func (Device) SumMagnitudes(m *store.Matrix, byColumn bool) *store.Matrix {
	if byColumn {
		if isWide(m) {
			m, _ = renumberColumns(m)
		}
		idx := store.View[int32](m.Idx)
		return sumColumns(m, func(sums []float64, lo, hi int) {
			eachMagnitudes(m, lo, hi, func(first int, v []float64) {
				if m.Kind == store.CSR {
					addAt(rawOf(sums), idx[first:first+len(v)], v)
					return
				}
				for j := first % m.Cols; len(v) > 0; j = 0 {
					part := sums[j:min(j+len(v), m.Cols)]
					zip(step.Plus, part, part, v)
					v = v[len(part):]
				}
			})
		})
	}
	if isHollow(m.Rows, m.Len) {
		m, _ = squeeze(m)
	}
	c := Device{}.NewValues(store.Header(store.Dense, m.Rows, 1), promote.Float64)
	start, sums := rowStarts(m), store.View[float64](c.Val)
	par.Weighted(m.Rows, start.work, func(row, hi int) {
		clear(sums[row:hi])
		eachMagnitudes(m, start.at(row), start.at(hi), func(first int, v []float64) { row = addToRows(sums, start, row, first, v) })
	})
	return c
}

// eachMagnitudes calls do with runs of the magnitudes of entries lo to hi, in order.
// Runs end at multiples of their size, so lo does not decide where a row is cut.
func eachMagnitudes(m *store.Matrix, lo, hi int, do func(first int, v []float64)) {
	var s scratch
	defer s.release()
	size := CacheEntries/16 + 1
	for buffer := borrow[float64](&s, min(hi-lo, size)); lo < hi; lo += size - lo%size {
		v := buffer[:min(size-lo%size, hi-lo)]
		convertTo(v, 1, valuesOf(m).slice(lo, lo+len(v)), step.Magnitude)
		do(lo, v)
	}
}

// addToRows adds the entries from first on, which is in the given row or later,
// to their rows' sums. It returns the last of those rows.
func addToRows(sums []float64, start starts, row, first int, v []float64) int {
	for e := 0; ; row++ {
		if end := min(start.at(row+1)-first, len(v)); e < end {
			sums[row], e = sums[row]+sumOf(v[e:end]), end
		}
		if e == len(v) {
			return row
		}
	}
}
