package cpu

import (
	"slices"
	"sync"
	"sync/atomic"

	"github.com/spargo-la/spargo/internal/fault"
	"github.com/spargo-la/spargo/internal/par"
	"github.com/spargo-la/spargo/internal/simd"
	"github.com/spargo-la/spargo/internal/step"
	"github.com/spargo-la/spargo/internal/store"
)

// operands are those of a step in a product with vectors.
type operands struct {
	y, a, x     *store.Matrix
	sum         step.KronSum
	alpha, beta complex128
	part        step.Part
	machine     *Machine
}

// task is a parallel loop over operands. Tasks are reused, because a closure
// would be allocated in every product.
type task struct {
	operands
	do     func(o *operands, piece, pieces int) (ok bool)
	pieces int
	shares []share // one for each worker
	broken atomic.Bool
	worker func(int)
}

// share counts the pieces that are taken of one worker's, on a cache line of its own.
type share struct {
	taken atomic.Int64
	_     [56]byte
}

var tasks = sync.Pool{New: func() any {
	t := new(task)
	t.worker = t.takePieces
	return t
}}

// run cuts the given work into at most the given pieces, and calls do for each.
// do reports false if it met an index out of range.
func (o operands) run(work, most int, do func(o *operands, piece, pieces int) bool) {
	const piecesPerWorker = 4 // evens out cores of unequal speed
	t, workers := tasks.Get().(*task), max(1, min(par.Workers(work), most))
	t.operands, t.do, t.pieces = o, do, 1
	if workers > 1 {
		t.pieces = min(workers*piecesPerWorker, most)
	}
	t.shares = slices.Grow(t.shares[:0], workers)[:workers]
	clear(t.shares)
	par.Each(workers, t.worker)
	broken := t.broken.Swap(false)
	t.operands = operands{}
	tasks.Put(t)
	if broken {
		fault.Check(simd.ErrChanged)
	}
}

// takePieces does a worker's own share before it helps with the others. From one
// step to the next, a core then finds its part of each vector still in its cache.
func (t *task) takePieces(worker int) {
	for i := range t.shares {
		owner := (worker + i) % len(t.shares)
		first, end := par.Share(t.pieces, len(t.shares), owner)
		next := func() int { return first + int(t.shares[owner].taken.Add(1)) - 1 }
		for piece := next(); piece < end; piece = next() {
			if !t.do(&t.operands, piece, t.pieces) {
				t.broken.Store(true)
			}
		}
	}
}
