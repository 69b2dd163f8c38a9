package cpu

import (
	"github.com/spargo-la/spargo/internal/par"
	"github.com/spargo-la/spargo/internal/step"
	"github.com/spargo-la/spargo/internal/store"
)

func (k mover[T]) Crop(m *store.Matrix, w store.Window) *store.Matrix {
	ptr, idx, val := k.arrays(m)
	c := newCSR(w.R1-w.R0, w.C1-w.C0, m.Type)
	outPtr := store.View[int](c.Ptr)
	if w.IsRectangle() && c.Cols == m.Cols { // whole rows share their entries
		first, end := ptr[w.R0], ptr[w.R1]
		par.For(c.Rows, 1, func(lo, hi int) { spread(outPtr[lo+1:], ptr[w.R0+lo+1:w.R0+hi+1], 1, -first) })
		c.Len, c.Idx, c.Val = end-first, store.Host(idx[first:end]), store.Host(val[first:end])
		return c
	}
	var s scratch
	defer s.release()
	firsts := borrow[int](&s, c.Rows)
	par.For(c.Rows, 4, func(lo, hi int) {
		var left, right finder
		for i := lo; i < hi; i++ {
			first, end := ptr[w.R0+i], ptr[w.R0+i+1]
			if first < end {
				c0, c1 := w.Columns(w.R0 + i)
				first = left.find(rawOf(idx), first, end, c0)
				end = right.find(rawOf(idx), first, end, c1)
			}
			firsts[i], outPtr[i+1] = first, end-first
		}
	})
	return k.takeRuns(c, m, firsts, w.C0)
}

func (k mover[T]) PickRows(m *store.Matrix, rows []int32) *store.Matrix {
	var s scratch
	defer s.release()
	c, firsts := newCSR(len(rows), m.Cols, m.Type), borrow[int](&s, len(rows))
	ptr, lengths := store.View[int](m.Ptr), store.View[int](c.Ptr)[1:]
	par.For(len(rows), 4, func(lo, hi int) {
		for i := lo; i < hi; i++ {
			firsts[i], lengths[i] = ptr[rows[i]], ptr[rows[i]+1]-ptr[rows[i]]
		}
	})
	return k.takeRuns(c, m, firsts, 0)
}

// takeRuns fills c, which has its rows' lengths, with runs of m's entries that
// begin at firsts and have no column before c0.
func (mover[T]) takeRuns(c, m *store.Matrix, firsts []int, c0 int) *store.Matrix {
	sumCounts(c)
	to, from := compressedOf[T](c), compressedOf[T](m)
	par.Rows(store.View[int](c.Ptr), func(lo, hi int) {
		const rowsAtOnce = 32
		for ; lo < hi; lo += rowsAtOnce {
			batch := firsts[lo:min(lo+rowsAtOnce, hi)]
			touchRuns(to, from, batch, lo)
			copyRuns(to, from, batch, lo, int32(-c0))
		}
	})
	return c
}

// touchRuns reads the ends of runs, so that their cache misses overlap.
//
//go:noinline
func touchRuns[T comparable](c, m *compressed[T], firsts []int, row int) (unused int) {
	for i, first := range firsts {
		if out, end := c.row(row + i); out < end {
			last := first + end - out - 1
			unused += oneIf(*m.idx.at(first) == *m.idx.at(last)) + oneIf(*m.val.at(first) == *m.val.at(last))
		}
	}
	return unused
}

//go:noinline
func copyRuns[T any](c, m *compressed[T], firsts []int, row int, shift int32) {
	idx, val, toIdx, toVal := m.idx, m.val, c.idx, c.val
	for i, e := range firsts {
		for out, end := c.row(row + i); out < end; e, out = e+1, out+1 {
			*toIdx.at(out), *toVal.at(out) = *idx.at(e)+shift, *val.at(e)
		}
	}
}

func (mover[T]) PickCells(m *store.Matrix, rows, cols []int32) *store.Matrix {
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

func (mover[T]) Paste(y *store.Matrix, b step.Block) {
	in, out := store.View[T](b.Val), store.View[T](y.Val)
	par.For(b.Rows, b.Cols, func(lo, hi int) {
		for i := lo; i < hi; i++ {
			copy(out[(b.Top+i)*y.Cols+b.Left:], in[i*b.Cols:][:b.Cols])
		}
	})
}

func (k mover[T]) Diagonal(m *store.Matrix, top, left, n int) *store.Matrix {
	d := Device{}.NewValues(store.Header(store.Diag, n, n), m.Type)
	out, val := store.View[T](d.Val), store.View[T](m.Val)
	par.For(n, 4, func(lo, hi int) {
		if m.Kind == store.CSR {
			readDiagonal(out[lo:hi], compressedOf[T](m), top+lo, left+lo)
			return
		}
		for s := lo; s < hi; s++ {
			out[s] = val[(top+s)*m.Cols+left+s]
		}
	})
	return d
}

func readDiagonal[T any](out []T, m *compressed[T], top, left int) {
	var f finder
	for s := range out {
		var v T
		first, end := m.row(top + s)
		if first < end {
			if e := f.find(m.idx, first, end, left+s); isAt(m.idx, e, end, left+s) {
				v = *m.val.at(e)
			}
		}
		out[s] = v
	}
}
