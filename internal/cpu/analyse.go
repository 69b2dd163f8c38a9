package cpu

import (
	"math/bits"
	"slices"

	"github.com/spargo-la/spargo/internal/store"
)

// repeat is a triplet that adds to an entry which an earlier one began.
type repeat struct{ entry, source int32 }

// Analyse numbers the triplets through both matrices. In sources, Idx has the
// first triplet of each entry, and Row the repeats in the order of their entries.
// Ptr has where each value goes first, if anywhere: to its entry in a sum of two
// matrices, or to the place that stage gives it.
func (kernels[T]) Analyse(a, b *store.Matrix) (pattern, sources *store.Matrix) {
	both := func(x, y store.Array) store.Array {
		return store.Host(append(slices.Clip(store.View[int32](x)), store.View[int32](y)...))
	}
	n := a.Len + b.Len
	var s scratch
	defer s.release()
	sorted := newBuckets[int32](&s, &store.Matrix{Rows: a.Rows, Len: n,
		Row: both(a.Row, b.Row), Idx: both(a.Idx, b.Idx), Val: store.Host(countUp[int32](n))})
	starts := sorted.sort(a.Rows, func(to, from []triplet[int32]) (entries int) {
		copy(to, from)
		for e, t := range to {
			entries += oneIf(e == 0 || !t.isAt(to[e-1]))
		}
		return entries
	})
	entries := starts[len(starts)-1]
	ptr, idx := store.Make[int](a.Rows+1), store.Unwritten[int32](entries)
	firsts, repeats := store.Unwritten[int32](entries), store.Unwritten[repeat](n-entries)
	sorted.each(func(lo, hi int) {
		for g := lo; g < hi; g++ {
			bucket, r0, r1 := sorted.at(g, a.Rows)
			kept, list := bucket[:0], repeats[sorted.starts[g]-starts[g]:][:0]
			for _, t := range bucket {
				if last := len(kept) - 1; last >= 0 && t.isAt(kept[last]) {
					list = append(list, repeat{int32(starts[g] + last), t.val})
				} else {
					kept = append(kept, t)
				}
			}
			unpack(ptr[r0+1:r1+1], rawOf(idx), rawOf(firsts), kept, r0, starts[g])
		}
	})
	sources = &store.Matrix{Kind: store.COO, Idx: store.Host(firsts), Row: store.Host(repeats)}
	switch {
	case b.Len > 0:
		sources = &store.Matrix{Kind: store.COO, Ptr: store.Host(targetsOf(firsts, repeats))}
	case isScattered(firsts):
		sources.Ptr = store.Host(stage(firsts, repeats))
	}
	return &store.Matrix{Kind: store.CSR, Rows: a.Rows, Cols: a.Cols, Len: entries, Ptr: store.Host(ptr), Idx: store.Host(idx)}, sources
}

// tileShift is the logarithm of the number of entries in a tile.
func tileShift() int { return bits.Len(uint(CacheEntries)) + 3 }

// stage splits a gather from all over memory into two passes that keep to the
// cache. The first deals the values out to tiles, in which neighbouring entries
// find all of theirs. It returns where each value is dealt, and rewrites the sources.
func stage(firsts []int32, repeats []repeat) []int32 {
	places, shift := targetsOf(firsts, repeats), tileShift()
	cursors := make([]int, len(firsts)>>shift+1)
	tally(rawOf(cursors), places, shift)
	startsOf(cursors, 0)
	for source, entry := range places {
		places[source] = int32(cursors[entry>>shift])
		cursors[entry>>shift]++
	}
	gather(firsts, rawOf(places), firsts)
	for n, r := range repeats {
		repeats[n].source = places[r.source]
	}
	return places
}

// targetsOf returns the entry that each triplet goes to.
func targetsOf(firsts []int32, repeats []repeat) []int32 {
	targets := store.Unwritten[int32](len(firsts) + len(repeats))
	for e, source := range firsts {
		targets[source] = int32(e)
	}
	for _, r := range repeats {
		targets[r.source] = r.entry
	}
	return targets
}
