package cpu

import (
	"slices"

	"github.com/spargo-la/spargo/internal/elem"
	"github.com/spargo-la/spargo/internal/store"
	"github.com/spargo-la/spargo/promote"
)

// Workspace is the host for the products of one operator. It keeps the vectors
// that they release, so that only the first product allocates.
type Workspace struct {
	Device
	used, free []*block
}

type block struct {
	store.Matrix
	room values
}

// NewValues is Device's, in memory that was released if some is large enough.
func (w *Workspace) NewValues(like *store.Matrix, t promote.Type) *store.Matrix {
	var b *block
	if i := slices.IndexFunc(w.free, func(b *block) bool {
		return b.room.t == t && len(store.View[byte](b.room.Array))/elem.Size(t) >= like.Len
	}); i >= 0 {
		b = w.free[i]
		w.free = slices.Delete(w.free, i, i+1)
	} else {
		b = &block{room: valuesOf(w.Device.NewValues(like, t))}
		w.free = slices.Delete(w.free, 0, min(1, len(w.free))) // outgrown
	}
	b.Matrix = *like
	b.Type, b.Val, w.used = t, b.room.slice(0, like.Len).Array, append(w.used, b)
	return &b.Matrix
}

// Mark returns the number of blocks in use.
func (w *Workspace) Mark() int { return len(w.used) }

// Release frees the blocks made since a mark, except keep.
func (w *Workspace) Release(mark int, keep *store.Matrix) {
	kept := w.used[:mark]
	for _, b := range w.used[mark:] {
		if &b.Matrix == keep {
			kept = append(kept, b)
		} else {
			w.free = append(w.free, b)
		}
	}
	w.used = kept
}
