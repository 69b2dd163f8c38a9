package cpu

import (
	"slices"

	"github.com/spargo-la/spargo/internal/par"
	"github.com/spargo-la/spargo/internal/step"
	"github.com/spargo-la/spargo/internal/store"
)

func (k kernels[T]) Join(rows, cols int, bands []step.Band) *store.Matrix {
	c := Device{}.Empty(rows, cols, bands[0][0].Type)
	ptr, total, done := store.View[int](c.Ptr), 0, 0
	for _, band := range bands {
		top := band[0].Top
		for ; done <= top+band[0].Rows; done++ {
			ptr[done] = total
		}
		for _, b := range band {
			for i, end := range store.View[int](b.Ptr)[1:] {
				ptr[top+i+1] += end
			}
			total += b.Len
		}
	}
	for ; done <= rows; done++ {
		ptr[done] = total
	}
	addEntries(c, total)
	par.Rows(ptr, func(lo, hi int) {
		first, _ := slices.BinarySearchFunc(bands, lo+1, func(b step.Band, end int) int { return b[0].Top + b[0].Rows - end })
		for _, band := range bands[first:] {
			top := band[0].Top
			if top >= hi {
				break
			}
			k.joinRows(c, band, max(lo, top)-top, min(hi-top, band[0].Rows))
		}
	})
	return c
}

// joinRows copies rows lo to hi of a band's blocks to their place in c.
func (k kernels[T]) joinRows(c *store.Matrix, band step.Band, lo, hi int) {
	ptr, idx, val := k.arrays(c)
	ptr = ptr[band[0].Top:]
	if b := band[0]; len(band) == 1 {
		bPtr, bIdx, bVal := k.arrays(b.Matrix)
		copy(val[ptr[lo]:], bVal[bPtr[lo]:bPtr[hi]])
		shiftColumns(idx[ptr[lo]:], bIdx[bPtr[lo]:bPtr[hi]], b.Left)
		return
	}
	var cursors [256]int // few enough rows that their entries stay in the cache
	for ; lo < hi; lo += len(cursors) {
		n := copy(cursors[:], ptr[lo:hi])
		for _, b := range band {
			bPtr, bIdx, bVal := k.arrays(b.Matrix)
			for i, out := range cursors[:n] {
				for e, end := bPtr[lo+i], bPtr[lo+i+1]; e < end; e, out = e+1, out+1 {
					idx[out], val[out] = bIdx[e]+int32(b.Left), bVal[e]
				}
				cursors[i] = out
			}
		}
	}
}

func shiftColumns(to, from []int32, shift int) {
	if shift == 0 {
		copy(to, from)
		return
	}
	to = to[:len(from)]
	for e, j := range from {
		to[e] = j + int32(shift)
	}
}

func (k kernels[T]) Crop(m *store.Matrix, w store.Window) *store.Matrix {
	ptr, idx, val := k.arrays(m)
	if w.IsRectangle() && w.C1-w.C0 == m.Cols { // whole rows share their entries
		c := newCSR(w.R1-w.R0, m.Cols, m.Type)
		first, end, cropped := ptr[w.R0], ptr[w.R1], store.View[int](c.Ptr)
		for i := range cropped {
			cropped[i] = ptr[w.R0+i] - first
		}
		c.Len, c.Idx, c.Val = end-first, store.Host(idx[first:end]), store.Host(val[first:end])
		return c
	}
	return k.takeRuns(m, w.R1-w.R0, w.C0, w.C1, func(i int) (first, end int) {
		lo, hi := w.Columns(w.R0 + i)
		first = findColumn(idx, ptr[w.R0+i], ptr[w.R0+i+1], lo)
		return first, findColumn(idx, first, ptr[w.R0+i+1], hi)
	})
}

// findColumn returns the first position in [lo, hi) whose column is at least j, or hi.
func findColumn(idx []int32, lo, hi, j int) int {
	switch {
	case lo == hi || int(idx[lo]) >= j:
		return lo
	case int(idx[hi-1]) < j:
		return hi
	}
	for n := hi - lo; n > 1; n -= n / 2 {
		lo += n / 2 * oneIf(int(idx[lo+n/2]) < j)
	}
	return lo + 1
}

func (k kernels[T]) PickRows(m *store.Matrix, rows []int32) *store.Matrix {
	ptr := store.View[int](m.Ptr)
	return k.takeRuns(m, len(rows), 0, m.Cols, func(i int) (first, end int) { return ptr[rows[i]], ptr[rows[i]+1] })
}

