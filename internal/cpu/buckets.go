package cpu

import (
	"math/bits"

	"github.com/spargo-la/spargo/internal/par"
	"github.com/spargo-la/spargo/internal/store"
)

// CacheEntries is how many entries are sorted at once: two copies of them fit in
// a core's own cache. Tests lower it to split small inputs.
var CacheEntries = 1 << 14

// mostBuckets keeps a cache line of each bucket in the cache while they fill.
const mostBuckets = 1 << 11

type triplet[V any] struct {
	row, col int32
	val      V
}

func (t triplet[V]) isAt(o triplet[V]) bool { return t.col == o.col && t.row == o.row }

// buckets is triplets in groups of 2^shift rows.
type buckets[V any] struct {
	triplets []triplet[V]
	starts   []int
	shift    int
}

// newBuckets groups the triplets of a COO matrix, and keeps their order within a group.
func newBuckets[V any](s *scratch, m *store.Matrix) buckets[V] {
	rows, cols, val := store.View[int32](m.Row), store.View[int32](m.Idx), store.View[V](m.Val)
	wanted := min(max(m.Len/CacheEntries+1, min(m.Len/(CacheEntries/16+1), 64)), mostBuckets)
	shift := bits.Len(uint(max(m.Rows-1, 0) / wanted))
	b := buckets[V]{borrow[triplet[V]](s, m.Len), make([]int, (m.Rows+1<<shift-1)>>shift+1), shift}
	workers := par.Workers(m.Len)
	cursors := make([][]int, workers)
	par.Each(workers, func(w int) {
		lo, hi := par.Share(m.Len, workers, w)
		cursors[w] = make([]int, len(b.starts)-1, len(b.starts)+16) // no two share a cache line
		tally(rawOf(cursors[w]), rows[lo:hi], shift)
	})
	startCursors(b.starts, cursors)
	par.Each(workers, func(w int) {
		lo, hi := par.Share(m.Len, workers, w)
		distribute(rawOf(b.triplets), rawOf(cursors[w]), rows[lo:hi], rawOf(cols[lo:]), rawOf(val[lo:]), shift)
	})
	return b
}

//go:noinline
func tally[N int | uint32](counts raw[N], keys []int32, shift int) {
	for _, key := range keys {
		*counts.at(int(key) >> (shift & 63))++
	}
}

// startCursors takes each worker's count of each key. It turns them into the
// positions at which the worker writes, and finds where each key starts.
func startCursors[N int | uint32](starts []int, cursors [][]N) {
	par.For(len(starts)-1, len(cursors), func(lo, hi int) {
		totals := starts[lo+1 : hi+1]
		clear(totals)
		for _, cursor := range cursors {
			for key, n := range cursor[lo:hi] {
				cursor[lo+key], totals[key] = N(totals[key]), totals[key]+int(n)
			}
		}
	})
	accumulate(starts)
	par.For(len(starts)-1, len(cursors), func(lo, hi int) {
		for _, cursor := range cursors {
			for key, start := range starts[lo:hi] {
				cursor[lo+key] += N(start)
			}
		}
	})
}

//go:noinline
func distribute[V any](to raw[triplet[V]], cursors raw[int], rows []int32, cols raw[int32], val raw[V], shift int) {
	for e, i := range rows {
		cursor := cursors.at(int(i) >> (shift & 63))
		*to.at(*cursor) = triplet[V]{i, *cols.at(e), *val.at(e)}
		*cursor++
	}
}

// each calls do for ranges of buckets, split by their sizes.
func (b buckets[V]) each(do func(lo, hi int)) {
	par.Weighted(len(b.starts)-1, func(g int) int { return 8*b.starts[g] + g<<b.shift }, do)
}

// at returns bucket g, and its rows out of the given number.
func (b buckets[V]) at(g, rows int) (_ []triplet[V], r0, r1 int) {
	return b.triplets[b.starts[g]:b.starts[g+1]], g << b.shift, min((g+1)<<b.shift, rows)
}

// sort sorts each bucket, and has keep copy it back and count its entries. It
// returns where each bucket's entries start.
func (b buckets[V]) sort(rows int, keep func(to, sorted []triplet[V]) int) (starts []int) {
	starts = make([]int, len(b.starts))
	b.each(func(lo, hi int) {
		var s sorter[V]
		defer s.release()
		for g := lo; g < hi; g++ {
			bucket, r0, r1 := b.at(g, rows)
			starts[g+1] = keep(bucket, s.sort(bucket, r0, r1))
		}
	})
	accumulate(starts)
	return starts
}

// isScattered reports whether places are too many for the cache, and seldom near
// the ones shortly before. Going to each in turn would then miss every time.
func isScattered(places []int32) bool {
	const samples, length = 8, 4096
	if len(places) < 32*CacheEntries {
		return false
	}
	seen, fresh := 0, 0
	for s := range samples {
		var last [length]int32 // the last group of places with each hash
		lo, hi := par.Share(len(places), samples, s)
		for _, j := range places[lo:min(hi, lo+length)] {
			group := j>>2 + 1
			slot := &last[uint32(group)*0x9e3779b1>>20]
			seen, fresh, *slot = seen+1, fresh+oneIf(*slot != group), group
		}
	}
	return 2*fresh > seen
}
