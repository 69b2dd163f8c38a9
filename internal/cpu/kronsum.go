package cpu

import (
	"math"

	"github.com/spargo-la/spargo/internal/elem"
	"github.com/spargo-la/spargo/internal/par"
	"github.com/spargo-la/spargo/internal/step"
	"github.com/spargo-la/spargo/internal/store"
)

func (k kernels[T]) AssembleKronSum(s step.KronSum, w store.Window, extra *store.Matrix, tol float64) *store.Matrix {
	c := newCSR(w.R1-w.R0, w.C1-w.C0, s.Left.Type)
	ptr := store.View[int](c.Ptr)
	guess := 1 + s.Left.Len/s.Left.Rows + s.Right.Len/s.RightRows // entries in a row
	par.For(c.Rows, guess, func(lo, hi int) {
		rows := newKronRows[T](s, w, extra, tol)
		for i := lo; i < hi; i++ {
			ptr[i+1] = rows.count(i)
		}
	})
	sumCounts(c)
	_, idx, val := k.arrays(c)
	par.Rows(ptr, func(lo, hi int) {
		rows := newKronRows[T](s, w, extra, tol)
		for i := lo; i < hi; i++ {
			rows.write(i, idx[ptr[i]:ptr[i+1]], val[ptr[i]:ptr[i+1]])
		}
	})
	return c
}

// kronRows forms rows of a KronSum, one at a time.
type kronRows[T elem.Number] struct {
	step.KronSum
	window           store.Window
	extra            *store.Matrix
	tol              float64
	plain            bool // nothing is dropped or added
	rightPtr         []int
	rightIdx         []int32
	rightVal         []T
	leftRow          int // the row that blocks describes
	blocks           []kronBlock[T]
	parts            []kronPart[T]
	cols, mergedCols []int32
	vals, mergedVals []T
}

// kronBlock is the terms that have an entry at one position of the left factors.
type kronBlock[T any] struct {
	firstCol int
	parts    []kronPart[T]
}

type kronPart[T any] struct {
	weight   T
	firstRow int // in Right
	at, end  int // a cursor on its row
}

func newKronRows[T elem.Number](s step.KronSum, w store.Window, extra *store.Matrix, tol float64) *kronRows[T] {
	r := &kronRows[T]{KronSum: s, window: w, extra: extra, tol: tol, leftRow: -1, plain: s.IsPlain(w, extra, tol)}
	r.rightPtr, r.rightIdx, r.rightVal = kernels[T]{}.arrays(s.Right)
	return r
}

// seek loads the left factors' part of a row of the result, and returns its row
// in the right factors.
func (r *kronRows[T]) seek(row int) int {
	row += r.window.R0
	if k := row - r.leftRow*r.RightRows; r.leftRow >= 0 && k < r.RightRows {
		return k
	}
	r.leftRow, r.blocks, r.parts = row/r.RightRows, r.blocks[:0], r.parts[:0]
	ptr, idx, val := kernels[T]{}.arrays(r.Left)
	first, end := ptr[r.leftRow], ptr[r.leftRow+1]
	for p := first; p < end; p++ {
		r.parts = append(r.parts, kronPart[T]{weight: val[p], firstRow: int(idx[p]) & (1<<r.Shift - 1) * r.RightStride})
	}
	for p, start := first, first; p < end; p++ {
		if p+1 == end || idx[p+1]>>r.Shift != idx[p]>>r.Shift {
			r.blocks = append(r.blocks, kronBlock[T]{int(idx[p]>>r.Shift) * r.Right.Cols, r.parts[start-first : p+1-first]})
			start = p + 1
		}
	}
	return row % r.RightRows
}

