package cpu

import (
	"math"
	"sync/atomic"

	"github.com/spargo-la/spargo/internal/elem"
	"github.com/spargo-la/spargo/internal/par"
	"github.com/spargo-la/spargo/internal/store"
)

// Mul is Gustavson's product: one pass counts each row, and a second sums it in
// an accumulator as wide as b. A row with the columns of the one before, in
// place or moved by one, is neither counted nor sorted.
func (k kernels[T]) Mul(a, b *store.Matrix) *store.Matrix {
	if isWide(b) {
		return k.mulWide(a, b)
	}
	c := newCSR(a.Rows, b.Cols, a.Type)
	p := newProduct[T](c, a, b)
	p.count(c)
	sumCounts(c)

	ptr, idx, val := k.arrays(c)
	par.WithState(c.Rows, p.workBefore, func() func(lo, hi int) {
		sums, marks, set := cleared[T](b.Cols), cleared[int32](b.Cols), newColumnSet(b.Cols)
		var reached []int32
		return func(lo, hi int) {
			for i := lo; i < hi; i++ {
				cols := idx[ptr[i]:ptr[i+1]]
				if shift := p.shifts[i]; shift != unlike && i > lo {
					sumRow(sums, p.a, p.b, i)
					takeSums(cols, rawOf(val[ptr[i]:]), sums, idx[ptr[i-1]:ptr[i]], int32(shift))
					continue
				}
				reached = sized(reached, len(cols)+1)
				sumAndListRow(sums, marks, rawOf(reached), p.a, p.b, i)
				set.sort(reached[:len(cols)])
				takeSums(cols, rawOf(val[ptr[i]:]), sums, reached[:len(cols)], 0)
			}
		}
	})
	return c
}

func (k kernels[T]) MulValues(pattern, a, b *store.Matrix) *store.Matrix {
	c := Device{}.NewValues(pattern, a.Type)
	if isWide(b) {
		c.Val = k.mulWide(a, b).Val
		return c
	}
	x, y, aPtr := compressedOf[T](a), compressedOf[T](b), store.View[int](a.Ptr)
	ptr, idx, val := k.arrays(c)
	par.WithState(c.Rows, func(i int) int { return ptr[i] + aPtr[i] + i }, func() func(lo, hi int) {
		sums := cleared[T](b.Cols)
		return func(lo, hi int) {
			for i := lo; i < hi; i++ {
				sumRow(sums, x, y, i)
				out := rawOf(val[ptr[i]:])
				for e, j := range idx[ptr[i]:ptr[i+1]] {
					sum := sums.at(int(j))
					*out.at(e), *sum = *sum, 0
				}
			}
		}
	})
	return c
}

func cleared[T any](n int) raw[T] { return rawOf(store.Make[T](n)) }

// sumRow adds row i of a·b to sums.
//
//go:noinline
func sumRow[T elem.Number](sums raw[T], a, b *compressed[T], i int) {
	aIdx, aVal, ptr, idx, val := a.idx, a.val, b.ptr, b.idx, b.val
	for p, pEnd := a.row(i); p < pEnd; p++ {
		r, scale := int(*aIdx.at(p)), *aVal.at(p)
		for q, end := *ptr.at(r), *ptr.at(r + 1); q < end; q++ {
			*sums.at(int(*idx.at(q))) += T(scale * *val.at(q))
		}
	}
}

// sumAndListRow is sumRow that also lists the row's columns, and one more.
// marks has one more than the last row to reach each column.
//
//go:noinline
func sumAndListRow[T elem.Number](sums raw[T], marks, cols raw[int32], a, b *compressed[T], i int) {
	idx, val, mark, n := b.idx, b.val, int32(i+1), 0
	for p, pEnd := a.row(i); p < pEnd; p++ {
		scale := *a.val.at(p)
		for q, end := b.row(int(*a.idx.at(p))); q < end; q++ {
			j := int(*idx.at(q))
			*sums.at(j) += T(scale * *val.at(q))
			*cols.at(n) = int32(j)
			n += oneIf(*marks.at(j) != mark)
			*marks.at(j) = mark
		}
	}
}

// takeSums writes a row whose columns are those of like plus shift, and clears its sums.
//
//go:noinline
func takeSums[T elem.Number](cols []int32, val, sums raw[T], like []int32, shift int32) {
	cols = cols[:len(like)]
	for e, j := range like {
		sum := sums.at(int(j + shift))
		cols[e], *val.at(e), *sum = j+shift, *sum, 0
	}
}

