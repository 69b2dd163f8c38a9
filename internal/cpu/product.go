package cpu

import (
	"math"
	"sync"
	"sync/atomic"

	"github.com/spargo-la/spargo/internal/elem"
	"github.com/spargo-la/spargo/internal/par"
	"github.com/spargo-la/spargo/internal/store"
)

// product is what is known of the rows of a·b before they are counted.
type product[T elem.Number] struct {
	a, b     *compressed[T]
	aIdx     []int32
	cols     int
	masks    *masks // of b, if they pay
	work     []int  // the rows and multiplications before each row
	short    int    // the most multiplications of a row that takes forShort
	forShort method
	crowded  int    // the fewest of a crowdedRow
	misses   bool   // rows are short, and those of a large b are read in no order
	shifts   []int8 // as rowShifts gives for a stored matrix

	scratch

	sync.Mutex // guards idle
	idle       []*accumulator[T]
}

// take returns an accumulator that no other worker has.
func (p *product[T]) take() (w *accumulator[T]) {
	p.Lock()
	defer p.Unlock()
	if last := len(p.idle) - 1; last >= 0 {
		w, p.idle = p.idle[last], p.idle[:last]
		return w
	}
	return newAccumulator[T](p.cols)
}

func (p *product[T]) release() {
	for _, w := range p.idle {
		w.release()
	}
	p.scratch.release()
}

func (p *product[T]) put(w *accumulator[T]) {
	p.Lock()
	defer p.Unlock()
	p.idle = append(p.idle, w)
}

func (p *product[T]) workBefore(row int) int { return p.work[row] }

func (p *product[T]) multiplications(row int) int { return p.work[row+1] - p.work[row] - 1 }

// method is how the columns of a row are found. All add its terms in the same order.
type method uint8

const (
	emptyRow    method = iota
	repeatedRow        // from the row before
	narrowRow          // in a shortRow, by number
	cachedRow          // as a columnSet, while it is summed
	rankedRow          // in a shortRow, by rank
	crowdedRow         // as marks
	sparseRow          // as a columnSet
)

// methodFor chooses for row i, in a run that starts at row first.
func (p *product[T]) methodFor(i, first int) method {
	switch n := p.multiplications(i); {
	case n == 0:
		return emptyRow
	case p.shifts[i] != unlike && i > first:
		return repeatedRow
	case n <= p.short:
		return p.forShort
	case n >= p.crowded:
		return crowdedRow
	}
	return sparseRow
}

// newProduct surveys c = a·b. It refuses a product that is too large even if
// all overlaps are perfect.
func newProduct[T elem.Number](c, a, b *store.Matrix) *product[T] {
	p := &product[T]{a: compressedOf[T](a), b: compressedOf[T](b), aIdx: store.View[int32](a.Idx),
		cols: b.Cols, shifts: rowShifts(a), crowded: b.Cols / 4}
	switch {
	case p.cols <= places:
		p.short, p.forShort = math.MaxInt, narrowRow
	case p.cols <= groupColumns:
		p.short, p.forShort = 2*places, cachedRow
	default:
		p.short, p.forShort = mostRanked(), rankedRow
	}
	p.work = borrow[int](&p.scratch, a.Rows+1)
	var bShifts []int8
	switch {
	case a.SharesPattern(b):
		bShifts = append(bShifts, p.shifts...)
	case b.Len+b.Rows <= 4*(a.Len+a.Rows): // or else it could cost more than the product
		bShifts = rowShifts(b)
	default:
		bShifts = store.Make[int8](b.Rows)
	}
	var fewest, reached atomic.Int64
	par.Rows(store.View[int](a.Ptr), func(lo, hi int) {
		f, r := p.survey(rawOf(bShifts), lo, hi)
		fewest.Add(int64(f))
		reached.Add(int64(r))
	})
	c.Len = int(fewest.Load())
	c.CheckSize(Device{}.Limit())
	p.work[0] = 0
	accumulate(p.work)
	const fewEntries = 16
	p.misses = !isSmall(b.Len) && a.Len < fewEntries*a.Rows && b.Len < fewEntries*b.Rows && isScattered(p.aIdx)
	if int(reached.Load()) > 6*b.Len+b.Rows/4 && !p.misses {
		p.masks, p.crowded = newMasks(&p.scratch, b), math.MaxInt
	}
	return p
}

