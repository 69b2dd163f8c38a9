package cpu

import (
	"math/bits"
	"slices"
)

// columnSet is the set of columns that one row of a product has reached.
type columnSet struct {
	members []uint64 // a bit for each column
	used    []uint64 // a bit for each word of members
}

func newColumnSet(cols int) columnSet {
	return columnSet{members: make([]uint64, cols>>6+1), used: make([]uint64, cols>>12+1)}
}

// add inserts a column and reports whether it is new.
func (s *columnSet) add(col int32) bool {
	word, bit := &s.members[col>>6], uint64(1)<<(col&63)
	isNew := *word&bit == 0
	*word |= bit
	return isNew
}

// drainSorted sorts cols, which lists the set's members, and empties the set.
func (s *columnSet) drainSorted(cols []int32) {
	if len(cols) == 0 {
		return
	}
	first, last := slices.Min(cols)>>12, slices.Max(cols)>>12
	if int(last-first) > 8*len(cols) { // reading the bits would cost more than sorting
		slices.Sort(cols)
		for _, col := range cols {
			s.members[col>>6] = 0
		}
		return
	}
	for _, col := range cols {
		s.used[col>>12] |= 1 << (col >> 6 & 63)
	}
	n := 0
	for u := first; u <= last; u++ {
		for words := s.used[u]; words != 0; words &= words - 1 {
			w := u<<6 + int32(bits.TrailingZeros64(words))
			for word := s.members[w]; word != 0; word &= word - 1 {
				cols[n] = w<<6 + int32(bits.TrailingZeros64(word))
				n++
			}
			s.members[w] = 0
		}
		s.used[u] = 0
	}
}
