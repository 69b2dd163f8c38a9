package simd

import (
	"math/bits"

	"github.com/spargo-la/spargo/internal/store"
)

// SliceRows is the number of rows in a slice.
//
// A Sliced matrix is cut into slices, each a list of slots. A slot is the
// slice's entries on one diagonal, so it needs no indices, and the values of x
// that it multiplies are adjacent. Ptr holds a head for each slice, Idx the
// slots, and Val the values. Slices may share slots, or values, or both.
const SliceRows = 32

type head struct {
	first, end uint32 // the slots
	values     int64  // the position of the first value
}

type slot struct {
	offset int32  // column − row
	rows   uint32 // a bit for each row that has an entry
	owners uint32 // rows, or 0 if their values are equal and stored once
	value  uint32 // the position of the first value, from the slice's first
}

// valueOf returns the position of a row's value, from the slice's first.
func (s slot) valueOf(row int) int { return int(s.value) + bits.OnesCount32(s.owners&(1<<row-1)) }

// Fill returns the share of a Sliced matrix's slots' rows that have an entry.
func Fill(m *store.Matrix) float64 {
	slots := 0
	for _, h := range store.View[head](m.Ptr) {
		slots += int(h.end - h.first)
	}
	return float64(m.Len) / float64(slots*SliceRows)
}

// UnevenSlots counts the slots with holes and unequal values, which are the slowest
// to apply to one vector, in the slice that has the given row.
func UnevenSlots(m *store.Matrix, row int) (n int) {
	h := store.View[head](m.Ptr)[row/SliceRows]
	for _, s := range store.View[slot](m.Idx)[h.first:h.end] {
		if s.owners != 0 && s.owners != 1<<SliceRows-1 {
			n++
		}
	}
	return n
}

// overhang is how many bytes after the last value may be loaded, and then dropped.
const overhang = 64

// Bytes returns the memory that a matrix's arrays take.
func Bytes(m *store.Matrix) (bytes int) {
	for _, a := range m.Arrays() {
		bytes += len(store.View[byte](*a))
	}
	return bytes
}
