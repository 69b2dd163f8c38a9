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
	a, b   *compressed[T]
	aIdx   []int32
	cols   int
	masks  *masks // of b, if they pay
	work   []int  // the rows and multiplications before each row
	misses bool   // rows are short, and those of a large b are read in no order
	shifts []int8 // as rowShifts gives for a stored matrix

	sync.Mutex // guards the rest
	scratch
	idle []accumulator[T]
}

// accumulator holds one row of a product, and is empty between rows.
type accumulator[T any] struct {
	sums raw[T]
	set  *columnSet
}

// take returns an accumulator that no other worker has.
func (p *product[T]) take() (w accumulator[T]) {
	p.Lock()
	if last := len(p.idle) - 1; last >= 0 {
		w, p.idle = p.idle[last], p.idle[:last]
		p.Unlock()
		return w
	}
	sums := borrow[T](&p.scratch, p.cols)
	p.Unlock()
	clear(sums)
	return accumulator[T]{rawOf(sums), newColumnSet(p.cols)}
}

func (p *product[T]) put(w accumulator[T]) {
	p.Lock()
	defer p.Unlock()
	p.idle = append(p.idle, w)
}

func (p *product[T]) workBefore(row int) int { return p.work[row] }

func (p *product[T]) multiplications(row int) int { return p.work[row+1] - p.work[row] - 1 }

// newProduct surveys c = a·b. It refuses a product that is too large even if
// all overlaps are perfect.
func newProduct[T elem.Number](c, a, b *store.Matrix) *product[T] {
	p := &product[T]{a: compressedOf[T](a), b: compressedOf[T](b), aIdx: store.View[int32](a.Idx),
		cols: b.Cols, shifts: rowShifts(a)}
	p.work = borrow[int](&p.scratch, a.Rows+1)
	var bShifts []int8
	switch {
	case a.SharesPattern(b):
		bShifts = append(bShifts, p.shifts...)
	case b.Len <= 4*a.Len: // or else it could cost more than the product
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
	const shortRow = 16
	p.misses = !isSmall(b.Len) && a.Len < shortRow*a.Rows && b.Len < shortRow*b.Rows && isScattered(p.aIdx)
	if int(reached.Load()) > 6*b.Len && !p.misses {
		p.masks = newMasks(&p.scratch, b)
	}
	return p
}

// touch reads, at every few rows, the start of each row of b that the next ones need,
// so that the cache misses overlap. sums is nil where values are not needed.
//
//go:noinline
func (p *product[T]) touch(i, hi int, sums *raw[T]) (unused int) {
	const rowsAtOnce = 16
	if i%rowsAtOnce != 0 {
		return 0
	}
	ptr, idx, val := p.b.ptr, p.b.idx, p.b.val
	for _, r := range p.aIdx[*p.a.ptr.at(i):*p.a.ptr.at(min(i+rowsAtOnce, hi))] {
		if q := *ptr.at(int(r)); q < *ptr.at(int(r) + 1) {
			j := int(*idx.at(q))
			if unused += j; sums != nil {
				unused += oneIf(*val.at(q) == *sums.at(j))
			}
		}
	}
	return unused
}

// reach adds the columns of row i to a set.
func (p *product[T]) reach(set *columnSet, i int) {
	switch first, end := p.a.row(i); {
	case p.masks != nil:
		set.addMasks(p.aIdx[first:end], p.masks)
	case p.multiplications(i) > 32*p.cols:
		set.addRepeating(p.aIdx[first:end], p.b.ptr, p.b.idx, p.cols)
	default:
		set.addRows(p.aIdx[first:end], p.b.ptr, p.b.idx)
	}
}

// survey finds the work and shift of some rows, and the fewest entries that
// they can have. reached is the work of those that repeat no row.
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
		reached += (total - 1) * oneIf(p.shifts[i] == unlike)
	}
	return fewest, reached
}

// count puts the length of each row in c.Ptr[1:]. It stops early once the rows
// counted are already too large to allocate.
func (p *product[T]) count(c *store.Matrix) {
	lengths, room := store.View[int](c.Ptr)[1:], Device{}.Limit()/(4+elem.Size(c.Type))
	var counted atomic.Int64
	par.WithState(c.Rows, p.workBefore, func() func(lo, hi int) {
		set := newColumnSet(c.Cols)
		return func(lo, hi int) {
			for i, unreported := lo, 0; i < hi; i++ {
				if p.misses {
					p.touch(i, hi, nil)
				}
				switch {
				case p.multiplications(i) == 0:
					lengths[i] = 0
				case p.shifts[i] != unlike && i > lo:
					lengths[i] = lengths[i-1]
				default:
					p.reach(set, i)
					lengths[i] = set.drainCount()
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
