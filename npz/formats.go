package npz

import (
	"cmp"
	"slices"

	"github.com/spargo-la/spargo/internal/cpu"
	"github.com/spargo-la/spargo/internal/elem"
	"github.com/spargo-la/spargo/internal/par"
	"github.com/spargo-la/spargo/internal/store"
	"github.com/spargo-la/spargo/promote"
)

// Each format compares its headers with each other and with the memory limit
// before it reads an element. dia and bsr become COO, because their files need
// not bear out the rows that CSR would allocate.

func readCompressed[T promote.Element](s *saved) *store.Matrix {
	kind, lines := store.CSR, s.rows
	if s.format == "csc" || s.vector { // SciPy's one row is our one column
		kind, lines = store.CSC, s.cols
	}
	s.checkSize(kind, s.rows, s.cols, s.data.count())
	ptr, idx, v := loadCompressed[T](s, lines)
	m, err := cpu.NewCompressed(kind, s.rows, s.cols, ptr, idx, v[:len(idx)])
	consistent(err)
	return m
}

// loadCompressed reads the arrays of csr, csc or bsr. idx comes without the
// spare room that SciPy allows after the last offset.
func loadCompressed[T promote.Element](s *saved, lines int) (ptr []int, idx []int32, v []T) {
	indptr, indices := s.open("indptr", 1), s.open("indices", 1)
	indptr.require(indptr.count() == lines+1, "it has %d offsets, but the shape needs %d", indptr.count(), lines+1)
	indices.require(indices.count() == s.data.shape[0], "it has %d indices, but data.npy has %d", indices.count(), s.data.shape[0])
	together(s.data.count()+lines,
		func() { v = values[T](s.data) },
		func() { idx = integers[int32](indices) },
		func() { ptr = integers[int](indptr) })
	indptr.require(ptr[0] == 0 && 0 <= ptr[lines] && ptr[lines] <= len(idx),
		"its offsets run from %d to %d, but must run from 0 to the %d indices", ptr[0], ptr[lines], len(idx))
	return ptr, idx[:ptr[lines]], v
}

func readCOO[T promote.Element](s *saved) *store.Matrix {
	n := s.data.count()
	s.checkSize(store.COO, s.rows, s.cols, n)
	var row, col []int32
	var v []T
	loads := []func(){func() { v = values[T](s.data) }}
	index := func(name string, into *[]int32, shape ...int) {
		x := s.open(name)
		x.require(slices.Equal(x.shape, shape), "its shape is %.60s, but must be %s to go with data.npy", tuple(x.shape), tuple(shape))
		loads = append(loads, func() { *into = integers[int32](x) })
	}
	switch {
	case s.vector && s.has("coords"):
		index("coords", &row, 1, n)
	case s.vector: // as SciPy saved them before it had coords
		index("col", &row, n)
	case s.has("coords"):
		index("coords", &row, 2, n)
	default:
		index("row", &row, n)
		index("col", &col, n)
	}
	together(n, loads...)
	if s.vector {
		col = store.Make[int32](n)
	} else if s.has("coords") {
		row, col = row[:n], row[n:]
	}
	consistent(cmp.Or(cpu.CheckIndices("row", row, s.rows), cpu.CheckIndices("column", col, s.cols)))
	return triplets(s, row, col, v)
}

func triplets[T promote.Element](s *saved, row, col []int32, v []T) *store.Matrix {
	return &store.Matrix{Kind: store.COO, Type: promote.Of[T](), Rows: s.rows, Cols: s.cols, Len: len(v),
		Row: store.Host(row), Idx: store.Host(col), Val: store.Host(v)}
}

// readBSR keeps the zeros inside blocks, as SciPy's conversions do.
func readBSR[T promote.Element](s *saved) *store.Matrix {
	height, width := s.data.shape[1], s.data.shape[2]
	s.data.require(height > 0 && width > 0 && s.rows%height == 0 && s.cols%width == 0,
		"blocks of %d×%d do not tile a %d×%d matrix", height, width, s.rows, s.cols)
	s.checkSize(store.COO, s.rows, s.cols, s.data.count())
	s.checkSize(store.CSR, s.rows/height, s.cols/width, 0)
	ptr, idx, v := loadCompressed[T](s, s.rows/height)
	require(slices.IsSorted(ptr), "the offsets of indptr.npy fall")
	consistent(cpu.CheckIndices("block column", idx, s.cols/width))
	v = v[:len(idx)*height*width]
	row, col := store.Unwritten[int32](len(v)), store.Unwritten[int32](len(v))
	par.Rows(ptr, func(lo, hi int) {
		e := ptr[lo] * height * width
		for i := lo; i < hi; i++ {
			for _, j := range idx[ptr[i]:ptr[i+1]] {
				for down := range height {
					for across := range width {
						row[e], col[e] = int32(i*height+down), j*int32(width)+int32(across)
						e++
					}
				}
			}
		}
	})
	return triplets(s, row, col, v)
}

// readDIA leaves out zeros, as SciPy's conversions do: dia pads with them.
func readDIA[T promote.Element](s *saved) *store.Matrix {
	count, length := s.data.shape[0], s.data.shape[1]
	x := s.open("offsets", 1)
	x.require(x.count() == count, "it has %d offsets, but data.npy has %d diagonals", x.count(), count)
	s.checkSize(store.Diag, s.rows, s.cols, max(s.data.count(), count))
	offsets, data := integers[int](x), values[T](s.data)
	if count == 1 && offsets[0] == 0 && s.rows == s.cols && length == s.cols {
		return &store.Matrix{Kind: store.Diag, Type: promote.Of[T](), Rows: s.rows, Cols: s.cols, Len: length, Val: store.Host(data)}
	}
	each := func(visit func(i, j int, v T)) {
		for d, offset := range offsets {
			offset = min(max(offset, -s.rows), s.cols)
			for j := max(offset, 0); j < min(length, s.cols, s.rows+offset); j++ {
				if v := data[d*length+j]; elem.Widen(v) != 0 {
					visit(j-offset, j, v)
				}
			}
		}
	}
	n := 0
	each(func(int, int, T) { n++ })
	s.checkSize(store.COO, s.rows, s.cols, n)
	row, col, v := store.Unwritten[int32](n), store.Unwritten[int32](n), store.Unwritten[T](n)
	e := 0
	each(func(i, j int, value T) {
		row[e], col[e], v[e] = int32(i), int32(j), value
		e++
	})
	return triplets(s, row, col, v)
}

// joinTruths makes the duplicates in a matrix of bools come to at most 1, as
// True + True is True. It changes m's values, which are the reader's own.
func joinTruths(m *store.Matrix) *store.Matrix {
	v := store.View[float64](m.Val)
	for e := range v {
		v[e] = min(v[e], 1) // CSR and CSC have summed theirs
	}
	if m.Kind != store.COO {
		return m
	}
	row, col := store.View[int32](m.Row), store.View[int32](m.Idx)
	order := make([]int, len(v))
	for e := range order {
		order[e] = e
	}
	place := func(e int) int64 { return int64(row[e])<<32 | int64(col[e]) }
	slices.SortFunc(order, func(a, b int) int { return cmp.Or(cmp.Compare(place(a), place(b)), a-b) })
	last := int64(-1)
	for _, e := range order {
		switch {
		case place(e) == last:
			v[e] = 0
		case v[e] == 1:
			last = place(e)
		}
	}
	return m
}
