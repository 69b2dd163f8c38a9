package cpu

import (
	"cmp"
	"math"
	"math/bits"
	"slices"
)

// sorter sorts triplets by row and column, and keeps duplicates in their order.
// It is a radix sort, so no branch depends on the data. A word holds a triplet's
// position above its key, and each pass shifts one digit out.
type sorter[V any] struct {
	scratch
	row, sorted   []triplet[V]
	words, counts [2][]int
}

// sort returns the triplets, which lie in rows r0 to r1, in order. The result is
// the argument or the sorter's own.
func (s *sorter[V]) sort(from []triplet[V], r0, r1 int) []triplet[V] {
	sorted, byColumn, first, last := survey(from)
	if sorted {
		return from
	}
	// Keys number the cells of the triplets' bounding box, or just its rows.
	rowStep, colMask := last-first+1, -1
	if byColumn {
		rowStep, colMask, first = 1, 0, 0
	}
	width, size := bits.Len(uint((r1-r0)*rowStep-1)), bits.Len(uint(len(from)))
	widest := min(max(size, 4), 12)
	passes := (width + widest - 1) / widest
	digit := (width + passes - 1) / passes
	if passes*digit+size > 63 {
		slices.SortStableFunc(from, func(a, b triplet[V]) int { return cmp.Or(cmp.Compare(a.row, b.row), cmp.Compare(a.col, b.col)) })
		return from
	}
	for i := range min(passes, 2) {
		s.words[i], s.counts[i] = sized(&s.scratch, s.words[i], len(from)), sized(&s.scratch, s.counts[i], 1<<digit)
	}
	words, spare, counts, next := s.words[0], s.words[1], s.counts[0], s.counts[1]
	makeWords(rawOf(words), counts, from, rowStep, colMask, -first-r0*rowStep, 1<<(passes*digit))
	for range passes - 1 {
		moveWords(rawOf(spare), next, words, startsOf(counts, 0), digit)
		words, spare, counts, next = spare, words, next, counts
	}
	s.sorted = sized(&s.scratch, s.sorted, len(from))
	moveTriplets(rawOf(s.sorted), rawOf(from), words, startsOf(counts, 0), digit)
	return s.sorted
}

// survey reports whether triplets are in order, or in the order of their
// columns, and finds their first and last column.
func survey[V any](triplets []triplet[V]) (sorted, byColumn bool, first, last int) {
	var cell, col, cellFell, colFell int
	first = math.MaxInt
	for e := range triplets {
		j := int(triplets[e].col)
		next := int(triplets[e].row)<<32 | j
		cellFell, colFell = cellFell|(next-cell), colFell|(j-col)
		cell, col, first, last = next, j, min(first, j), max(last, j)
	}
	return cellFell >= 0, colFell >= 0, first, last
}

// makeWords also counts the lowest digits. Each position adds unit to a word.
//
//go:noinline
func makeWords[V any](words raw[int], counts []int, from []triplet[V], rowStep, colMask, base, unit int) {
	clear(counts)
	tallies, mask := rawOf(counts), len(counts)-1
	for e, t := range from {
		word := base + int(t.row)*rowStep + int(t.col)&colMask
		*words.at(e), base = word, base+unit
		*tallies.at(word & mask)++
	}
}

// startsOf replaces each count by the total before it.
func startsOf(counts []int, total int) raw[int] {
	for d, n := range counts {
		counts[d], total = total, total+n
	}
	return rawOf(counts)
}

// moveWords sorts by the lowest digit, and counts the next.
//
//go:noinline
func moveWords(to raw[int], counts, words []int, cursors raw[int], digit int) {
	clear(counts)
	tallies, mask := rawOf(counts), len(counts)-1
	for _, word := range words {
		cursor, rest := cursors.at(word&mask), word>>(digit&63)
		out := *cursor
		*cursor, *to.at(out) = out+1, rest
		*tallies.at(rest & mask)++
	}
}

// moveTriplets is the last pass, in which only positions lie above the digits.
//
//go:noinline
func moveTriplets[V any](to, from raw[triplet[V]], words []int, cursors raw[int], digit int) {
	mask := 1<<digit - 1
	for _, word := range words {
		cursor := cursors.at(word & mask)
		out := *cursor
		*cursor, *to.at(out) = out+1, *from.at(word >> (digit & 63))
	}
}
