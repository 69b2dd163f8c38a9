package cpu

import (
	"sync"

	"github.com/spargo-la/spargo/internal/par"
	"github.com/spargo-la/spargo/internal/store"
)

// patchEntries is the size of a patch: its indices stay in the first-level cache.
const patchEntries = 2048

// patch is the indices that make a part of a Dense or Diag matrix CSR, so that
// one set of loops serves every kind and type.
type patch struct {
	ptr    [patchEntries + 1]int
	idx    [patchEntries]int32
	length int // of a row, or 0 for a diagonal
}

var patches = sync.Pool{New: func() any { return &patch{length: -1} }}

func (p *patch) setLength(length int) {
	if p.length == length {
		return
	}
	p.length = length
	for e := range p.idx {
		p.idx[e], p.ptr[e+1] = int32(e), (e+1)*max(length, 1)
		if length > 0 {
			p.idx[e] %= int32(length)
		}
	}
}

// applyUnindexed applies a Dense or Diag matrix, a patch at a time.
func (o *operands) applyUnindexed(piece, pieces int) bool {
	p, length := patches.Get().(*patch), rowStarts(o.a).length
	defer patches.Put(p)
	if o.a.Kind == store.Diag {
		p.setLength(0)
	} else {
		p.setLength(min(length, patchEntries))
	}
	lo, hi := par.Share(o.a.Rows, pieces, piece)
	for top, height := lo, max(1, patchEntries/length); top < hi; top += height {
		for left := 0; left < length; left += patchEntries {
			rows, cols := min(height, hi-top), min(patchEntries, length-left)
			first, product := top*length+left, o.product(top, left)
			part := store.Matrix{Kind: store.CSR, Type: o.a.Type, Rows: rows, Cols: cols, Len: rows * cols,
				Ptr: store.Host(p.ptr[:rows+1]), Idx: store.Host(p.idx[:]), Val: valuesOf(o.a).slice(first, first+rows*cols).Array}
			if o.a.Kind == store.Diag {
				part.Cols, product = rows, o.product(top, top)
			}
			if left > 0 {
				product.Beta = 1
			}
			kept := p.ptr[rows]
			p.ptr[rows] = part.Len // the last patch of a long row is shorter
			product.Rows(&part, 0, rows)
			p.ptr[rows] = kept
		}
	}
	return true
}
