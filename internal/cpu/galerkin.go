package cpu

import (
	"sync/atomic"

	"github.com/spargo-la/spargo/internal/elem"
	"github.com/spargo-la/spargo/internal/par"
	"github.com/spargo-la/spargo/internal/store"
)

// The products here are Mul's without the counting pass, and without storing or
// sorting an intermediate, which for multigrid's short rows is most of the time.

// Smooth sums a row of t for each entry of I − omega·w·a.
func (k kernels[T]) Smooth(t *store.Matrix, omega float64, w, a *store.Matrix) *store.Matrix {
	_, idx, val := k.arrays(a)
	ptr, right, weights := store.View[int](a.Ptr), compressedOf[T](t), store.View[T](w.Val)
	one := rawOf([]T{1})
	return sumRows(a, t.Cols, func() func(row *rowSum[T], i int) {
		return func(row *rowSum[T], i int) {
			row.add(fromReal[T](-omega)*weights[i], idx[ptr[i]:ptr[i+1]], rawOf(val[ptr[i]:]), right)
			row.add(1, []int32{int32(i)}, one, right)
		}
	})
}

// Galerkin forms one row of r·a at a time, and multiplies it by p at once.
func (k kernels[T]) Galerkin(r, a, p *store.Matrix) *store.Matrix {
	ptr, idx, val := k.arrays(r)
	middle, right := compressedOf[T](a), compressedOf[T](p)
	return sumRows(r, p.Cols, func() func(row *rowSum[T], i int) {
		ra, values := newRowSum[T](a.Cols), store.Unwritten[T](a.Cols)
		return func(row *rowSum[T], i int) {
			ra.add(1, idx[ptr[i]:ptr[i+1]], rawOf(val[ptr[i]:]), middle)
			cols := ra.listed()
			ra.take(rawOf(values), cols)
			row.add(1, cols, rawOf(values), right)
		}
	})
}

// rowSum is a sparse row on its way, in arrays as wide as the row.
type rowSum[T elem.Number] struct {
	sums   raw[T]
	seen   raw[uint8]
	list   []int32 // the first n are the columns seen
	n      int
	sorter *columnSet
}

func newRowSum[T elem.Number](cols int) *rowSum[T] {
	const apart = 64 // so that two workers share no cache line
	return &rowSum[T]{sums: rawOf(store.Make[T](cols + apart)), seen: rawOf(store.Make[uint8](cols + apart)),
		list: store.Unwritten[int32](cols + apart), sorter: newColumnSet(cols)}
}

func (s *rowSum[T]) listed() []int32 { return s.list[:s.n] }

// add adds the given rows of m, each times scale and its factor.
//
//go:noinline
func (s *rowSum[T]) add(scale T, rows []int32, factors raw[T], m *compressed[T]) {
	sums, seen, list, n, idx, val := s.sums, s.seen, rawOf(s.list), s.n, m.idx, m.val
	for e, r := range rows {
		factor := times(scale, *factors.at(e))
		for q, end := m.row(int(r)); q < end; q++ {
			j := int(*idx.at(q))
			*list.at(n) = int32(j)
			n += int(*seen.at(j) ^ 1)
			*seen.at(j) = 1
			*sums.at(j) += times(factor, *val.at(q))
		}
	}
	s.n = n
}

// take empties the row, and writes its values in the order of cols, which has all its columns.
//
//go:noinline
func (s *rowSum[T]) take(val raw[T], cols []int32) {
	sums, seen := s.sums, s.seen
	for e, j := range cols {
		*val.at(e), *sums.at(int(j)), *seen.at(int(j)) = *sums.at(int(j)), 0, 0
	}
	s.n = 0
}

// drain empties the row into sorted arrays.
func (s *rowSum[T]) drain(cols []int32, val raw[T]) {
	listed := s.listed()
	if len(listed) <= 8 {
		for _, j := range listed {
			rank := 0
			for _, other := range listed {
				rank += oneIf(other < j)
			}
			cols[rank] = j
		}
		s.take(val, cols[:len(listed)])
		return
	}
	for _, j := range listed {
		*s.sorter.words.at(int(j >> 6)) |= 1 << (j & 63)
		s.sorter.note(s.sorter.groups.at(int(j>>12)), int(j>>6))
		*s.seen.at(int(j)) = 0
	}
	drainSums(rawOf(cols), val, s.sums, s.sorter)
	s.n = 0
}

// batch is some rows of a result, until their place in it is known.
type batch[T elem.Number] struct {
	idx   []int32
	val   []T
	first int
}

// sumRows returns the CSR matrix whose rows a worker's function sums. Each costs
// about as much as that row of left. Workers write a round of small batches, and
// copy them to arrays whose size is projected from the rows so far.
func sumRows[T elem.Number](left *store.Matrix, cols int, start func() func(row *rowSum[T], i int)) *store.Matrix {
	c, workers := newCSR(left.Rows, cols, left.Type), par.Workers(4*left.Len)
	ptr, height := store.View[int](c.Ptr), max(1, 2*par.Grain*left.Rows/(left.Len+left.Rows+1))
	rows, sums, batches := make([]*rowSum[T], workers), make([]func(*rowSum[T], int), workers), make([]batch[T], 8*workers)
	par.Each(workers, func(w int) { rows[w], sums[w] = newRowSum[T](cols), start() })
	var idx []int32
	var val []T
	for top := 0; top < c.Rows; top += height * len(batches) {
		eachBatch := func(do func(w int, b *batch[T], lo, hi int)) {
			var taken atomic.Int64
			par.Each(workers, func(w int) {
				for b := int(taken.Add(1)) - 1; b < len(batches); b = int(taken.Add(1)) - 1 {
					do(w, &batches[b], min(top+b*height, c.Rows), min(top+(b+1)*height, c.Rows))
				}
			})
		}
		eachBatch(func(w int, b *batch[T], lo, hi int) { b.fill(ptr[lo+1:hi+1], lo, rows[w], sums[w]) })
		written := c.Len
		for b := range batches {
			batches[b].first, c.Len = c.Len, c.Len+len(batches[b].idx)
		}
		if c.CheckSize(Device{}.Limit()); c.Len > len(idx) {
			room := c.Len
			if done := top + height*len(batches); done < c.Rows { // pages that stay unwritten cost nothing
				room = min(int(1.5*float64(c.Len)*float64(c.Rows)/float64(done)), 2*(c.Len+left.Len))
			}
			idx, val = regrown(idx[:written], room), regrown(val[:written], room)
		}
		eachBatch(func(_ int, b *batch[T], lo, hi int) {
			copy(idx[b.first:], b.idx)
			copy(val[b.first:], b.val)
			accumulateFrom(b.first, ptr[lo+1:hi+1])
		})
	}
	c.Idx, c.Val = store.Host(idx[:c.Len]), store.Host(val[:c.Len])
	return c
}

// fill sums the rows from first on, and notes their lengths.
func (b *batch[T]) fill(lengths []int, first int, row *rowSum[T], sum func(*rowSum[T], int)) {
	idx, val, n := b.idx[:cap(b.idx)], b.val[:cap(b.idx)], 0
	for i := range lengths {
		sum(row, first+i)
		if lengths[i] = row.n; n+row.n > len(idx) {
			idx, val = regrown(idx[:n], 2*(n+row.n)), regrown(val[:n], 2*(n+row.n))
		}
		row.drain(idx[n:], rawOf(val[n:]))
		n += lengths[i]
	}
	b.idx, b.val = idx[:n], val[:n]
}

func regrown[T any](s []T, n int) []T {
	grown := store.Unwritten[T](n)
	copy(grown, s)
	return grown
}
