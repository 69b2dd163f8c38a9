package cpu

import (
	"encoding/binary"
	"math/bits"

	"github.com/spargo-la/spargo/internal/elem"
	"github.com/spargo-la/spargo/internal/store"
)

// marks has a byte for each column, which is 1 if a row of a product reaches it.
// They are quicker to set than a columnSet's bits, but have to be read in full.
type marks []uint64

// count returns how many of b's columns some of its rows reach, with the given
// number of entries. It stops once they have reached all.
func (m marks) count(rows []int32, ptr raw[int], idx raw[int32], entries, cols int) (n int) {
	rowsAtOnce := 256 + len(rows)/(1+entries/(4*cols))
	for ; len(rows) > 0 && n < cols; rows = rows[min(rowsAtOnce, len(rows)):] {
		m.addRows(rows[:min(rowsAtOnce, len(rows))], ptr, idx)
		n = 0
		for _, word := range m {
			n += bits.OnesCount64(word)
		}
	}
	clear(m)
	return n
}

//go:noinline
func (m marks) addRows(rows []int32, ptr raw[int], idx raw[int32]) {
	reached := m.bytes()
	for _, r := range rows {
		for q, end := *ptr.at(int(r)), *ptr.at(int(r) + 1); q < end; q++ {
			*reached.at(int(*idx.at(q))) = 1
		}
	}
}

// sumAndMark is sumRow, and marks the columns.
//
//go:noinline
func sumAndMark[T elem.Number](sums raw[T], m marks, a, b *compressed[T], i int) {
	reached, aIdx, aVal, ptr, idx, val := m.bytes(), a.idx, a.val, b.ptr, b.idx, b.val
	for p, pEnd := a.row(i); p < pEnd; p++ {
		r, scale := int(*aIdx.at(p)), *aVal.at(p)
		for q, end := *ptr.at(r), *ptr.at(r + 1); q < end; q++ {
			j := int(*idx.at(q))
			*sums.at(j) += times(scale, *val.at(q))
			*reached.at(j) = 1
		}
	}
}

func (m marks) bytes() raw[byte] { return rawOf(store.View[byte](store.Host(m))) }

// drainMarked is drainSums for marks.
func drainMarked[T elem.Number](cols raw[int32], val, sums raw[T], m marks) (n int) {
	bytes := store.View[[8]byte](store.Host(m))
	for w := range bytes {
		for word := binary.LittleEndian.Uint64(bytes[w][:]); word != 0; word, n = word&(word-1), n+1 {
			j := w<<3 + bits.TrailingZeros64(word)>>3
			*cols.at(n), *val.at(n), *sums.at(j) = int32(j), *sums.at(j), 0
		}
	}
	clear(m)
	return n
}
