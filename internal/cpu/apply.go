package cpu

import (
	"slices"

	"github.com/spargo-la/spargo/internal/par"
	"github.com/spargo-la/spargo/internal/step"
	"github.com/spargo-la/spargo/internal/store"
	"github.com/spargo-la/spargo/promote"
)

// strip is how many sums or widened values are held at once: few enough to
// stay in the first-level cache.
const strip = 1024

func (kernels[T]) Explain(a *store.Matrix) string { return a.Kind.String() + " rows, in Go" }

func (kernels[T]) Apply(y *store.Matrix, alpha complex128, a, x *store.Matrix, beta complex128) {
	// A real matrix acts on k complex vectors as on 2k real ones.
	inner := kernelsOf(promote.Result(y.Type.Real(), a.Type))
	out, k := store.View[T](y.Val), y.Cols
	rowsAtOnce := max(1, strip/k)
	if a.Kind == store.CSC { // every range of rows walks all columns, so take few
		rowsAtOnce = a.Rows
	}
	do := func(lo, hi int) {
		if alpha == 1 && beta == 0 {
			inner.sumRows(store.Host(out[lo*k:hi*k]), a, x.Val, lo, hi)
			return
		}
		buffer := make([]T, min(rowsAtOnce, hi-lo)*k)
		for ; lo < hi; lo += rowsAtOnce {
			end := min(lo+rowsAtOnce, hi)
			sums := buffer[:(end-lo)*k]
			inner.sumRows(store.Host(sums), a, x.Val, lo, end)
			axpby(out[lo*k:end*k], alpha, sums, beta)
		}
	}
	if a.Kind == store.CSC {
		workers := min(par.Workers(a.Len*k), a.Rows)
		par.Each(workers, func(w int) { do(par.Share(a.Rows, workers, w)) })
		return
	}
	start := rowStarts(a)
	par.Weighted(a.Rows, func(i int) int { return start.work(i) * k }, do)
}

// sumRows sets sums to rows lo to hi of a·x. Each sum adds its terms by rising column.
func (kern kernels[T]) sumRows(sumArray store.Array, a *store.Matrix, xArray store.Array, lo, hi int) {
	sums, x := store.View[T](sumArray), store.View[T](xArray)
	k := len(sums) / (hi - lo)
	if a.Kind == store.CSC {
		kern.sumColumns(sums, a, x, k, lo, hi)
		return
	}
	start, idx := rowStarts(a), store.View[int32](a.Idx)
	if a.Kind == store.CSR && a.Type == promote.Of[T]() && k == 1 {
		kern.sumShortRows(sums, start.ptr[lo:hi+1], idx, store.View[T](a.Val), x)
		return
	}
	source := newWidener[T](a, start.at(hi))
	for i := lo; i < hi; i++ {
		sum := sums[(i-lo)*k:][:k]
		clear(sum)
		for first, end := start.at(i), start.at(i+1); first < end; {
			val := source.next(first, end)
			switch a.Kind {
			case store.CSR:
				kern.addSparse(sum, idx[first:], val, x)
			case store.Dense:
				kern.addDense(sum, val, x[(first-start.at(i))*k:])
			default:
				kern.addDense(sum, val, x[i*k:])
			}
			first += len(val)
		}
	}
}

// sumShortRows is the plain matrix-vector product, kept free of calls because
// its rows are often only a few entries long.
func (kernels[T]) sumShortRows(sums []T, ptr []int, idx []int32, val, x []T) {
	val = val[:len(idx)]
	e := ptr[0]
	for i, end := range ptr[1:] {
		var sum T
		for ; e < end; e++ {
			sum += val[e] * x[idx[e]]
		}
		sums[i] = sum
	}
}