// touch reads, at every few rows, the start of each row of b that the next ones need,
// so that the cache misses overlap.
//
//go:noinline
func (p *product[T]) touch(i, hi int, withValues bool) (unused int) {
	const rowsAtOnce = 16
	if i%rowsAtOnce != 0 {
		return 0
	}
	ptr, idx, val := p.b.ptr, p.b.idx, p.b.val
	for _, r := range p.aIdx[*p.a.ptr.at(i):*p.a.ptr.at(min(i+rowsAtOnce, hi))] {
		if q := *ptr.at(int(r)); q < *ptr.at(int(r) + 1) {
			if unused += int(*idx.at(q)); withValues {
				unused += oneIf(*val.at(q) == 0)
			}
		}
	}
	return unused
}

// reach adds the columns of row i to a set.
func (p *product[T]) reach(set *columnSet, i int) {
	if p.masks != nil {
		set.addMasks(p.rowOfA(i), p.masks)
	} else {
		set.addRows(p.rowOfA(i), p.b.ptr, p.b.idx)
	}
}

func (p *product[T]) rowOfA(i int) []int32 { return p.aIdx[*p.a.ptr.at(i):*p.a.ptr.at(i + 1)] }

// survey finds the work and shift of some rows, and the fewest entries that
// they can have. reached is the work of those that are not short and repeat no row.
func (p *product[T]) survey(bShifts raw[int8], lo, hi int) (fewest, reached int) {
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
		reached += (total - 1) * (oneIf(p.shifts[i] == unlike) & oneIf(total-1 > p.short))
	}
	return fewest, reached
}

// count puts the length of each row in c.Ptr[1:]. It stops early once the rows
// counted are already too large to allocate.
func (p *product[T]) count(c *store.Matrix) {
	lengths, room := store.View[int](c.Ptr)[1:], Device{}.Limit()/(4+elem.Size(c.Type))
	var counted atomic.Int64
	par.Weighted(c.Rows, p.workBefore, func(lo, hi int) {
		w := p.take()
		defer p.put(w)
		for i, unreported := lo, 0; i < hi; i++ {
			if p.misses {
				p.touch(i, hi, false)
			}
			switch p.methodFor(i, lo) {
			case emptyRow:
				lengths[i] = 0
			case repeatedRow:
				lengths[i] = lengths[i-1]
			case narrowRow:
				lengths[i] = countNarrow(p.rowOfA(i), p.b.ptr, p.b.idx, p.cols)
			case rankedRow:
				lengths[i] = w.short.countRanked(p.rowOfA(i), p.b.ptr, p.b.idx)
			case crowdedRow:
				lengths[i] = w.allMarks().count(p.rowOfA(i), p.b.ptr, p.b.idx, p.multiplications(i), p.cols)
			case cachedRow, sparseRow:
				p.reach(w.columns(), i)
				lengths[i] = w.set.drainCount()
			}
			if unreported += lengths[i]; unreported > 1<<20 {
				if int(counted.Add(int64(unreported))) > room {
					return
				}
				unreported = 0
			}
		}
	})
	c.Len = int(counted.Load())
	c.CheckSize(Device{}.Limit())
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
			if i > 0 && ptr[i] < ptr[i+1] {
				shifts[i] = shiftBetween(idx[ptr[i-1]:ptr[i]], idx[ptr[i]:ptr[i+1]])
			}
		}
	})
	return shifts
}

func shiftBetween(before, cols []int32) int8 {
	if len(cols) != len(before) {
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
