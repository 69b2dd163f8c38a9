package simd

import (
	"bytes"
	"hash/crc32"

	"github.com/spargo-la/spargo/internal/store"
)

// repeats remembers, by their hashes, where some runs of a list start.
type repeats [1 << 10]uint32

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

// intern drops a list's items from start on, if it remembers an equal run before
// them. It returns where they are now. Slices of a regular grid differ little, so
// this leaves such a matrix small enough for the cache.
func intern[T any](seen *repeats, list *[]T, start int) int {
	const longest = 1 << 10 // bytes; longer runs seldom repeat
	run := store.View[byte](store.Host((*list)[start:]))
	if len(run) > longest {
		return start
	}
	known := &seen[crc32.Checksum(run, castagnoli)%uint32(len(seen))]
	if bytes.HasPrefix(store.View[byte](store.Host((*list)[*known:start])), run) {
		*list = (*list)[:start]
		return int(*known)
	}
	*known = uint32(start)
	return start
}
