package cpu

import (
	"math/bits"
	"slices"

	"github.com/spargo-la/spargo/internal/elem"
	"github.com/spargo-la/spargo/internal/par"
	"github.com/spargo-la/spargo/internal/store"
)

// columnSet is the columns that one row of a product reaches. Reading its bits
// gives them in order.
type columnSet struct {
	words  raw[uint64] // a bit for each column
	groups raw[uint64] // a bit for each word that is not zero
	listed []int32     // the groups that are not zero
	size   int         // of groups
}

// newColumnSet pads its arrays, so that two workers share no cache line.
func newColumnSet(cols int) *columnSet {
	size := cols>>12 + 1
	return &columnSet{rawOf(make([]uint64, cols>>6+16)), rawOf(make([]uint64, size+16)), make([]int32, 0, size+16), size}
}

// masks is the pattern of a matrix, with the columns that share a word of a
// columnSet as one entry. Row i has the entries from ptr[i] to ends[i].
type masks struct {
	compressed[uint64]
	ends raw[int]
}

func newMasks(s *scratch, m *store.Matrix) *masks {
	ptr, idx := store.View[int](m.Ptr), store.View[int32](m.Idx)
	words, masked, ends := rawOf(borrow[int32](s, m.Len)), rawOf(borrow[uint64](s, m.Len)), borrow[int](s, m.Rows)
	par.Rows(ptr, func(lo, hi int) {
		for i := lo; i < hi; i++ {
			ends[i] = maskRow(words, masked, ptr[i], idx[ptr[i]:ptr[i+1]])
		}
	})
	return &masks{compressed[uint64]{rawOf(ptr), words, masked}, rawOf(ends)}
}

func maskRow(words raw[int32], masked raw[uint64], end int, cols []int32) int {
	word, mask := int32(-1), uint64(0)
	for _, j := range cols {
		fresh := oneIf(j>>6 != word)
		end, word, mask = end+fresh, j>>6, mask&uint64(fresh-1)|1<<(j&63)
		*words.at(end - 1), *masked.at(end - 1) = word, mask
	}
	return end
}

// addRows adds the columns of some rows of a pattern.
//
//go:noinline
func (s *columnSet) addRows(rows []int32, ptr raw[int], idx raw[int32]) {
	words, groups := s.words, s.groups
	for _, r := range rows {
		for q, end := *ptr.at(int(r)), *ptr.at(int(r) + 1); q < end; q++ {
			j := int(*idx.at(q))
			*words.at(j >> 6) |= 1 << (j & 63)
			s.note(groups.at(j>>12), j>>6)
		}
	}
}

// groupColumns is how many columns share a word of groups.
const groupColumns = 64 * 64

// sumAndAdd is sumRow and addRows in one pass, for an empty set with one group.
//
//go:noinline
func sumAndAdd[T elem.Number](sums raw[T], s *columnSet, a, b *compressed[T], i int) {
	words, group, ptr, idx, val := s.words, uint64(0), b.ptr, b.idx, b.val
	for p, pEnd := a.row(i); p < pEnd; p++ {
		r, scale := int(*a.idx.at(p)), *a.val.at(p)
		for q, end := *ptr.at(r), *ptr.at(r + 1); q < end; q++ {
			j := int(*idx.at(q))
			*sums.at(j) += times(scale, *val.at(q))
			*words.at(j >> 6) |= 1 << (j & 63)
			group |= 1 << (j >> 6 & 63)
		}
	}
	*s.groups.at(0), s.listed = group, append(s.listed, 0)
}

// addMasks is addRows for masks.
//
//go:noinline
func (s *columnSet) addMasks(rows []int32, m *masks) {
	words, groups, idx, val := s.words, s.groups, m.idx, m.val
	for _, r := range rows {
		for q, end := *m.ptr.at(int(r)), *m.ends.at(int(r)); q < end; q++ {
			w := int(*idx.at(q))
			*words.at(w) |= *val.at(q)
			s.note(groups.at(w>>6), w)
		}
	}
}

// note records that word w, of the given group, is not zero.
func (s *columnSet) note(group *uint64, w int) {
	if *group == 0 {
		s.listed = s.listed[:len(s.listed)+1]
		s.listed[len(s.listed)-1] = int32(w >> 6)
	}
	*group |= 1 << (w & 63)
}

// drainCount empties the set and returns its size.
func (s *columnSet) drainCount() (n int) {
	for _, g := range s.listed {
		for group := *s.groups.at(int(g)); group != 0; group &= group - 1 {
			word := s.words.at(int(g)<<6 + bits.TrailingZeros64(group))
			n, *word = n+bits.OnesCount64(*word), 0
		}
		*s.groups.at(int(g)) = 0
	}
	s.listed = s.listed[:0]
	return n
}

// drainSums empties the set into a row, and moves the row's sums there too.
// It returns the row's length.
func drainSums[T any](cols raw[int32], val, sums raw[T], s *columnSet) (n int) {
	if len(s.listed) > 1 {
		s.sortListed()
	}
	var zero T
	for _, g := range s.listed {
		for group := *s.groups.at(int(g)); group != 0; group &= group - 1 {
			w := int(g)<<6 + bits.TrailingZeros64(group)
			for word := *s.words.at(w); word != 0; word, n = word&(word-1), n+1 {
				j := w<<6 + bits.TrailingZeros64(word)
				*cols.at(n), *val.at(n), *sums.at(j) = int32(j), *sums.at(j), zero
			}
			*s.words.at(w) = 0
		}
		*s.groups.at(int(g)) = 0
	}
	s.listed = s.listed[:0]
	return n
}

func (s *columnSet) sortListed() {
	if s.size > 16*len(s.listed) { // reading all groups would cost more than comparing
		slices.Sort(s.listed)
		return
	}
	for g, n := 0, 0; n < len(s.listed); g++ {
		s.listed[n] = int32(g)
		n += oneIf(*s.groups.at(g) != 0)
	}
}
