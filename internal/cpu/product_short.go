package cpu

import (
	"math/bits"

	"github.com/spargo-la/spargo/internal/elem"
	"github.com/spargo-la/spargo/internal/simd"
)

// places is how many columns a shortRow has room for: one for each bit of a word.
const places = simd.MostKeys

// shortRow sums a row of a product that has few terms, or few columns to reach. A
// column's place is its rank among the terms' columns, or else its own number.
// Unlike an accumulator as wide as b, it stays in the cache and needs no sorting.
type shortRow[T elem.Number] struct {
	simd.Ranking
	terms, sums [places]T
	cols        [places]int32
}

// mostRanked returns the most terms for which ranking beats sorting.
func mostRanked() int {
	if simd.Active == simd.Go {
		return 8
	}
	return places
}

// countRanked returns how many columns some rows of a pattern have.
//
//go:noinline
func (s *shortRow[T]) countRanked(rows []int32, ptr raw[int], idx raw[int32]) int {
	keys, n := rawOf(s.Keys[:]), 0
	for _, r := range rows {
		for q, end := *ptr.at(int(r)), *ptr.at(int(r) + 1); q < end; q, n = q+1, n+1 {
			*keys.at(n) = *idx.at(q)
		}
	}
	return bits.OnesCount64(s.Rank(n))
}

// sumRanked sums row i of a·b, and returns the places that it takes.
func (s *shortRow[T]) sumRanked(a, b *compressed[T], i int) (taken uint64) {
	n := s.expand(a, b, i)
	taken = s.Rank(n)
	for e, term := range s.terms[:n] {
		place := s.Ranks[e] & (places - 1)
		s.cols[place] = s.Keys[e]
		s.sums[place] += term
	}
	return taken
}

// expand lists the terms of row i of a·b, and returns their number.
//
//go:noinline
func (s *shortRow[T]) expand(a, b *compressed[T], i int) (n int) {
	keys, terms, aIdx, aVal, ptr, idx, val := rawOf(s.Keys[:]), rawOf(s.terms[:]), a.idx, a.val, b.ptr, b.idx, b.val
	for p, pEnd := a.row(i); p < pEnd; p++ {
		r, scale := int(*aIdx.at(p)), *aVal.at(p)
		for q, end := *ptr.at(r), *ptr.at(r + 1); q < end; q, n = q+1, n+1 {
			*keys.at(n), *terms.at(n) = *idx.at(q), times(scale, *val.at(q))
		}
	}
	return n
}

// countNarrow is countRanked for a pattern whose columns all have a place.
//
//go:noinline
func countNarrow(rows []int32, ptr raw[int], idx raw[int32], cols int) int {
	taken, all := uint64(0), uint64(1)<<cols-1
	for e := 0; e < len(rows) && taken != all; e++ {
		for q, end := *ptr.at(int(rows[e])), *ptr.at(int(rows[e]) + 1); q < end; q++ {
			taken |= 1 << (*idx.at(q) & (places - 1))
		}
	}
	return bits.OnesCount64(taken)
}

// sumNarrow is sumRanked for a b whose columns all have a place.
//
//go:noinline
func (s *shortRow[T]) sumNarrow(a, b *compressed[T], i int) (taken uint64) {
	sums, aIdx, aVal, ptr, idx, val := &s.sums, a.idx, a.val, b.ptr, b.idx, b.val
	for p, pEnd := a.row(i); p < pEnd; p++ {
		r, scale := int(*aIdx.at(p)), *aVal.at(p)
		for q, end := *ptr.at(r), *ptr.at(r + 1); q < end; q++ {
			j := *idx.at(q) & (places - 1)
			sums[j] += times(scale, *val.at(q))
			taken |= 1 << j
		}
	}
	return taken
}

// drain moves the sums in the given places into a row, and returns its length.
func (s *shortRow[T]) drain(cols raw[int32], val raw[T], taken uint64) (n int) {
	for ; taken != 0; taken, n = taken&(taken-1), n+1 {
		place := bits.TrailingZeros64(taken) & (places - 1)
		*cols.at(n), *val.at(n), s.sums[place] = s.cols[place], s.sums[place], 0
	}
	return n
}
