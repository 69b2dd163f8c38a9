package cpu

import (
	"sync"

	"github.com/spargo-la/spargo/internal/elem"
	"github.com/spargo-la/spargo/internal/par"
	"github.com/spargo-la/spargo/internal/store"
)

// partEntries is the mean length of the parts that long rows are cut into.
const partEntries = 1 << 12

// partStart returns the first entry of a part of the row whose offsets start ptr.
func partStart(ptr []int, part, parts int) int { return ptr[0] + (ptr[1]-ptr[0])*part/parts }

// longRows is a product with some long rows. Each is cut into the same number of
// parts, which cores can share. The rows take their first parts one after another,
// and so on, so that they find the same stretch of x in the cache.
type longRows struct {
	rows, parts int
	bounds      []int // of each row's parts
	words       []complex128
	sums        store.Matrix // of each part, for each row
	sumParts    func(o *operands, piece, pieces int) bool
}

var longProducts = sync.Pool{New: func() any {
	l := new(longRows)
	l.sumParts = l.sumPiece // made once, so that a product allocates nothing
	return l
}}

// applyLong is Apply for n long rows of a CSR matrix, which row lists. Their
// parts depend on the operands alone, so that the bits do not depend on the threads.
func (kernels[T]) applyLong(o operands, n int, row func(r int) int) {
	l := longProducts.Get().(*longRows)
	defer longProducts.Put(l)
	ptr, k, entries := store.View[int](o.a.Ptr), o.y.Cols, 0
	for r := range n {
		entries += ptr[row(r)+1] - ptr[row(r)]
	}
	l.rows, l.parts, l.bounds = n, max(1, min(entries, o.a.Len)/n/partEntries), l.bounds[:0]
	for r := range n {
		for part := range l.parts + 1 {
			l.bounds = append(l.bounds, partStart(ptr[row(r):], part, l.parts))
		}
	}
	l.words = resized(l.words, l.parts*n*k*elem.Size(o.y.Type)/16+1)
	sums := store.View[T](store.Host(l.words))[:l.parts*n*k]
	l.sums = store.Matrix{Type: o.y.Type, Cols: k, Val: store.Host(sums)}
	operands{y: &l.sums, a: o.a, x: o.x, alpha: 1}.run(entries*(1+k/4), l.parts*n, l.sumParts)
	for at := n * k; at < len(sums); at += n * k {
		for e, sum := range sums[at : at+n*k] {
			sums[e] += sum
		}
	}
	for r := range n {
		axpby(store.View[T](o.y.Val)[row(r)*k:][:k], o.alpha, sums[r*k:][:k], o.beta)
	}
}

func (l *longRows) sumPiece(o *operands, piece, pieces int) bool {
	parts := *o.a
	parts.Rows, parts.Ptr = len(l.bounds)-1, store.Host(l.bounds)
	first, end := par.Share(l.parts*l.rows, pieces, piece)
	for at := first; at < end; at++ {
		p, i := o.product(at, 0), at%l.rows*(l.parts+1)+at/l.rows
		if !p.Rows(&parts, i, i+1) {
			return false
		}
	}
	return true
}
