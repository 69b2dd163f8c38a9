package cpu

import (
	"math"
	"slices"

	"github.com/spargo-la/spargo/internal/par"
	"github.com/spargo-la/spargo/internal/store"
)

func (k mover[T]) Transpose(m *store.Matrix) *store.Matrix {
	switch {
	case m.Kind == store.Dense:
		return k.transposeDense(m)
	case isHollow(8*max(m.Rows, m.Cols), m.Len): // sooner than other steps, as cursors are dear
		return k.sortTriplets(k.Expand(m).T(), func(to, sorted []triplet[T]) int { return copy(to, sorted) })
	case hasFewLongRows(m):
		return k.transposeWide(m)
	case m.Len > math.MaxUint32 || isScattered(store.View[int32](m.Idx)):
		return k.transposeByBuckets(m)
	}
	// Each worker has a cursor for every column, so that only pays while the
	// cursors take less room than the entries.
	workers := min(par.Workers(m.Len), 1+2*m.Len/(m.Cols+1))
	if c := mirrored[T](m, workers); c != nil {
		return c
	}
	c := newCSR(m.Cols, m.Rows, m.Type)
	addEntries(c, m.Len)
	ptr, idx, _ := k.arrays(m)
	cursors := make([][]uint32, workers)
	var s scratch
	defer s.release()
	for w := range cursors {
		cursors[w] = borrow[uint32](&s, m.Cols+32)[:m.Cols] // no two share a cache line
	}
	par.Each(workers, func(w int) {
		clear(cursors[w])
		lo, hi := shareRows(m, workers, w)
		tally(rawOf(cursors[w]), idx[ptr[lo]:ptr[hi]], 0)
	})
	startCursors(store.View[int](c.Ptr), cursors)
	from, to := compressedOf[T](m), compressedOf[T](c)
	par.Each(workers, func(w int) {
		lo, hi := shareRows(m, workers, w)
		readingAhead(m, c, cursors[w], lo, hi, func(lo, hi int) { scatterRows(to, from, rawOf(cursors[w]), lo, hi) })
	})
	return c
}

// readingAhead calls do for batches of m's rows lo to hi, whose columns have cursors
// into the entries of t. It first reads what lies before the cursors, where they are
// too many for the processor to foresee but few enough for the cache.
func readingAhead(m, t *store.Matrix, cursors []uint32, lo, hi int, do func(lo, hi int)) {
	const longRow = 12 // shorter ones give strides that the processor follows
	batch, narrow := CacheEntries/2, m.Cols <= CacheEntries/64
	if isSmall(m.Len) || !narrow && m.Len < longRow*m.Rows {
		do(lo, hi)
		return
	}
	ptr, idx := store.View[int](m.Ptr), store.View[int32](m.Idx)
	var fronts []uint32
	for rows := batch*m.Rows/m.Len + 1; lo < hi; lo += rows {
		span := batch
		if narrow {
			fronts, span = cursors, batch/m.Cols+8
		} else {
			fronts = leadingCursors(fronts[:0], cursors, idx[ptr[lo]:ptr[lo+1]], 4*batch)
		}
		for _, at := range fronts {
			first, end := min(int(at), t.Len), min(int(at)+span, t.Len)
			touch(store.Host(store.View[int32](t.Idx)[first:end]))
			touch(valuesOf(t).slice(first, end).Array)
		}
		do(lo, min(lo+rows, hi))
	}
}

// leadingCursors appends the foremost cursor of each group that gaps divide a row's
// into, unless there are more groups than a banded matrix would have.
func leadingCursors(fronts, cursors []uint32, cols []int32, gap int) []uint32 {
	const mostGroups = 4
	behind := math.MaxInt
	for _, j := range slices.Backward(cols) {
		if int(cursors[j]) < behind {
			if len(fronts) == mostGroups {
				return fronts[:0]
			}
			fronts = append(fronts, cursors[j])
		}
		behind = int(cursors[j]) - gap
	}
	return fronts
}

// scatterRows moves each entry of rows lo to hi to its column's cursor. It finds
// many places first, or each cursor's load would wait for the stores before it.
//
//go:noinline
func scatterRows[T any](c, m *compressed[T], cursors raw[uint32], lo, hi int) {
	idx, val, toIdx, toVal := m.idx, m.val, c.idx, c.val
	var places [512]uint32
	for i, e, last := lo, *m.ptr.at(lo), *m.ptr.at(hi); e < last; {
		n := min(len(places), last-e)
		for p := range places[:n] {
			cursor := cursors.at(int(*idx.at(e + p)))
			places[p] = *cursor
			*cursor++
		}
		end := *m.ptr.at(i + 1)
		for _, out := range places[:n] {
			for e == end {
				i++
				end = *m.ptr.at(i + 1)
			}
			*toIdx.at(int(out)), *toVal.at(int(out)) = int32(i), *val.at(e)
			e++
		}
	}
}

// transposeByBuckets takes two passes, each of which writes to few places at a time.
func (k mover[T]) transposeByBuckets(m *store.Matrix) *store.Matrix {
	c := newCSR(m.Cols, m.Rows, m.Type)
	addEntries(c, m.Len)
	var s scratch
	defer s.release()
	b := newBuckets[T](&s, k.Expand(m).T())
	ptr, idx, val := k.arrays(c)
	b.each(func(lo, hi int) {
		for g := lo; g < hi; g++ {
			bucket, r0, r1 := b.at(g, c.Rows)
			start, end := b.starts[g], b.starts[g+1]
			clear(idx[start:end]) // brings them into the cache in order
			clear(val[start:end])
			groupByRow(ptr[r0+1:r1+1], rawOf(idx), rawOf(val), bucket, r0, start)
		}
	})
	return c
}

// groupByRow is unpack for triplets that are in the order of their columns.
func groupByRow[V any](ends []int, idx raw[int32], val raw[V], triplets []triplet[V], r0, out int) {
	clear(ends)
	cursors := rawOf(ends)
	for _, t := range triplets {
		*cursors.at(int(t.row) - r0)++
	}
	startsOf(ends, out)
	for _, t := range triplets {
		cursor := cursors.at(int(t.row) - r0)
		out := *cursor
		*cursor, *idx.at(out), *val.at(out) = out+1, t.col, t.val
	}
}

func (mover[T]) transposeDense(m *store.Matrix) *store.Matrix {
	c := Device{}.NewValues(m, m.Type)
	c.Rows, c.Cols = m.Cols, m.Rows
	in, out := store.View[T](m.Val), store.View[T](c.Val)
	const height, width = 32, 256 // long writes, since their cache misses overlap less than those of reads
	across := (c.Cols + width - 1) / width
	par.For((c.Rows+height-1)/height*across, min(height, c.Rows)*min(width, c.Cols), func(lo, hi int) {
		for t := lo; t < hi; t++ {
			i, j := t/across*height, t%across*width
			transposeTile(rawOf(out[i*c.Cols+j:]), rawOf(in[j*m.Cols+i:]), min(height, c.Rows-i), min(width, c.Cols-j), c.Cols, m.Cols)
		}
	})
	return c
}

//go:noinline
func transposeTile[T any](out, in raw[T], rows, cols, outStride, stride int) {
	for i := range rows {
		to, from, end := i*outStride, i, i*outStride+cols
		for ; to+4 <= end; to, from = to+4, from+4*stride {
			v := out.four(to)
			v[0], v[1], v[2], v[3] = *in.at(from), *in.at(from + stride), *in.at(from + 2*stride), *in.at(from + 3*stride)
		}
		for ; to < end; to, from = to+1, from+stride {
			*out.at(to) = *in.at(from)
		}
	}
}
