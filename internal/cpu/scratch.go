package cpu

import (
	"math/bits"
	"sync"
	"unsafe"

	"github.com/spargo-la/spargo/internal/store"
)

// scratch is the temporary arrays of one goroutine. Those that can fit in a cache
// are reused, since the collector would cost small steps as much as their work.
type scratch struct{ held []*[]uint64 }

var pools [21]sync.Pool // of *[]uint64, by the logarithm of their length

// borrow returns n unwritten elements that last until s is released.
func borrow[T any](s *scratch, n int) []T {
	var v T
	class := bits.Len(uint(n * int(unsafe.Sizeof(v)) / 8))
	if class < 7 || class >= len(pools) {
		return store.Unwritten[T](n)
	}
	words, ok := pools[class].Get().(*[]uint64)
	if !ok || store.Poison {
		words = new(store.Unwritten[uint64](1 << class))
	}
	s.held = append(s.held, words)
	return store.View[T](store.Host(*words))[:n:n]
}

func (s *scratch) release() {
	for _, words := range s.held {
		pools[bits.Len(uint(len(*words)))-1].Put(words)
	}
	s.held = nil
}

// sized returns n unwritten elements, which are those of old if it has enough.
func sized[T any](s *scratch, old []T, n int) []T {
	if cap(old) < n {
		old = borrow[T](s, n+n/8)
	}
	return old[:n]
}
