package cpu

import (
	"sync"

	"github.com/spargo-la/spargo/internal/elem"
	"github.com/spargo-la/spargo/internal/par"
	"github.com/spargo-la/spargo/internal/step"
	"github.com/spargo-la/spargo/internal/store"
)

// AssembleKronSum forms the result in tiles: one row of the left factors, times a
// run of rows of the right ones. It takes all tiles of one run before the next,
// so that they share the work of merging the right factors' patterns.
func (k kernels[T]) AssembleKronSum(s step.KronSum, w store.Window, extra *store.Matrix, tol float64) *store.Matrix {
	c := newCSR(w.R1-w.R0, w.C1-w.C0, s.Left.Type)
	if c.Rows == 0 {
		return c
	}
	rowEntries := 1 + s.Left.Len/s.Left.Rows*(1+s.Right.Len/s.Right.Rows)/2 // a guess
	height := min(max(CacheEntries/2/rowEntries, 1), s.RightRows)
	i0, i1, k0, k1 := w.R0/s.RightRows, (w.R1-1)/s.RightRows+1, 0, s.RightRows
	if i1 == i0+1 {
		k0, k1 = w.R0-i0*s.RightRows, w.R1-i0*s.RightRows
	}
	lefts, runs, leftPtr := i1-i0, (k1-k0+height-1)/height, store.View[int](s.Left.Ptr)[i0:]
	work := func(tile int) int {
		before := func(i int) int { return leftPtr[i] - leftPtr[0] + i }
		return (tile/lefts*before(lefts) + before(tile%lefts)) * (height + 4)
	}
	ptr, plain := store.View[int](c.Ptr), tol < 0 && extra.Len == 0 && w.IsRectangle()

	// Each worker keeps its tile, with the patterns that it has merged, for both passes.
	var lock sync.Mutex
	var tiles []*kronTile[T]
	defer func() {
		for _, t := range tiles {
			t.sorter.release()
		}
	}()
	// eachTile calls visit with the rows of the result that lie in a tile, and with
	// a filter unless the tile's entries are just theirs.
	eachTile := func(visit func(t *kronTile[T], f *tileFilter[T], lo, hi int)) {
		taken := 0
		par.WithState(runs*lefts, work, func() func(first, end int) {
			lock.Lock()
			defer lock.Unlock()
			if taken++; taken > len(tiles) {
				tiles = append(tiles, &kronTile[T]{KronSum: s, window: w})
			}
			t, f := tiles[taken-1], &tileFilter[T]{extra: extra, tol: tol}
			return func(first, end int) {
				for run, i := first/lefts, i0+first%lefts; first < end; first++ {
					from := k0 + run*height
					top, n := i*s.RightRows+from-w.R0, min(height, k1-from)
					if lo, hi := max(top, 0), min(top+n, c.Rows); lo < hi {
						if t.seek(i, from, n); plain && !t.overhangs && hi-lo == n {
							visit(t, nil, lo, hi)
						} else {
							f.load(t, top, lo, hi)
							visit(t, f, lo, hi)
						}
					}
					if i++; i == i1 {
						run, i = run+1, i0
					}
				}
			}
		})
	}
	eachTile(func(t *kronTile[T], f *tileFilter[T], lo, hi int) {
		if f == nil {
			t.count(ptr[lo+1 : hi+1])
		} else {
			copy(ptr[lo+1:], f.lengths)
		}
	})
	sumCounts(c)
	_, idx, val := k.arrays(c)
	eachTile(func(t *kronTile[T], f *tileFilter[T], lo, hi int) {
		if f == nil {
			t.write(idx[ptr[lo]:], val[ptr[lo]:])
		} else {
			copy(idx[ptr[lo]:ptr[hi]], f.idx)
			copy(val[ptr[lo]:ptr[hi]], f.val)
		}
	})
	return c
}

// tileFilter holds the rows of a tile, cut to the window, added to and pruned.
type tileFilter[T elem.Number] struct {
	extra           *store.Matrix
	tol             float64
	lengths, starts []int
	idx, tileIdx    []int32
	val, tileVal    []T
	marks           []uint8
}

// load forms rows lo to hi of the result from a tile that begins at row top.
func (f *tileFilter[T]) load(t *kronTile[T], top, lo, hi int) {
	f.starts, f.lengths = resized(f.starts, t.rows+1), resized(f.lengths, hi-lo)
	f.starts[0] = 0
	t.count(f.starts[1:])
	n := accumulateFrom(0, f.starts)
	f.tileIdx, f.tileVal = resized(f.tileIdx, n), resized(f.tileVal, n)
	t.write(f.tileIdx, f.tileVal)

	extra, extraStart := *compressedOf[T](f.extra), starts{}
	if f.extra.Len > 0 {
		extraStart = rowStarts(f.extra)
	}
	n += extraStart.at(hi) - extraStart.at(lo)
	f.idx, f.val = resized(f.idx, n), resized(f.val, n)
	tile, to := &compressed[T]{idx: rawOf(f.tileIdx), val: rawOf(f.tileVal)}, &compressed[T]{idx: rawOf(f.idx), val: rawOf(f.val)}
	w, diagonal := t.window, make([]int32, 1)
	cut := !w.IsRectangle() || w.C1-w.C0 < t.Left.Cols>>t.Shift*t.Right.Cols
	for i, out := lo, 0; i < hi; i++ {
		p, pEnd, q, qEnd := f.starts[i-top], f.starts[i-top+1], extraStart.at(i), extraStart.at(i+1)
		if cut {
			c0, c1 := w.Columns(w.R0 + i)
			pEnd = p + keepColumns(f.tileIdx[p:pEnd], f.tileVal[p:pEnd], c0-w.C0, c1-w.C0)
		}
		if f.extra.Kind == store.Diag {
			diagonal[0], extra.val = int32(i), rawOf(store.View[T](f.extra.Val)[i:])
			extra.idx, q, qEnd = rawOf(diagonal), 0, 1
		}
		end := addBranching(to, tile, &extra, out, p, pEnd, q, qEnd)
		f.lengths[i-lo] = f.prune(out, end)
		out += f.lengths[i-lo]
	}
}

// keepColumns moves the entries in columns c0 to c1 to the front, and returns how
// many there are. It cannot search: columns far outside may have wrapped around.
func keepColumns[T any](idx []int32, val []T, c0, c1 int) (n int) {
	for e, j := range idx {
		idx[n], val[n] = j, val[e]
		n += oneIf(int(j) >= c0) & oneIf(int(j) < c1)
	}
	return n
}

// prune moves the entries from first to end that are above tol to the front of
// them, and returns how many there are.
func (f *tileFilter[T]) prune(first, end int) (n int) {
	if f.tol < 0 {
		return end - first
	}
	idx, val := f.idx[first:end], f.val[first:end]
	if f.tol == 0 { // the usual case, in one pass
		for e, v := range val {
			idx[n], val[n] = idx[e], v
			n += oneIf(v != 0)
		}
		return n
	}
	f.marks = resized(f.marks, len(idx))
	markExceeding(f.marks, val, f.tol)
	for e, mark := range f.marks {
		idx[n], val[n] = idx[e], val[e]
		n += int(mark)
	}
	return n
}

// resized returns n unwritten elements, which are those of old if it has enough.
func resized[T any](old []T, n int) []T {
	if cap(old) < n {
		old = store.Unwritten[T](n + n/2)
	}
	return old[:n]
}
