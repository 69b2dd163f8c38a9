package main

import (
	"math"
	"math/cmplx"
	"slices"
	"strings"

	"github.com/spargo-la/spargo"
	"github.com/spargo-la/spargo/coo"
	"github.com/spargo-la/spargo/csr"
	"github.com/spargo-la/spargo/internal/elem"
	"github.com/spargo-la/spargo/internal/expr"
	"github.com/spargo-la/spargo/internal/fault"
	"github.com/spargo-la/spargo/internal/store"
)

// facts is what info reports.
type facts struct {
	Rows             int    `json:"rows"`
	Cols             int    `json:"cols"`
	Type             string `json:"type"`
	Kind             string `json:"kind"`
	Entries          int    `json:"entries"`
	Zeros            int    `json:"zeros"`
	NonFinite        int    `json:"non_finite"`
	Duplicates       int    `json:"duplicates"`
	ShortestRow      int    `json:"shortest_row"`
	LongestRow       int    `json:"longest_row"`
	Diagonal         int    `json:"diagonal_nonzeros"`
	Symmetry         string `json:"symmetry"`
	SymmetricPattern bool   `json:"symmetric_pattern"`
	LowerBandwidth   int    `json:"lower_bandwidth"`
	UpperBandwidth   int    `json:"upper_bandwidth"`
	Norm             number `json:"frobenius_norm"`
}

const general = "general"

// examine takes a stored matrix.
func examine(m spargo.Matrix) (f *facts, err error) {
	defer fault.Catch(&err)
	s := expr.Of(m).Stored
	f = &facts{Rows: s.Rows, Cols: s.Cols, Type: s.Type.String(), Kind: strings.ToLower(s.Kind.String()), Symmetry: general}
	if s.Type.IsComplex() {
		examineAs[complex128](f, m, s)
	} else {
		examineAs[float64](f, m, s)
	}
	return f, nil
}

func examineAs[T float64 | complex128](f *facts, m spargo.Matrix, s *store.Matrix) {
	index := func(k int) int { return k }
	if s.Kind.IsSparse() && s.Rows > 2*s.Len {
		if s.Kind == store.CSC { // its triplets would otherwise come by way of CSR
			m = spargo.Transpose(fault.Must(spargo.ToCOO[T](spargo.Transpose(m))))
		}
		m, index = squeeze(fault.Must(spargo.ToCOO[T](m)))
	}
	a := fault.Must(spargo.ToCSR[T](m))
	if f.Entries = a.NNZ(); s.Kind == store.COO {
		f.Duplicates = s.Len - a.NNZ()
	}
	ptr, idx, val := a.Raw()
	filled, shortest := 0, math.MaxInt
	for i, end := range ptr[1:] {
		if length := end - ptr[i]; length > 0 {
			filled, shortest, f.LongestRow = filled+1, min(shortest, length), max(f.LongestRow, length)
		}
		for e := ptr[i]; e < end; e++ {
			if val[e] == 0 {
				f.Zeros++
				continue
			}
			if val[e]*0 != 0 {
				f.NonFinite++
			}
			offset := index(int(idx[e])) - index(i)
			if offset == 0 {
				f.Diagonal++
			}
			f.LowerBandwidth, f.UpperBandwidth = max(f.LowerBandwidth, -offset), max(f.UpperBandwidth, offset)
		}
	}
	if filled == f.Rows && filled > 0 {
		f.ShortestRow = shortest
	}
	f.Norm = number(fault.Must(spargo.Norm(a, spargo.NormFrobenius)))
	if f.Rows == f.Cols {
		if f.Zeros > 0 {
			a = fault.Must(spargo.ToCSR[T](spargo.Prune(a, 0)))
		}
		f.Symmetry, f.SymmetricPattern = symmetryOf(a)
	}
}

// squeeze removes each index that is in use neither as a row nor as a column,
// lest a few entries in a vast matrix take gigabytes as CSR. It also returns the
// way back to the old indices.
func squeeze[T float64 | complex128](m *coo.Matrix[T]) (spargo.Matrix, func(int) int) {
	rows, cols, val := m.Raw()
	both := slices.Concat(rows, cols)
	used := slices.Compact(slices.Sorted(slices.Values(both)))
	for e, old := range both {
		k, _ := slices.BinarySearch(used, old)
		both[e] = int32(k)
	}
	return fault.Must(coo.New(len(used), len(used), both[:len(val)], both[len(val):], val)), func(k int) int { return int(used[k]) }
}

// symmetryOf lets NaN and Inf mirror themselves, as a file's symmetry does and
// spargo.IsSymmetric does not.
func symmetryOf[T float64 | complex128](a *csr.Matrix[T]) (symmetry string, ofPattern bool) {
	ptr, idx, val := a.Raw()
	mirrorPtr, mirrorIdx, mirrorVal := fault.Must(spargo.ToCSC[T](a)).Raw()
	if !slices.Equal(ptr, mirrorPtr) || !slices.Equal(idx, mirrorIdx) {
		return general, false
	}
	mirrors := func(f func(complex128) complex128) bool {
		return slices.EqualFunc(val, mirrorVal, func(v, mirror T) bool { return elem.Same(elem.Widen(v), f(elem.Widen(mirror))) })
	}
	switch isComplex := a.Type().IsComplex(); {
	case isComplex && mirrors(cmplx.Conj):
		return "hermitian", true
	case mirrors(func(v complex128) complex128 { return v }):
		return "symmetric", true
	case mirrors(func(v complex128) complex128 { return -v }):
		return "skew-symmetric", true
	case isComplex && mirrors(func(v complex128) complex128 { return -cmplx.Conj(v) }):
		return "skew-hermitian", true
	}
	return general, true
}
