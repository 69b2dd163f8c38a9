package cpu

import (
	"github.com/spargo-la/spargo/internal/par"
	"github.com/spargo-la/spargo/internal/step"
	"github.com/spargo-la/spargo/internal/store"
)

func (k mover[T]) Crop(m *store.Matrix, w store.Window) *store.Matrix {
	ptr, idx, val := k.arrays(m)
	n, first, end := w.R1-w.R0, ptr[w.R0], ptr[w.R1]
	if w.IsRectangle() && w.C1-w.C0 == m.Cols { // whole rows share their entries
		c := newCSR(n, m.Cols, m.Type)
		par.For(n, 1, func(lo, hi int) { spread(store.View[int](c.Ptr)[lo+1:], ptr[w.R0+lo+1:w.R0+hi+1], 1, -first) })
		c.Len, c.Idx, c.Val = end-first, store.Host(idx[first:end]), store.Host(val[first:end])
		return c
	}
	from := compressedOf[T](m)
	if !isHollow(n, end-first) {
		return k.takeRuns(m, n, w.C0, w.C1, false, func(firsts, lengths []int, lo int) { cutRows(firsts, lengths, from, &w, w.R0+lo) })
	}
	rows := filledRows(ptr[w.R0 : w.R1+1])
	return spreadRows(k.takeRuns(m, len(rows), w.C0, w.C1, false, func(firsts, lengths []int, lo int) {
		for q := range firsts {
			cutRows(firsts[q:q+1], lengths[q:], from, &w, w.R0+int(rows[lo+q]))
		}
	}), rows, n)
}

// cutRows finds the run of entries that lies inside w, in each row from top on.
func cutRows[T any](firsts, lengths []int, m *compressed[T], w *store.Window, top int) {
	var left, right finder
	for i, idx := 0, m.idx; i < len(firsts); i++ {
		first, end := m.row(top + i)
		if first < end {
			c0, c1 := w.Columns(top + i)
			least, most := int(*idx.at(first)), int(*idx.at(end - 1))
			if most < c0 || least >= c1 {
				end = first
			} else {
				if least < c0 {
					first = left.find(idx, first, end, c0)
				}
				if most >= c1 {
					end = right.find(idx, first, end, c1)
				}
			}
		}
		firsts[i], lengths[i] = first, end-first
	}
}

func (k mover[T]) PickRows(m *store.Matrix, rows []int32) *store.Matrix {
	if isHollow(4*min(m.Rows, 16*len(rows)), m.Len) { // sooner than other steps, as each row is a cache miss
		filled, names := squeeze(m)
		positions, ranks := findListed(rows, names)
		return spreadRows(k.PickRows(filled, ranks), positions, len(rows))
	}
	ptr := store.View[int](m.Ptr)
	return k.takeRuns(m, len(rows), 0, m.Cols, !isSmall(m.Len), func(firsts, lengths []int, lo int) {
		for q, i := range rows[lo:][:len(firsts)] {
			firsts[q], lengths[q] = ptr[i], ptr[i+1]-ptr[i]
		}
	})
}

// takeRuns returns n rows that are runs of m's entries in columns c0 to c1. find
// locates those of the rows from lo on.
func (mover[T]) takeRuns(m *store.Matrix, n, c0, c1 int, misses bool, find func(firsts, lengths []int, lo int)) *store.Matrix {
	var s scratch
	defer s.release()
	c, firsts := newCSR(n, c1-c0, m.Type), borrow[int](&s, n)
	ptr := store.View[int](c.Ptr)
	par.For(n, 4, func(lo, hi int) { find(firsts[lo:hi], ptr[lo+1:], lo) })
	sumCounts(c)
	to, from := compressedOf[T](c), compressedOf[T](m)
	par.Rows(ptr, func(lo, hi int) {
		const rowsAtOnce = 32
		for ; lo < hi; lo += rowsAtOnce {
			batch := firsts[lo:min(lo+rowsAtOnce, hi)]
			if misses {
				touchRuns(to, from, batch, lo)
			}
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
		out, end := c.row(row + i)
		for ; out+4 <= end; e, out = e+4, out+4 {
			j, toJ, v, toV := idx.four(e), toIdx.four(out), val.four(e), toVal.four(out)
			toJ[0], toJ[1], toJ[2], toJ[3] = j[0]+shift, j[1]+shift, j[2]+shift, j[3]+shift
			toV[0], toV[1], toV[2], toV[3] = v[0], v[1], v[2], v[3]
		}
		for ; out < end; e, out = e+1, out+1 {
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

func (mover[T]) CropDense(m *store.Matrix, w store.Window) *store.Matrix {
	c := Device{}.NewValues(store.Header(store.Dense, w.R1-w.R0, w.C1-w.C0), m.Type)
	in, out := store.View[T](m.Val), store.View[T](c.Val)
	par.For(c.Rows, c.Cols, func(lo, hi int) {
		for i := lo; i < hi; i++ {
			from, to := in[(w.R0+i)*m.Cols+w.C0:], out[i*c.Cols:][:c.Cols]
			first, end := w.Columns(w.R0 + i)
			end = max(end-w.C0, 0)
			first = min(first-w.C0, end)
			clear(to[:first])
			copy(to[first:end], from[first:])
			clear(to[end:])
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
