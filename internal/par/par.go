// Package par spreads loops over the processor's cores. Small loops stay on
// the calling goroutine. Callers keep their results independent of the split.
package par

import (
	"runtime"
	"sort"
	"sync/atomic"
)

// Grain is the least work, in entries touched, that pays for using another core.
// Tests lower it to split small inputs.
var Grain = 1 << 13

// piecesPerWorker evens out cores of unequal speed and rows of unequal cost.
const piecesPerWorker = 4

var threadLimit atomic.Int64

// SetThreads caps the workers of every loop, and returns the cap before. Zero
// or less removes it.
func SetThreads(n int) (previous int) { return int(threadLimit.Swap(int64(max(n, 0)))) }

// Threads returns the most workers that a loop may have.
func Threads() int {
	if limit := int(threadLimit.Load()); limit > 0 {
		return min(limit, runtime.GOMAXPROCS(0))
	}
	return runtime.GOMAXPROCS(0)
}

// Workers returns how many goroutines the given work deserves.
func Workers(work int) int {
	if work < 2*Grain {
		return 1
	}
	return min(Threads(), work/Grain)
}

// Share returns the bounds of part p when n items are cut into equal parts.
func Share(n, parts, p int) (lo, hi int) {
	size, extra := n/parts, n%parts
	return p*size + min(p, extra), (p+1)*size + min(p+1, extra)
}

// For covers [0, n) with calls of do, for items that each cost the given work.
func For(n, work int, do func(lo, hi int)) {
	if Workers(n*work) == 1 {
		do(0, n)
		return
	}
	Weighted(n, func(i int) int { return i * work }, do)
}

// Rows covers the rows of a compressed matrix with calls of do, split by entries.
func Rows(ptr []int, do func(lo, hi int)) {
	Weighted(len(ptr)-1, func(i int) int { return ptr[i] + i }, do)
}

// Weighted covers [0, n) with calls of do. before(i) is the work of the items
// before i.
func Weighted(n int, before func(i int) int, do func(lo, hi int)) {
	if Workers(before(n)) == 1 {
		do(0, n)
		return
	}
	WithState(n, before, func() func(lo, hi int) { return do })
}

// WithState is Weighted for loops that need scratch space: each worker calls
// start once, and what start returns for each of its ranges.
func WithState(n int, before func(i int) int, start func() func(lo, hi int)) {
	total := before(n)
	workers := min(Workers(total), n)
	if workers <= 1 {
		start()(0, n)
		return
	}
	pieces := workers * piecesPerWorker
	bounds := make([]int, pieces+1)
	for p := 1; p < pieces; p++ {
		work, _ := Share(total, pieces, p)
		bounds[p] = sort.Search(n, func(i int) bool { return before(i) >= work })
	}
	bounds[pieces] = n
	taken := make([]atomic.Int64, workers)
	Each(workers, func(worker int) {
		do := start()
		for i := range workers { // its own share first, which the last loop may have left in its cache
			owner := (worker + i) % workers
			for n := taken[owner].Add(1); n <= piecesPerWorker; n = taken[owner].Add(1) {
				if p := owner*piecesPerWorker + int(n); bounds[p-1] < bounds[p] {
					do(bounds[p-1], bounds[p])
				}
			}
		}
	})
}
