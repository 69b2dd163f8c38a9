package cpu

import (
	"sort"
	"sync/atomic"

	"github.com/spargo-la/spargo/internal/par"
	"github.com/spargo-la/spargo/internal/store"
	"github.com/spargo-la/spargo/promote"
)

// Map sets y's values to f of x's entries. x has values, and y has its pattern.
func Map[T promote.Element](y, x *store.Matrix, f func(i, j int, v T) T) {
	switch {
	case x.Kind == store.CSR && isHollow(x.Rows, x.Len):
		x = expand(x)
	case x.Kind == store.CSC && isHollow(x.Cols, x.Len):
		x = expand(x.T()).T()
	}
	out, val := store.View[T](y.Val), store.View[T](x.Val)
	row, idx := store.View[int32](x.Row), store.View[int32](x.Idx)
	forUser(x.Len, func(lo, hi int) {
		switch x.Kind {
		case store.Diag:
			for e := lo; e < hi; e++ {
				out[e] = f(e, e, val[e])
			}
		case store.COO:
			for e := lo; e < hi; e++ {
				out[e] = f(int(row[e]), int(idx[e]), val[e])
			}
		case store.Dense:
			eachRun(x, lo, hi, func(i, lo, hi int) {
				for e, first := lo, i*x.Cols; e < hi; e++ {
					out[e] = f(i, e-first, val[e])
				}
			})
		case store.CSR:
			eachRun(x, lo, hi, func(i, lo, hi int) {
				for e := lo; e < hi; e++ {
					out[e] = f(i, int(idx[e]), val[e])
				}
			})
		case store.CSC:
			eachRun(x.T(), lo, hi, func(j, lo, hi int) {
				for e := lo; e < hi; e++ {
					out[e] = f(int(idx[e]), j, val[e])
				}
			})
		}
	})
}

// eachRun cuts the entries [lo, hi) of a CSR or Dense matrix at its row ends.
func eachRun(m *store.Matrix, lo, hi int, do func(row, lo, hi int)) {
	start := rowStarts(m)
	for i := sort.Search(m.Rows, func(i int) bool { return start.at(i+1) > lo }); lo < hi; i++ {
		if end := min(start.at(i+1), hi); lo < end {
			do(i, lo, end)
			lo = end
		}
	}
}

// MapVec sets y[i] = f(i, x[i]).
func MapVec[T promote.Element](y, x []T, f func(i int, v T) T) {
	forUser(len(x), func(lo, hi int) {
		for i := lo; i < hi; i++ {
			y[i] = f(i, x[i])
		}
	})
}

// forUser is par.For for loops that call a user's function. A panic on a worker
// would end the process, so the first one is repeated on the caller's goroutine
// once all workers have stopped.
func forUser(n int, do func(lo, hi int)) {
	const callCost = 4 // in entries touched
	var first atomic.Pointer[any]
	par.For(n, callCost, func(lo, hi int) {
		defer func() {
			if r := recover(); r != nil {
				first.CompareAndSwap(nil, new(r))
			}
		}()
		if first.Load() == nil {
			do(lo, hi)
		}
	})
	if r := first.Load(); r != nil {
		panic(*r)
	}
}
