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
//
// A column that many rows have takes one slot in each slice, like a diagonal.
// The few rows that are far longer than the rest are in no slot: see LongRows.
const SliceRows = 32

type head struct {
	first, end uint32 // the slots
	values     int64  // the position of the first value
}

type slot struct {
	offset int32  // column − row, or else the column
	rows   uint32 // a bit for each row that has an entry
	owners uint32 // rows, or 0 if their values are equal and stored once
	value  uint32 // the position of the first value, from the slice's first, and the flag upright
}

// upright marks a slot whose entries are in one column.
const upright = 1 << 31

// columnOf returns the column of the entry in a row of the matrix.
func (s slot) columnOf(row int) int {
	if s.value&upright != 0 {
		return int(s.offset)
	}
	return row + int(s.offset)
}

// valueOf returns the position of a row's value, from the slice's first.
func (s slot) valueOf(row int) int {
	return int(s.value&^upright) + bits.OnesCount32(s.owners&(1<<row-1))
}

// LongRows returns the rows that are empty in a matrix's slices. A product has to
// add them from ForBlocks.
func LongRows(m *store.Matrix) []int32 { return store.View[int32](m.Row) }

// Fill returns the share of a Sliced matrix's slots' rows that have an entry.
func Fill(m *store.Matrix) float64 {
	slots := 0
	for _, h := range store.View[head](m.Ptr) {
		slots += int(h.end - h.first)
	}
	entries := m.Len
	for _, i := range LongRows(m) {
		ptr := store.View[int](m.ForBlocks.Ptr)
		entries -= ptr[i+1] - ptr[i]
	}
	return float64(entries) / float64(slots*SliceRows)
}

// HasSlots reports whether the slice that has the given row has any.
func HasSlots(m *store.Matrix, row int) bool {
	h := store.View[head](m.Ptr)[row/SliceRows]
	return h.first < h.end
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
