package interop

import (
	"sync"

	"gonum.org/v1/gonum/mat"

	"github.com/spargo-la/spargo"
	"github.com/spargo-la/spargo/csc"
	"github.com/spargo-la/spargo/internal/cpu"
	"github.com/spargo-la/spargo/internal/expr"
	"github.com/spargo-la/spargo/internal/fault"
	"github.com/spargo-la/spargo/internal/plan"
	"github.com/spargo-la/spargo/internal/store"
)

// view is what Matrix and CMatrix share. They declare its methods that name T
// again, so that their documentation shows the type itself.
type view[T float64 | complex128] struct {
	source   spargo.Matrix
	at       func(i, j int) T
	row, col line[T]
	byColumn bool // the order that needs no transposition
	nonZeros func() int
}

// line calls fn with the nonzeros of row or column k, and their places in it.
type line[T any] func(k int, fn func(place int, v T))

func newView[T float64 | complex128](m spargo.Matrix) (v view[T], err error) {
	defer fault.Catch(&err)
	stored := plan.Eval(cpu.Device{}, expr.Of(m))
	switch m = expr.Stored(stored); stored.Kind {
	case store.Dense:
		d := fault.Must(spargo.ToDense[T](m))
		v = view[T]{source: d, at: d.At,
			row: denseLine(d.Raw(), stored.Cols, 1, stored.Cols), col: denseLine(d.Raw(), 1, stored.Cols, stored.Rows)}
	case store.CSC:
		v = sparseView(fault.Must(spargo.ToCSC[T](m)))
	default:
		v = sparseView(fault.Must(spargo.ToCSC[T](spargo.Transpose(fault.Must(spargo.ToCSR[T](m)))))).transpose()
	}
	walked := v
	v.nonZeros = sync.OnceValue(func() (n int) {
		walked.DoNonZero(func(int, int, T) { n++ })
		return n
	})
	return v, nil
}

func sparseView[T float64 | complex128](a *csc.Matrix[T]) view[T] {
	rows := sync.OnceValue(func() line[T] {
		byRow, err := spargo.ToCSR[T](a)
		if err != nil {
			panic(err) // gonum's iterators have no other way to fail
		}
		return sparseLine(byRow.Raw())
	})
	return view[T]{source: a, at: a.At, col: sparseLine(a.Raw()), byColumn: true,
		row: func(i int, fn func(int, T)) { rows()(i, fn) }}
}

func sparseLine[T float64 | complex128](ptr []int, idx []int32, val []T) line[T] {
	return func(k int, fn func(int, T)) {
		for e := ptr[k]; e < ptr[k+1]; e++ {
			if val[e] != 0 {
				fn(int(idx[e]), val[e])
			}
		}
	}
}

func denseLine[T float64 | complex128](val []T, betweenLines, inLine, length int) line[T] {
	return func(k int, fn func(int, T)) {
		for place := range length {
			if v := val[k*betweenLines+place*inLine]; v != 0 {
				fn(place, v)
			}
		}
	}
}

func (v view[T]) transpose() view[T] {
	return view[T]{source: spargo.Transpose(v.source), at: func(i, j int) T { return v.at(j, i) },
		row: v.col, col: v.row, byColumn: !v.byColumn, nonZeros: v.nonZeros}
}

// Dims returns the number of rows and columns.
func (v *view[T]) Dims() (rows, cols int) { return v.source.Dims() }

func (v *view[T]) At(i, j int) T {
	rows, cols := v.Dims()
	needIndex(i, rows, mat.ErrRowAccess)
	needIndex(j, cols, mat.ErrColAccess)
	return v.at(i, j)
}

// NNZ returns the number of values that DoNonZero yields.
func (v *view[T]) NNZ() int { return v.nonZeros() }

func (v *view[T]) DoNonZero(fn func(i, j int, v T)) {
	rows, cols := v.Dims()
	var k int
	if v.byColumn {
		for yield := func(i int, x T) { fn(i, k, x) }; k < cols; k++ {
			v.col(k, yield)
		}
		return
	}
	for yield := func(j int, x T) { fn(k, j, x) }; k < rows; k++ {
		v.row(k, yield)
	}
}

func (v *view[T]) DoRowNonZero(i int, fn func(i, j int, v T)) {
	rows, _ := v.Dims()
	needIndex(i, rows, mat.ErrRowAccess)
	v.row(i, func(j int, x T) { fn(i, j, x) })
}

func (v *view[T]) DoColNonZero(j int, fn func(i, j int, v T)) {
	_, cols := v.Dims()
	needIndex(j, cols, mat.ErrColAccess)
	v.col(j, func(i int, x T) { fn(i, j, x) })
}

func needIndex(k, n int, err mat.Error) {
	if k < 0 || k >= n {
		panic(err)
	}
}
