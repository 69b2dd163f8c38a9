package interop

import (
	"reflect"

	"github.com/james-bowman/sparse"
	"gonum.org/v1/gonum/mat"

	"github.com/spargo-la/spargo"
	"github.com/spargo-la/spargo/coo"
	"github.com/spargo-la/spargo/csr"
	"github.com/spargo-la/spargo/dense"
	"github.com/spargo-la/spargo/diag"
	"github.com/spargo-la/spargo/internal/cpu"
	"github.com/spargo-la/spargo/internal/fault"
	"github.com/spargo-la/spargo/internal/store"
	"github.com/spargo-la/spargo/promote"
)

// FromGonum returns a matrix or vector of gonum or of james-bowman/sparse as a
// float64 matrix.
//
// A mat.Dense, mat.VecDense or mat.DiagDense with no gaps between its values is
// borrowed, and must not be changed afterwards. All else is copied. Sparse,
// banded and triangular matrices become CSR or CSC, sorted and with duplicates
// summed. An implicit transpose becomes a [spargo.Transpose] expression.
//
// A nil m, or one whose arrays are inconsistent, is spargo.ErrData.
func FromGonum(m mat.Matrix) (_ spargo.Matrix, err error) {
	defer fault.Catch(&err)
	return fromReal(m), nil
}

// FromGonumComplex is [FromGonum] for complex matrices. It borrows a mat.CDense
// with no gaps between its rows, and H and T become expressions.
func FromGonumComplex(m mat.CMatrix) (_ spargo.Matrix, err error) {
	defer fault.Catch(&err)
	return fromComplex(m), nil
}

// Values returns the elements of v, as the x of a product or the b of a solve.
// The slice is v's own if v is a mat.VecDense with no gaps, and otherwise a copy.
func Values(v mat.Vector) ([]float64, error) {
	m, err := FromGonum(v)
	if err != nil {
		return nil, err
	}
	d, err := spargo.ToDense[float64](m)
	if err != nil {
		return nil, err
	}
	return d.Raw(), nil
}

func fromReal(m mat.Matrix) spargo.Matrix {
	needValue(m)
	switch m := m.(type) {
	case *Matrix:
		needValue(m.source)
		return m.source
	case mat.Untransposer:
		return spargo.Transpose(fromReal(m.Untranspose()))
	}
	rows, cols := m.Dims()
	fault.Check(store.CheckDims(rows, cols))
	switch m := m.(type) {
	case *sparse.CSR, *sparse.CSC, *sparse.COO, *sparse.DIA, *sparse.Vector:
		return fromBowman(m.(sparse.Sparser))
	case *mat.DiagDense:
		raw := m.RawBand()
		return diag.New(packed(rows, 1, raw.Stride, raw.Data))
	case mat.RawMatrixer:
		raw := m.RawMatrix()
		return fault.Must(dense.New(rows, cols, packed(rows, cols, raw.Stride, raw.Data)))
	case mat.RawVectorer:
		raw := m.RawVector()
		return fault.Must(dense.New(rows, cols, packed(raw.N, 1, raw.Inc, raw.Data)))
	}
	if rows > 0 && cols > 0 { // gonum's empty matrices panic when asked for their structure
		if walk := nonZeros(m); walk != nil {
			return fault.Must(spargo.ToCSR[float64](triplets(m, walk)))
		}
		if below, above, ok := band(m); ok {
			return fromBand(m, below, above)
		}
	}
	return fromCells(rows, cols, m.At)
}

func fromComplex(m mat.CMatrix) spargo.Matrix {
	needValue(m)
	switch m := m.(type) {
	case *CMatrix:
		needValue(m.source)
		return m.source
	case mat.CUntransposer:
		return spargo.Transpose(fromComplex(m.Untranspose()))
	case mat.UnConjTransposer:
		return spargo.Adjoint(fromComplex(m.UnConjTranspose()))
	}
	rows, cols := m.Dims()
	fault.Check(store.CheckDims(rows, cols))
	switch m := m.(type) {
	case mat.RawCMatrixer:
		raw := m.RawCMatrix()
		return fault.Must(dense.New(rows, cols, packed(rows, cols, raw.Stride, raw.Data)))
	case interface {
		mat.CMatrix
		DoNonZero(func(i, j int, v complex128))
	}:
		return fault.Must(spargo.ToCSR[complex128](triplets(m, m.DoNonZero)))
	}
	return fromCells(rows, cols, m.At)
}