// addSparse adds val[e] times row idx[e] of x to sum, for each e.
func (kernels[T]) addSparse(sum []T, idx []int32, val, x []T) {
	idx = idx[:len(val)]
	k, c := len(sum), 0
	for ; c+4 <= k; c += 4 {
		s0, s1, s2, s3 := sum[c], sum[c+1], sum[c+2], sum[c+3]
		for e, v := range val {
			row := (*[4]T)(x[int(idx[e])*k+c:])
			s0, s1, s2, s3 = s0+v*row[0], s1+v*row[1], s2+v*row[2], s3+v*row[3]
		}
		sum[c], sum[c+1], sum[c+2], sum[c+3] = s0, s1, s2, s3
	}
	if c+2 <= k {
		s0, s1 := sum[c], sum[c+1]
		for e, v := range val {
			row := (*[2]T)(x[int(idx[e])*k+c:])
			s0, s1 = s0+v*row[0], s1+v*row[1]
		}
		sum[c], sum[c+1] = s0, s1
		c += 2
	}
	if c < k {
		s := sum[c]
		for e, v := range val {
			s += v * x[int(idx[e])*k+c]
		}
		sum[c] = s
	}
}

// addDense adds val[j] times row j of x to sum, for each j.
func (kernels[T]) addDense(sum, val, x []T) {
	k := len(sum)
	if k == 1 {
		s := sum[0]
		for j, v := range x[:len(val)] {
			s += val[j] * v
		}
		sum[0] = s
		return
	}
	for ; len(val) >= 4; val, x = val[4:], x[4*k:] {
		v0, v1, v2, v3 := val[0], val[1], val[2], val[3]
		x0, x1, x2, x3 := x[:k], x[k:][:k], x[2*k:][:k], x[3*k:][:k]
		for c := range sum {
			sum[c] = sum[c] + v0*x0[c] + v1*x1[c] + v2*x2[c] + v3*x3[c]
		}
	}
	for j, v := range val {
		for c, u := range x[j*k:][:k] {
			sum[c] += v * u
		}
	}
}

// sumColumns is sumRows for a CSC matrix. Workers own rows, not columns, so
// that they need no private sums and the order of additions never changes.
func (kernels[T]) sumColumns(sums []T, a *store.Matrix, x []T, k, lo, hi int) {
	clear(sums)
	ptr, idx := store.View[int](a.Ptr), store.View[int32](a.Idx)
	source := newWidener[T](a, a.Len)
	for j := range a.Cols {
		first, end := ptr[j], ptr[j+1]
		if first == end || int(idx[first]) >= hi || int(idx[end-1]) < lo {
			continue
		}
		if int(idx[first]) < lo {
			skipped, _ := slices.BinarySearch(idx[first:end], int32(lo))
			first += skipped
		}
		if int(idx[end-1]) >= hi {
			kept, _ := slices.BinarySearch(idx[first:end], int32(hi))
			end = first + kept
		}
		for first < end {
			val := source.next(first, end)
			rows := idx[first:][:len(val)]
			for c, u := range x[j*k:][:k] {
				for e, v := range val {
					sums[(int(rows[e])-lo)*k+c] += v * u
				}
			}
			first += len(val)
		}
	}
}

// widener reads a matrix's values as T, a window at a time, so that a narrow
// matrix stays narrow in memory.
type widener[T promote.Element] struct {
	source values
	limit  int // no value from here on is needed
	window []T
	first  int // the position of window[0]
}

func newWidener[T promote.Element](m *store.Matrix, limit int) widener[T] {
	w := widener[T]{source: valuesOf(m), limit: limit}
	if m.Type == promote.Of[T]() {
		w.window = store.View[T](m.Val)
	}
	return w
}

// next returns at least one of the values from first up to end. Calls move forward.
func (w *widener[T]) next(first, end int) []T {
	if first >= w.first+len(w.window) {
		w.refill(first)
	}
	return w.window[first-w.first : min(end-w.first, len(w.window))]
}

func (w *widener[T]) refill(first int) {
	n := min(strip, w.limit-first)
	w.first, w.window = first, slices.Grow(w.window[:0], n)[:n]
	convert(values{store.Host(w.window), promote.Of[T]()}, w.source.slice(first, first+n), step.Whole)
}