// takeRuns returns the matrix whose row i is a run of m's entries, all in columns c0 to c1.
func (k kernels[T]) takeRuns(m *store.Matrix, rows, c0, c1 int, run func(i int) (first, end int)) *store.Matrix {
	c := newCSR(rows, c1-c0, m.Type)
	ptr, firsts := store.View[int](c.Ptr), store.Make[int](rows)
	par.For(rows, 4, func(lo, hi int) {
		for i := lo; i < hi; i++ {
			first, end := run(i)
			firsts[i], ptr[i+1] = first, end-first
		}
	})
	sumCounts(c)
	_, idx, val := k.arrays(m)
	_, outIdx, outVal := k.arrays(c)
	par.Rows(ptr, func(lo, hi int) {
		for i := lo; i < hi; i++ {
			first, out, n := firsts[i], ptr[i], ptr[i+1]-ptr[i]
			copy(outVal[out:out+n], val[first:])
			shiftColumns(outIdx[out:], idx[first:first+n], -c0)
		}
	})
	return c
}

func (k kernels[T]) PickCols(m *store.Matrix, cols []int32) *store.Matrix {
	if isWide(m) { // a table of all columns would be far larger than the job
		narrow, used := renumberColumns(m)
		narrow.Cols++ // an empty column stands for all that are not in use
		cols = slices.Clone(cols)
		for q, j := range cols {
			at, found := slices.BinarySearch(used, j)
			if cols[q] = int32(at); !found {
				cols[q] = int32(len(used))
			}
		}
		m = narrow
	}
	// Row j of targets lists where column j goes.
	targets := sorter.groupByRow(numbered(m.Cols, len(cols), cols, countUp(len(cols))))
	targetPtr, target := store.View[int](targets.Ptr), store.View[int32](targets.Idx)
	ptr, idx, val := k.arrays(m)
	c := Device{}.Empty(m.Rows, len(cols), m.Type)
	outPtr := store.View[int](c.Ptr)
	par.Rows(ptr, func(lo, hi int) {
		for i := lo; i < hi; i++ {
			for _, j := range idx[ptr[i]:ptr[i+1]] {
				outPtr[i+1] += targetPtr[j+1] - targetPtr[j]
			}
		}
	})
	sumCounts(c)
	_, outIdx, outVal := k.arrays(c)
	par.Weighted(m.Rows, func(i int) int { return ptr[i] + outPtr[i] + i }, func(lo, hi int) {
		var s rowSorter[T]
		for i, out := lo, outPtr[lo]; i < hi; i++ {
			for e := ptr[i]; e < ptr[i+1]; e++ {
				for _, j := range target[targetPtr[idx[e]]:targetPtr[idx[e]+1]] {
					outIdx[out], outVal[out] = j, val[e]
					out++
				}
			}
			s.sort(outIdx[outPtr[i]:out], outVal[outPtr[i]:out])
		}
	})
	return c
}

func (kernels[T]) PickCells(m *store.Matrix, rows, cols []int32) *store.Matrix {
	c := Device{}.NewValues(store.Header(store.Dense, len(rows), len(cols)), m.Type)
	in, out := store.View[T](m.Val), store.View[T](c.Val)
	par.For(len(rows), len(cols), func(lo, hi int) {
		for i := lo; i < hi; i++ {
			from, to := in[int(rows[i])*m.Cols:], out[i*len(cols):][:len(cols)]
			for q, j := range cols {
				to[q] = from[j]
			}
		}
	})
	return c
}

func (kernels[T]) Paste(y *store.Matrix, b step.Block) {
	in, out := store.View[T](b.Val), store.View[T](y.Val)
	par.For(b.Rows, b.Cols, func(lo, hi int) {
		for i := lo; i < hi; i++ {
			copy(out[(b.Top+i)*y.Cols+b.Left:], in[i*b.Cols:][:b.Cols])
		}
	})
}

func (k kernels[T]) Diagonal(m *store.Matrix, top, left, n int) *store.Matrix {
	d := Device{}.NewValues(store.Header(store.Diag, n, n), m.Type)
	ptr, idx, val := k.arrays(m)
	out := store.View[T](d.Val)
	par.For(n, 4, func(lo, hi int) {
		for s := lo; s < hi; s++ {
			i, j := top+s, left+s
			out[s] = 0
			if m.Kind == store.Dense {
				out[s] = val[i*m.Cols+j]
			} else if e := findColumn(idx, ptr[i], ptr[i+1], j); e < ptr[i+1] && int(idx[e]) == j {
				out[s] = val[e]
			}
		}
	})
	return d
}