func (r *kronRows[T]) count(row int) (n int) {
	k := r.seek(row)
	if !r.plain {
		return len(r.form(row, k))
	}
	for _, b := range r.blocks {
		if len(b.parts) == 1 {
			n += r.rightPtr[b.parts[0].firstRow+k+1] - r.rightPtr[b.parts[0].firstRow+k]
			continue
		}
		r.cols, r.vals = r.appendMerged(r.cols[:0], r.vals[:0], b.parts, k, 0, 0, math.MaxInt)
		n += len(r.cols)
	}
	return n
}

func (r *kronRows[T]) write(row int, idx []int32, val []T) {
	k := r.seek(row)
	if r.plain {
		r.appendRow(idx[:0], val[:0], k, 0, math.MaxInt)
		return
	}
	copy(idx, r.form(row, k))
	copy(val, r.mergedVals)
}

// form leaves a row in mergedCols and mergedVals, cut, added to and pruned.
func (r *kronRows[T]) form(row, k int) []int32 {
	lo, hi := r.window.Columns(r.window.R0 + row)
	r.cols, r.vals = r.appendRow(r.cols[:0], r.vals[:0], k, lo, hi)
	cols, vals := r.mergedCols[:0], r.mergedVals[:0]
	keep := func(j int32, v T) {
		if exceeds(v, r.tol) {
			cols, vals = append(cols, j), append(vals, v)
		}
	}
	e := 0
	if r.extra.Len > 0 {
		_, idx, val := kernels[T]{}.arrays(r.extra)
		for start, q := rowStarts(r.extra), 0; start.at(row)+q < start.at(row+1); q++ {
			j, v := int32(row), val[start.at(row)+q]
			if r.extra.Kind == store.CSR {
				j = idx[start.at(row)+q]
			}
			for ; e < len(r.cols) && r.cols[e] < j; e++ {
				keep(r.cols[e], r.vals[e])
			}
			if e < len(r.cols) && r.cols[e] == j {
				v, e = r.vals[e]+v, e+1
			}
			keep(j, v)
		}
	}
	for ; e < len(r.cols); e++ {
		keep(r.cols[e], r.vals[e])
	}
	r.mergedCols, r.mergedVals = cols, vals
	return cols
}

// appendRow appends the entries with columns in [lo, hi), counted from the window's first.
func (r *kronRows[T]) appendRow(cols []int32, vals []T, k, lo, hi int) ([]int32, []T) {
	for _, b := range r.blocks {
		first := b.firstCol - r.window.C0
		if len(b.parts) > 1 || b.firstCol < lo || b.firstCol+r.Right.Cols > hi {
			cols, vals = r.appendMerged(cols, vals, b.parts, k, first, lo-b.firstCol, hi-b.firstCol)
			continue
		}
		part := &b.parts[0]
		for q, end := r.rightPtr[part.firstRow+k], r.rightPtr[part.firstRow+k+1]; q < end; q++ {
			cols, vals = append(cols, int32(first)+r.rightIdx[q]), append(vals, part.weight*r.rightVal[q])
		}
	}
	return cols, vals
}

// appendMerged appends columns lo to hi of the weighted sum of row k of each part.
func (r *kronRows[T]) appendMerged(cols []int32, vals []T, parts []kronPart[T], k, first, lo, hi int) ([]int32, []T) {
	next := int32(math.MaxInt32)
	for i := range parts {
		p := &parts[i]
		if p.at, p.end = r.rightPtr[p.firstRow+k], r.rightPtr[p.firstRow+k+1]; p.at < p.end {
			next = min(next, r.rightIdx[p.at])
		}
	}
	for next != math.MaxInt32 {
		var sum T
		col := next
		next = math.MaxInt32
		for i := range parts {
			p := &parts[i]
			if p.at < p.end && r.rightIdx[p.at] == col {
				sum += p.weight * r.rightVal[p.at]
				p.at++
			}
			if p.at < p.end {
				next = min(next, r.rightIdx[p.at])
			}
		}
		if int(col) >= lo && int(col) < hi {
			cols, vals = append(cols, int32(first+int(col))), append(vals, sum)
		}
	}
	return cols, vals
}
