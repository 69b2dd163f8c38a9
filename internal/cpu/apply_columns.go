package cpu

import (
	"math"
	"sync/atomic"

	"github.com/spargo-la/spargo/internal/bulk"
	"github.com/spargo-la/spargo/internal/elem"
	"github.com/spargo-la/spargo/internal/fault"
	"github.com/spargo-la/spargo/internal/par"
	"github.com/spargo-la/spargo/internal/simd"
	"github.com/spargo-la/spargo/internal/store"
)

// band is a run of a CSC matrix's columns, and their product with x.
type band struct {
	first, end  int // columns
	top, bottom int // the rows that they reach
	sums        values
	ok          bool
}

// applyColumns is Apply for a CSC matrix. Bands of columns are summed apart, then
// added in order. Their number depends on the matrix alone, so that the bits do not
// depend on the threads.
func (kernels[T]) applyColumns(y *store.Matrix, alpha complex128, a, x *store.Matrix, beta complex128) {
	k, rows := y.Cols, a.T()
	bands := make([]band, countBands(rows))
	scratches, workers := make([]scratch, len(bands)), min(par.Workers(a.Len*k), len(bands))
	banded := len(bands) > 2 && isBanded(rows, len(bands))
	inPlace := beta == 0 && !banded // the first band's sums are y
	cleared := inPlace && len(bands) == 1 && isHollow(a.Rows, a.Len)
	if cleared {
		kernels[T]{}.Set(y, 0) // on all cores, since that is most of the work
	}
	var taken atomic.Int64
	par.Each(workers, func(int) {
		for i := int(taken.Add(1)) - 1; i < len(bands); i = int(taken.Add(1)) - 1 {
			b := &bands[i]
			b.first, b.end = shareRows(rows, len(bands), i)
			if b.top, b.bottom, b.ok = 0, a.Rows, true; banded {
				b.top, b.bottom = reach(rows, b.first, b.end)
			}
			sums := store.View[T](y.Val)[:a.Rows*k]
			if i > 0 || !inPlace {
				sums = borrow[T](&scratches[i], (b.bottom-b.top)*k)
			}
			if !cleared {
				clear(sums)
			}
			p := simd.Product{Type: y.Type, Y: store.View[byte](store.Host(sums)), X: store.View[byte](x.Val), Width: k, Stride: k}
			b.sums, b.ok = values{store.Host(sums), y.Type}, b.add(p, a)
		}
	})
	for _, b := range bands {
		if !b.ok {
			fault.Check(simd.ErrChanged)
		}
	}
	par.For(a.Rows, k*len(bands), func(lo, hi int) {
		var buffer [1024]T
		for lo, hi = lo*k, hi*k; lo < hi; lo += len(buffer) {
			out := store.View[T](y.Val)[lo:min(lo+len(buffer), hi)]
			total := out
			if beta != 0 {
				total = buffer[:len(out)]
			}
			if !inPlace {
				clear(total)
			}
			for _, b := range bands[oneIf(inPlace):] {
				if from, to := max(lo, b.top*k), min(lo+len(total), b.bottom*k); from < to {
					part := total[from-lo : to-lo]
					bulk.Combine(part, 1, part, 1, store.View[T](b.sums.Array)[from-b.top*k:])
				}
			}
			if alpha != 1 || beta != 0 {
				axpby(out, alpha, total, beta)
			}
		}
	})
	for i := range scratches {
		scratches[i].release()
	}
}

// add adds the band's columns to p.Y. Long ones take turns, part by part, so that
// they find the same stretch of it in the cache.
func (b *band) add(p simd.Product, a *store.Matrix) bool {
	ptr := store.View[int](a.Ptr)
	parts := min(ptr[b.end]-ptr[b.first], a.Len) / max(1, b.end-b.first) / partEntries
	if parts < 2 {
		return p.AddColumns(a, b.first, b.end, b.top)
	}
	column, bounds, x := a.Clone(), make([]int, 2), p.X
	column.Cols, column.Ptr = 1, store.Host(bounds)
	for part := range parts {
		for j := b.first; j < b.end; j++ {
			bounds[0], bounds[1] = partStart(ptr[j:], part, parts), partStart(ptr[j:], part+1, parts)
			if p.X = x[j*p.Width*elem.Size(p.Type):]; !p.AddColumns(column, 0, 1, b.top) {
				return false
			}
		}
	}
	return true
}

// countBands returns a power of two for the transpose of a CSR matrix, small enough
// that the bands' sums cost less than the entries.
func countBands(rows *store.Matrix) int {
	const mostBands, leastEntries, entriesPerSum = 16, 4, 6
	n := 1
	for n < mostBands && rows.Len >= 2*n*leastEntries*par.Grain && (n == 1 && !isHollow(rows.Cols, rows.Len) || isBanded(rows, 2*n) || rows.Len >= 2*n*entriesPerSum*rows.Cols) {
		n *= 2
	}
	return n
}

// isBanded reports whether a sample of a CSR matrix's rows each span less than a
// band's share of the columns.
func isBanded(m *store.Matrix, bands int) bool {
	const samples = 64
	for s := range samples {
		i := s * m.Rows / samples
		if left, right := reach(m, i, i+1); right-left > m.Cols/bands/2 {
			return false
		}
	}
	return true
}

// reach returns the range of columns that rows lo to hi of a CSR matrix have entries in.
func reach(m *store.Matrix, lo, hi int) (left, right int) {
	ptr, idx := store.View[int](m.Ptr)[lo:max(lo, hi)+1], store.View[int32](m.Idx)
	least, most := int32(math.MaxInt32), int32(-1)
	for i, end := range ptr[1:] {
		if first := ptr[i]; first < end && first >= 0 && end <= len(idx) {
			least, most = min(least, idx[first]), max(most, idx[end-1])
		}
	}
	right = min(int(most)+1, m.Cols)
	return min(max(int(least), 0), right), right
}
