package cpu

import (
	"math"
	"slices"

	"github.com/spargo-la/spargo/internal/elem"
	"github.com/spargo-la/spargo/internal/par"
	"github.com/spargo-la/spargo/internal/store"
)

func (k kernels[T]) Gather(pattern, sources, a, b *store.Matrix) *store.Matrix {
	c := Device{}.NewValues(pattern, a.Type)
	targets := store.View[int32](sources.Ptr)
	if b.Len > 0 {
		k.addAgain(c, targets, a, b)
		return c
	}
	out, val := store.View[T](c.Val), store.View[T](a.Val)
	firsts, repeats := store.View[int32](sources.Idx), store.View[repeat](sources.Row)
	if targets != nil {
		var s scratch
		defer s.release()
		dealt := borrow[T](&s, a.Len)
		par.For(a.Len, 1, func(lo, hi int) { scatter(rawOf(dealt), targets[lo:hi], val[lo:]) })
		val = dealt
	}
	work := func(entry int) int { // the triplets before it
		n, _ := slices.BinarySearchFunc(repeats, entry, func(r repeat, entry int) int { return int(r.entry) - entry })
		return entry + n
	}
	par.Weighted(c.Len, work, func(lo, hi int) {
		const entriesAtOnce = 1024 // so that the repeats find them in the cache
		for left, tileEnd := repeats[work(lo)-lo:], lo; lo < hi; lo += entriesAtOnce {
			if targets != nil && lo >= tileEnd {
				tile := lo >> tileShift() << tileShift()
				tileEnd = min(tile+1<<tileShift(), c.Len)
				touch(store.Host(val[work(tile):work(tileEnd)]))
			}
			end := min(lo+entriesAtOnce, hi)
			gather(out[lo:end], rawOf(val), firsts[lo:end])
			left = addRepeats(rawOf(out), rawOf(val), left, end)
		}
	})
	return c
}

//go:noinline
func gather[T any](out []T, from raw[T], sources []int32) {
	for e, s := range sources[:len(out)] {
		out[e] = *from.at(int(s))
	}
}

//go:noinline
func scatter[T any](out raw[T], targets []int32, from []T) {
	for e, v := range from[:len(targets)] {
		*out.at(int(targets[e])) = v
	}
}

// touch reads values in order, which is quicker than missing them line by line.
// Nothing depends on what it reads, so other workers may be writing there.
//
//go:noinline
//go:norace
func touch(a store.Array) (unused byte) {
	const line = 64
	for b, at := store.View[byte](a), 0; at < len(b); at += line {
		unused += b[at]
	}
	return unused
}

// addRepeats adds the repeats of the entries before end, and returns the others.
//
//go:noinline
func addRepeats[T elem.Number](out, val raw[T], repeats []repeat, end int) []repeat {
	for n, r := range repeats {
		if int(r.entry) >= end {
			return repeats[n:]
		}
		*out.at(int(r.entry)) += *val.at(int(r.source))
	}
	return nil
}

// addAgain adds each value of a and b to its target in c.
func (k kernels[T]) addAgain(c *store.Matrix, targets []int32, a, b *store.Matrix) {
	ptr, _, out := k.arrays(c)
	aPtr, _, aVal := k.arrays(a)
	bPtr, _, bVal := k.arrays(b)
	minusZero := math.Copysign(0, -1) // adding to +0 would lose a −0
	nothing := elem.Narrow[T](complex(minusZero, minusZero))
	par.Rows(ptr, func(lo, hi int) {
		const rowsAtOnce = 64 // so that they stay in the cache
		for ; lo < hi; lo += rowsAtOnce {
			end := min(lo+rowsAtOnce, hi)
			setAll(out[ptr[lo]:ptr[end]], nothing)
			addAt(rawOf(out), targets[aPtr[lo]:aPtr[end]], aVal[aPtr[lo]:])
			addAt(rawOf(out), targets[a.Len:][bPtr[lo]:bPtr[end]], bVal[bPtr[lo]:])
		}
	})
}
