package par

import (
	"runtime"
	"slices"
	"sync/atomic"
	"testing"
)

func TestLoopsVisitEachItemOnce(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(7))
	for _, n := range []int{0, 1, 2, 7, 29, 1000} {
		ptr := slices.Repeat([]int{100 * Grain}, n+1) // all entries are in the first row
		ptr[0] = 0
		for name, loop := range map[string]func(do func(lo, hi int)){
			"light": func(do func(lo, hi int)) { For(n, 1, do) },
			"heavy": func(do func(lo, hi int)) { For(n, Grain, do) },
			"rows":  func(do func(lo, hi int)) { Rows(ptr, do) },
		} {
			visits := make([]int32, n)
			loop(func(lo, hi int) {
				for i := lo; i < hi; i++ {
					atomic.AddInt32(&visits[i], 1)
				}
			})
			if !slices.Equal(visits, slices.Repeat([]int32{1}, n)) {
				t.Errorf("%s loop over %d items: visits are %v", name, n, visits)
			}
		}
	}
}

func TestSetThreadsCapsWorkers(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(7))
	defer SetThreads(0)
	for _, c := range []struct{ limit, previous, workers int }{{3, 0, 3}, {1, 3, 1}, {99, 1, 7}, {-1, 99, 7}, {0, 0, 7}} {
		if previous := SetThreads(c.limit); previous != c.previous || Workers(100*Grain) != c.workers {
			t.Errorf("%+v: the cap was %d, and there are %d workers", c, previous, Workers(100*Grain))
		}
	}
}
