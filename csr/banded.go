package csr

import (
	"cmp"
	"slices"

	"github.com/spargo-la/spargo/internal/cpu"
	"github.com/spargo-la/spargo/internal/fault"
	"github.com/spargo-la/spargo/internal/store"
	"github.com/spargo-la/spargo/promote"
)

// Banded returns the matrix with bands[b] along the diagonal offsets[b]. Offset
// 0 is the main diagonal and positive offsets lie above it. Each band has
// exactly as many values as its diagonal has cells, and all of them are stored,
// zeros too. Offsets may come in any order but not twice.
func Banded[T promote.Element](rows, cols int, offsets []int, bands [][]T) (*Matrix[T], error) {
	for b, band := range bands[:min(len(bands), len(offsets))] {
		if want := store.DiagonalLength(rows, cols, offsets[b]); len(band) != want && rows >= 0 && cols >= 0 {
			return nil, fault.New(fault.ErrData, "the band at offset %d of a %d×%d matrix needs %d values, not %d", offsets[b], rows, cols, want, len(band))
		}
	}
	return wrap[T](banded(rows, cols, offsets, len(bands), func(b, position int) T { return bands[b][position] }))
}

// ConstBanded is Banded with the constant values[b] along the diagonal
// offsets[b]. A diagonal that lies outside the matrix is empty.
func ConstBanded[T promote.Element](rows, cols int, offsets []int, values []T) (*Matrix[T], error) {
	return wrap[T](banded(rows, cols, offsets, len(values), func(b, _ int) T { return values[b] }))
}

func banded[T promote.Element](rows, cols int, offsets []int, bands int, value func(band, position int) T) (m *store.Matrix, err error) {
	defer fault.Catch(&err)
	fault.Check(store.CheckDims(rows, cols))
	if bands != len(offsets) {
		fault.Raise(fault.ErrData, "%d offsets but %d bands", len(offsets), bands)
	}
	m = &store.Matrix{Kind: store.CSR, Type: promote.Of[T](), Rows: rows, Cols: cols}
	order := make([]int, bands)
	for b, offset := range offsets {
		order[b] = b
		m.Len += store.DiagonalLength(rows, cols, offset)
	}
	slices.SortFunc(order, func(a, b int) int { return cmp.Compare(offsets[a], offsets[b]) })
	for b := 1; b < bands; b++ {
		if offsets[order[b]] == offsets[order[b-1]] {
			fault.Raise(fault.ErrData, "offset %d is given twice", offsets[order[b]])
		}
	}
	m.CheckSize(cpu.Device{}.Limit())

	ptr, idx, val := store.Make[int](rows+1), store.Make[int32](m.Len), store.Make[T](m.Len)
	lo, hi, e := bands, bands, 0 // order[lo:hi] are the bands that cross row i
	for i := range rows {
		for lo > 0 && offsets[order[lo-1]] >= -i {
			lo--
		}
		for hi > lo && offsets[order[hi-1]] >= cols-i {
			hi--
		}
		for _, b := range order[lo:hi] {
			j := i + offsets[b]
			idx[e], val[e] = int32(j), value(b, min(i, j))
			e++
		}
		ptr[i+1] = e
	}
	m.Ptr, m.Idx, m.Val = store.Host(ptr), store.Host(idx), store.Host(val)
	return m, nil
}
