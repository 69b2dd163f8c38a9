package interop

import (
	"errors"
	"math/cmplx"

	"gonum.org/v1/gonum/mat"

	"github.com/spargo-la/spargo"
)

// Matrix is a read-only view of a real matrix, safe for many goroutines. It is a
// mat.Matrix, a mat.NonZeroDoer, a mat.RowNonZeroDoer, a mat.ColNonZeroDoer and
// a sparse.Sparser. Like gonum's own types, it panics on a bad index or shape.
type Matrix struct {
	view[float64]
}

// ToGonum computes m and returns a view of the result. A float64 matrix that is
// dense, CSR or CSC is not copied. A complex m is spargo.ErrType.
func ToGonum(m spargo.Matrix) (*Matrix, error) {
	v, err := newView[float64](m)
	if err != nil {
		return nil, err
	}
	return &Matrix{v}, nil
}

// At returns the value at (i, j). It panics if (i, j) is out of range.
func (m *Matrix) At(i, j int) float64 { return m.view.At(i, j) }

// DoNonZero calls fn for each value that is not zero, in the order of storage.
func (m *Matrix) DoNonZero(fn func(i, j int, v float64)) { m.view.DoNonZero(fn) }

// DoRowNonZero calls fn for each value in row i that is not zero, by rising
// column. For CSC, the first call makes a copy as CSR.
func (m *Matrix) DoRowNonZero(i int, fn func(i, j int, v float64)) { m.view.DoRowNonZero(i, fn) }

// DoColNonZero calls fn for each value in column j that is not zero, by rising
// row. For CSR, the first call makes a copy as CSC.
func (m *Matrix) DoColNonZero(j int, fn func(i, j int, v float64)) { m.view.DoColNonZero(j, fn) }

// T returns the transpose, which is a *Matrix over the same arrays.
func (m *Matrix) T() mat.Matrix { return &Matrix{m.transpose()} }

// MulVecTo sets dst = m·x, or mᵀ·x if trans is true, with Spargo's kernels. An
// empty dst is resized, and dst may be x.
func (m *Matrix) MulVecTo(dst *mat.VecDense, trans bool, x mat.Vector) {
	a := m.source
	if trans {
		a = spargo.Transpose(a)
	}
	rows, cols := a.Dims()
	if x.Len() != cols || !dst.IsEmpty() && dst.Len() != rows {
		panic(mat.ErrShape)
	}
	if rows == 0 {
		return
	}
	values, err := Values(x)
	if err != nil {
		panic(err)
	}
	if dst.IsEmpty() {
		dst.ReuseAsVec(rows)
	}
	raw := dst.RawVector()
	if raw.Inc == 1 {
		err = spargo.MulVec(raw.Data[:rows], a, values)
	}
	if raw.Inc != 1 || errors.Is(err, spargo.ErrAlias) {
		y := make([]float64, rows)
		err = spargo.MulVec(y, a, values)
		dst.CopyVec(mat.NewVecDense(rows, y))
	}
	if err != nil {
		panic(err)
	}
}

// CMatrix is [Matrix] for complex values. It is a mat.CMatrix, and has the same
// iterators, although gonum names no interfaces for complex ones.
type CMatrix struct {
	view[complex128]
}

// ToGonumComplex is [ToGonum] for complex128. It widens a real m.
func ToGonumComplex(m spargo.Matrix) (*CMatrix, error) {
	v, err := newView[complex128](m)
	if err != nil {
		return nil, err
	}
	return &CMatrix{v}, nil
}

// At is like [Matrix.At].
func (m *CMatrix) At(i, j int) complex128 { return m.view.At(i, j) }

// DoNonZero is like [Matrix.DoNonZero].
func (m *CMatrix) DoNonZero(fn func(i, j int, v complex128)) { m.view.DoNonZero(fn) }

// DoRowNonZero is like [Matrix.DoRowNonZero].
func (m *CMatrix) DoRowNonZero(i int, fn func(i, j int, v complex128)) { m.view.DoRowNonZero(i, fn) }

// DoColNonZero is like [Matrix.DoColNonZero].
func (m *CMatrix) DoColNonZero(j int, fn func(i, j int, v complex128)) { m.view.DoColNonZero(j, fn) }

// T returns the transpose, which is a *CMatrix over the same arrays.
func (m *CMatrix) T() mat.CMatrix { return &CMatrix{m.transpose()} }

// H returns the conjugate transpose, which is a *CMatrix over the same arrays.
func (m *CMatrix) H() mat.CMatrix {
	conjugate := func(l line[complex128]) line[complex128] {
		return func(k int, fn func(int, complex128)) {
			l(k, func(place int, v complex128) { fn(place, cmplx.Conj(v)) })
		}
	}
	h := m.transpose()
	h.source, h.row, h.col = spargo.Adjoint(m.source), conjugate(h.row), conjugate(h.col)
	h.at = func(i, j int) complex128 { return cmplx.Conj(m.at(j, i)) }
	return &CMatrix{h}
}