// product is what is known of the rows of a·b before they are counted.
type product[T any] struct {
	a, b   *compressed[T]
	work   []int  // the multiplications before each row
	shifts []int8 // as rowShifts gives for a stored matrix
}

func (p *product[T]) workBefore(row int) int { return p.work[row] }

// newProduct surveys c = a·b. It refuses a product that is too large even if
// all overlaps are perfect.
func newProduct[T any](c, a, b *store.Matrix) *product[T] {
	p := &product[T]{compressedOf[T](a), compressedOf[T](b), store.Unwritten[int](a.Rows + 1), rowShifts(a)}
	var bShifts []int8
	switch {
	case a.SharesPattern(b):
		bShifts = append(bShifts, p.shifts...)
	case b.Len <= 4*a.Len: // or else it could cost more than the product
		bShifts = rowShifts(b)
	default:
		bShifts = store.Make[int8](b.Rows)
	}
	var fewest atomic.Int64
	par.Rows(store.View[int](a.Ptr), func(lo, hi int) { fewest.Add(int64(p.survey(rawOf(bShifts), lo, hi))) })
	c.Len = int(fewest.Load())
	c.CheckSize(Device{}.Limit())
	p.work[0] = 0
	accumulate(p.work)
	return p
}

// survey finds the work and shift of some rows, and the fewest entries that they can have.
func (p *product[T]) survey(bShifts raw[int8], lo, hi int) (fewest int) {
	idx, ptr := p.a.idx, p.b.ptr
	for i := lo; i < hi; i++ {
		total, longest, moved := 1, 0, 1
		for e, end := p.a.row(i); e < end; e++ {
			r := int(*idx.at(e))
			n := *ptr.at(r + 1) - *ptr.at(r)
			total, longest, moved = total+n, max(longest, n), moved&oneIf(*bShifts.at(r) == 1)
		}
		if p.shifts[i] == 1 && moved == 0 {
			p.shifts[i] = unlike
		}
		p.work[i+1], fewest = total, fewest+longest
	}
	return fewest
}

// count puts the length of each row in c.Ptr[1:]. It stops early once the rows
// counted are already too large to allocate.
func (p *product[T]) count(c *store.Matrix) {
	lengths, room := store.View[int](c.Ptr)[1:], Device{}.Limit()/(4+elem.Size(c.Type))
	var counted atomic.Int64
	par.WithState(c.Rows, p.workBefore, func() func(lo, hi int) {
		marks := cleared[int32](c.Cols)
		return func(lo, hi int) {
			for i, unreported := lo, 0; i < hi; i++ {
				if p.shifts[i] != unlike && i > lo {
					lengths[i] = lengths[i-1]
				} else {
					lengths[i] = countRow(marks, p.a, p.b, i)
				}
				if unreported += lengths[i]; unreported > 1<<20 {
					if int(counted.Add(int64(unreported))) > room {
						return
					}
					unreported = 0
				}
			}
		}
	})
	c.Len = int(counted.Load())
	c.CheckSize(Device{}.Limit())
}

//go:noinline
func countRow[T any](marks raw[int32], a, b *compressed[T], i int) (n int) {
	aIdx, ptr, idx, mark := a.idx, b.ptr, b.idx, int32(i+1)
	for p, pEnd := a.row(i); p < pEnd; p++ {
		r := int(*aIdx.at(p))
		for q, end := *ptr.at(r), *ptr.at(r + 1); q < end; q++ {
			last := marks.at(int(*idx.at(q)))
			n += oneIf(*last != mark)
			*last = mark
		}
	}
	return n
}

// unlike is the shift of a row that does not have the columns of the one before.
const unlike = math.MinInt8

// rowShifts returns 0 for each row of a CSR matrix that has the columns of the
// one before, 1 if they are moved right by one, and otherwise unlike.
func rowShifts(m *store.Matrix) []int8 {
	ptr, idx, shifts := store.View[int](m.Ptr), store.View[int32](m.Idx), store.Unwritten[int8](m.Rows)
	par.Rows(ptr, func(lo, hi int) {
		for i := lo; i < hi; i++ {
			shifts[i] = unlike
			if i > 0 {
				shifts[i] = shiftBetween(idx[ptr[i-1]:ptr[i]], idx[ptr[i]:ptr[i+1]])
			}
		}
	})
	return shifts
}

func shiftBetween(before, cols []int32) int8 {
	if len(cols) != len(before) || len(cols) == 0 {
		return unlike
	}
	shift := cols[0] - before[0]
	for e, j := range cols {
		if j-before[e] != shift || shift&^1 != 0 {
			return unlike
		}
	}
	return int8(shift)
}