func needValue(m any) {
	if v := reflect.ValueOf(m); m == nil || v.Kind() == reflect.Pointer && v.IsNil() {
		fault.Raise(fault.ErrData, "the matrix is nil")
	}
}

// packed returns rows of cols values, which start stride apart in data, with no
// gaps between them. That is data itself if it has none.
func packed[T promote.Element](rows, cols, stride int, data []T) []T {
	n := rows * cols
	switch {
	case n == 0:
		return nil
	case rows > 1 && stride < cols, len(data) < cols, store.Times(rows-1, max(stride, 0)) > len(data)-cols:
		fault.Raise(fault.ErrData, "%d values do not make %d rows of %d with a stride of %d", len(data), rows, cols, stride)
	case rows == 1 || stride == cols:
		return data[:n:n]
	}
	values := newCells[T](rows, cols)
	for i := range rows {
		copy(values[i*cols:(i+1)*cols], data[i*stride:])
	}
	return values
}

func newCells[T promote.Element](rows, cols int) []T {
	header := store.Header(store.Dense, rows, cols)
	header.Type = promote.Of[T]()
	header.CheckSize(cpu.Device{}.Limit())
	return store.Make[T](header.Len)
}

// fromCells is for a matrix that tells nothing of its structure.
func fromCells[T promote.Element](rows, cols int, at func(i, j int) T) *dense.Matrix[T] {
	values := newCells[T](rows, cols)
	for i := range rows {
		for j := range cols {
			values[i*cols+j] = at(i, j)
		}
	}
	return fault.Must(dense.New(rows, cols, values))
}

// nonZeros returns a walk over m's entries, or nil if m has no iterator.
func nonZeros(m mat.Matrix) func(func(i, j int, v float64)) {
	each := func(lines int, line func(int, func(i, j int, v float64))) func(func(i, j int, v float64)) {
		return func(fn func(i, j int, v float64)) {
			for k := range lines {
				line(k, fn)
			}
		}
	}
	rows, cols := m.Dims()
	switch m := m.(type) {
	case mat.NonZeroDoer:
		return m.DoNonZero
	case mat.RowNonZeroDoer:
		return each(rows, m.DoRowNonZero)
	case mat.ColNonZeroDoer:
		return each(cols, m.DoColNonZero)
	}
	return nil
}

// triplets collects what a walk over m yields.
func triplets[T promote.Element](m interface{ Dims() (int, int) }, walk func(func(i, j int, v T))) *coo.Matrix[T] {
	b := coo.NewBuilder[T](m.Dims())
	if counted, ok := m.(interface{ NNZ() int }); ok {
		b.Grow(counted.NNZ())
	} else {
		entries := 0 // a second walk costs less than growing three arrays
		walk(func(int, int, T) { entries++ })
		b.Grow(entries)
	}
	walk(b.Add)
	return fault.Must(b.Matrix())
}

// band returns how many diagonals m has below and above the main one, if it says.
func band(m mat.Matrix) (below, above int, ok bool) {
	switch m := m.(type) {
	case mat.Banded:
		below, above = m.Bandwidth()
		return below, above, true
	case mat.Triangular:
		n, kind := m.Triangle()
		if kind == mat.Upper {
			return 0, n, true
		}
		return n, 0, true
	}
	return 0, 0, false
}

func fromBand(m mat.Matrix, below, above int) *csr.Matrix[float64] {
	rows, cols := m.Dims()
	return fault.Must(spargo.ToCSR[float64](triplets(m, func(fn func(i, j int, v float64)) {
		for i := range rows {
			for j := max(0, i-below); j < cols && j-i <= above; j++ {
				if v := m.At(i, j); v != 0 {
					fn(i, j, v)
				}
			}
		}
	})))
}
