package cpu

import (
	"slices"

	"github.com/spargo-la/spargo/internal/elem"
	"github.com/spargo-la/spargo/internal/par"
	"github.com/spargo-la/spargo/internal/store"
)

// repeat is a triplet that adds to an entry which an earlier one began.
type repeat struct{ entry, source int32 }

// Analyse numbers the triplets through both matrices. In sources, Idx has the
// first triplet of each entry, and Row the repeats in the order of their entries.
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
	return &store.Matrix{Kind: store.CSR, Rows: a.Rows, Cols: a.Cols, Len: entries, Ptr: store.Host(ptr), Idx: store.Host(idx)},
		&store.Matrix{Kind: store.COO, Idx: store.Host(firsts), Row: store.Host(repeats)}
}

func (kernels[T]) Gather(pattern, sources, a, b *store.Matrix) *store.Matrix {
	c := Device{}.NewValues(pattern, a.Type)
	out, firsts, repeats := store.View[T](c.Val), store.View[int32](sources.Idx), store.View[repeat](sources.Row)
	from := &joined[T]{[2]raw[T]{rawOf(store.View[T](a.Val)), rawOf(store.View[T](b.Val))}, a.Len, b.Len}
	before := func(entry int) int {
		n, _ := slices.BinarySearchFunc(repeats, entry, func(r repeat, entry int) int { return int(r.entry) - entry })
		return n
	}
	par.Weighted(c.Len, func(e int) int { return e + before(e) }, func(lo, hi int) {
		const entriesAtOnce = 512 // so that the repeats find them in the cache
		for left := repeats[before(lo):]; lo < hi; lo += entriesAtOnce {
			end := min(lo+entriesAtOnce, hi)
			from.gather(out[lo:end], firsts[lo:end])
			left = from.addRepeats(rawOf(out), left, end)
		}
	})
	return c
}

// joined is the values of two matrices, numbered through both.
type joined[T elem.Number] struct {
	parts         [2]raw[T]
	first, second int // their lengths
}

func (j *joined[T]) at(source int32) T {
	part := oneIf(int(source) >= j.first)
	return *j.parts[part&1].at(int(source) - j.first&-part)
}

//go:noinline
func (j *joined[T]) gather(out []T, sources []int32) {
	out = out[:len(sources)]
	if only := j.parts[0]; j.second == 0 { // the shorter the loop, the more cache misses overlap
		for e, s := range sources {
			out[e] = *only.at(int(s))
		}
		return
	}
	for e, s := range sources {
		out[e] = j.at(s)
	}
}

// addRepeats adds the repeats of the entries before end, and returns the others.
//
//go:noinline
func (j *joined[T]) addRepeats(out raw[T], repeats []repeat, end int) []repeat {
	for n, r := range repeats {
		if int(r.entry) >= end {
			return repeats[n:]
		}
		*out.at(int(r.entry)) += j.at(r.source)
	}
	return nil
}
