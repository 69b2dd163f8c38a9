package cpu

import (
	"math"
	"math/bits"
	"slices"
)

// columnSet sorts the distinct columns of a row, by setting their bits and
// reading them back. It is empty between rows.
type columnSet struct {
	members raw[uint64] // a bit for each column
	used    raw[uint64] // a bit for each word of members
}

func newColumnSet(cols int) columnSet {
	return columnSet{cleared[uint64](cols>>6 + 1), cleared[uint64](cols>>12 + 1)}
}

func (s columnSet) sort(cols []int32) {
	if len(cols) <= 1 {
		return
	}
	first, last := math.MaxInt, 0
	for _, col := range cols {
		j := int(col)
		*s.members.at(j >> 6) |= 1 << (j & 63)
		*s.used.at(j >> 12) |= 1 << (j >> 6 & 63)
		first, last = min(first, j), max(last, j)
	}
	if (last-first)>>12 > 16*len(cols) { // reading the bits would cost more than comparing
		slices.Sort(cols)
		for _, col := range cols {
			*s.members.at(int(col) >> 6), *s.used.at(int(col) >> 12) = 0, 0
		}
		return
	}
	out, n := rawOf(cols), 0
	for u := first >> 12; u <= last>>12; u++ {
		for words := *s.used.at(u); words != 0; words &= words - 1 {
			w := u<<6 + bits.TrailingZeros64(words)
			for word := *s.members.at(w); word != 0; word &= word - 1 {
				*out.at(n) = int32(w<<6 + bits.TrailingZeros64(word))
				n++
			}
			*s.members.at(w) = 0
		}
		*s.used.at(u) = 0
	}
}
