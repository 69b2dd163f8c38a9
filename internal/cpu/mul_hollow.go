package cpu

import "github.com/spargo-la/spargo/internal/store"

// meetsFewRows reports whether b is hollow, and a sample of a's entries nearly
// all meet its empty rows. Their positions have to fit 32 bits.
func meetsFewRows(a, b *store.Matrix) bool {
	const samples = 64
	if a.Len < samples || a.Len > store.MaxDim || !isHollow(b.Rows, b.Len) {
		return false
	}
	idx, ptr, met := store.View[int32](a.Idx), store.View[int](b.Ptr), 0
	for s := range samples {
		r := idx[uint64(uint32(s)*0x9e3779b9)*uint64(a.Len)>>32] // uneven, since patterns have periods
		met += oneIf(ptr[r] < ptr[r+1])
	}
	return met < samples/16
}

// mulFewRows multiplies only the entries of a that meet a filled row of b.
func (k kernels[T]) mulFewRows(a, b *store.Matrix) *store.Matrix {
	filled, inner := squeeze(b)
	aPtr, aIdx, aVal := k.arrays(a)
	positions, cols := findListed(aIdx, inner)
	val := store.Unwritten[T](len(positions))
	gather(val, rawOf(aVal), positions)
	var rows []int32
	var ptr []int
	for e, end := 0, 0; e < len(positions); e++ {
		if at := int(positions[e]); at >= end {
			i := rowOf(aPtr, at)
			rows, ptr, end = append(rows, int32(i)), append(ptr, e), aPtr[i+1]
		}
	}
	kept := &store.Matrix{Kind: store.CSR, Type: a.Type, Rows: len(rows), Cols: len(inner), Len: len(val),
		Ptr: store.Host(append(ptr, len(val))), Idx: store.Host(cols), Val: store.Host(val)}
	return spreadRows(k.Mul(kept, filled), rows, a.Rows)
}
