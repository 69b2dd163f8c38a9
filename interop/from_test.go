package interop_test

import (
	"errors"
	"math"
	"slices"
	"testing"

	"github.com/james-bowman/sparse"
	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/mat"
	"pgregory.net/rapid"

	"github.com/spargo-la/spargo"
	"github.com/spargo-la/spargo/dense"
	"github.com/spargo-la/spargo/diag"
	"github.com/spargo-la/spargo/internal/conformance"
	"github.com/spargo-la/spargo/internal/fault"
	"github.com/spargo-la/spargo/interop"
)

var size = rapid.IntRange(1, 6)

// values are small integers, so that sums are exact in any order.
func values(t *rapid.T, n int) []float64 {
	return rapid.SliceOfN(rapid.Map(rapid.IntRange(-3, 3), func(k int) float64 { return float64(k) }), n, n).Draw(t, "values")
}

func complexValues(t *rapid.T, n int) []complex128 {
	parts, v := values(t, 2*n), make([]complex128, n)
	for e := range v {
		v[e] = complex(parts[e], parts[n+e])
	}
	return v
}

func below(t *rapid.T, n int) int { return rapid.IntRange(0, n-1).Draw(t, "index") }

// Each of these hides all but one way to learn a matrix's structure.
type (
	cellsOnly    struct{ mat.Matrix }
	bandOnly     struct{ mat.Banded }
	triangleOnly struct{ mat.Triangular }
	rowsOnly     struct {
		mat.Matrix
		mat.RowNonZeroDoer
	}
	colsOnly struct {
		mat.Matrix
		mat.ColNonZeroDoer
	}
)

// gonumMatrices returns one matrix of each of gonum's types. The parts of their
// arrays that gonum ignores are filled too.
func gonumMatrices(t *rapid.T) []mat.Matrix {
	rows, cols, n := size.Draw(t, "rows"), size.Draw(t, "cols"), size.Draw(t, "order")
	kl, ku, k, i, j := below(t, rows), below(t, cols), below(t, n), below(t, rows), below(t, cols)
	kind := mat.TriKind(rapid.Bool().Draw(t, "upper"))
	d := mat.NewDense(rows, cols, values(t, rows*cols))
	v := mat.NewVecDense(n, values(t, n))
	s := mat.NewSymDense(n, values(t, n*n))
	tri := mat.NewTriDense(n, kind, values(t, n*n))
	b := mat.NewBandDense(rows, cols, kl, ku, values(t, min(rows, cols+kl)*(kl+ku+1)))
	tb := mat.NewTriBandDense(n, k, kind, values(t, n*(k+1)))
	return []mat.Matrix{
		d, d.Slice(i, rows, j, cols), d.Slice(0, i+1, 0, cols), d.Slice(0, i+1, 0, j+1), d.RowView(i), d.ColView(j), d.DiagView(),
		v, v.SliceVec(k, n), v.TVec(), mat.NewDiagDense(n, values(t, n)),
		s, s.SliceSym(k, n), s.DiagView(), tri, tri.TTri(), tri.SliceTri(k, n),
		b, b.TBand(), b.DiagView(), tb, tb.TTriBand(), mat.NewSymBandDense(n, k, values(t, n*(k+1))),
		mat.NewTridiag(n, values(t, n-1), values(t, n), values(t, n-1)),
		cellsOnly{d}, bandOnly{b}, triangleOnly{tri}, rowsOnly{b, b}, colsOnly{b, b},
	}
}

type cells[T any] interface {
	Dims() (int, int)
	At(i, j int) T
}

func needCells[T float64 | complex128](t rapid.TB, got, want cells[T]) {
	t.Helper()
	rows, cols := want.Dims()
	if r, c := got.Dims(); r != rows || c != cols {
		t.Fatalf("%T is %d×%d, but %T is %d×%d", got, r, c, want, rows, cols)
	}
	for i := range rows {
		for j := range cols {
			if got.At(i, j) != want.At(i, j) {
				t.Fatalf("at (%d, %d), %T has %v, but %T has %v", i, j, got, got.At(i, j), want, want.At(i, j))
			}
		}
	}
}

func cellsOf[T float64 | complex128](m spargo.Matrix, err error) cells[T] {
	return fault.Must(spargo.ToDense[T](fault.Must(m, err)))
}

func TestEveryGonumTypeComesInWithItsCells(t *testing.T) {
	conformance.Check(t, 100, func(t *rapid.T) {
		for _, m := range gonumMatrices(t) {
			for _, m := range []mat.Matrix{m, m.T(), mat.Transpose{Matrix: m.T()}} {
				needCells(t, cellsOf[float64](interop.FromGonum(m)), m)
				if v, ok := m.(mat.Vector); ok {
					got := fault.Must(interop.Values(v))
					needCells(t, mat.NewVecDense(len(got), got), mat.VecDenseCopyOf(v))
				}
			}
		}
	})
}

func TestComplexMatricesComeInWithTheirCells(t *testing.T) {
	conformance.Check(t, 100, func(t *rapid.T) {
		rows, cols := size.Draw(t, "rows"), size.Draw(t, "cols")
		d := mat.NewCDense(rows, cols, complexValues(t, rows*cols))
		view := fault.Must(interop.ToGonumComplex(fault.Must(interop.FromGonumComplex(d))))
		for _, m := range []mat.CMatrix{d, d.Slice(below(t, rows), rows, below(t, cols), cols),
			struct{ mat.CMatrix }{d}, view, struct{ *interop.CMatrix }{view}} {
			for _, m := range []mat.CMatrix{m, m.T(), m.H(), m.T().H(), m.H().T(), m.H().T().H()} {
				needCells(t, cellsOf[complex128](interop.FromGonumComplex(m)), m)
			}
		}
	})
}

func TestGaplessValuesAreBorrowed(t *testing.T) {
	data := make([]float64, 12)
	d := mat.NewDense(4, 3, data)
	for first, m := range map[*float64]mat.Matrix{
		&data[0]: d, &data[3]: d.Slice(1, 3, 0, 3), &data[4]: d.Slice(1, 2, 1, 3), &data[6]: d.RowView(2),
	} {
		if got := fault.Must(interop.FromGonum(m)).(*dense.Matrix[float64]).Raw(); &got[0] != first {
			t.Errorf("%v was copied", m)
		}
	}
	if got := fault.Must(interop.FromGonum(mat.NewDiagDense(12, data))).(*diag.Matrix[float64]).Raw(); &got[0] != &data[0] {
		t.Error("the diagonal was copied")
	}
	v := mat.NewVecDense(12, data)
	for _, v := range []mat.Vector{v, v.TVec()} {
		if got := fault.Must(interop.Values(v)); &got[0] != &data[0] {
			t.Errorf("the %T was copied", v)
		}
	}
	c := make([]complex128, 6)
	if got := fault.Must(interop.FromGonumComplex(mat.NewCDense(2, 3, c))).(*dense.Matrix[complex128]).Raw(); &got[0] != &c[0] {
		t.Error("the complex matrix was copied")
	}
}

// These have 10¹² cells, so a walk over them would not end.
func TestSparseAndBandedMatricesAreNotReadCellByCell(t *testing.T) {
	const n = 1_000_000
	ones := slices.Repeat([]float64{1}, 2*n)
	b, dok := mat.NewBandDense(n, n, 1, 0, ones), sparse.NewDOK(n, n)
	dok.Set(n-1, 0, 7)
	for _, c := range []struct {
		m       mat.Matrix
		entries int
	}{
		{b.T(), 2*n - 1}, {bandOnly{b}, 2*n - 1}, {mat.NewSymBandDense(n, 1, ones), 3*n - 2},
		{mat.NewTriBandDense(n, 1, mat.Lower, ones), 2*n - 1}, {mat.NewTridiag(n, ones[:n-1], ones[:n], ones[:n-1]), 3*n - 2},
		{b.DiagView(), n}, {dok.T(), 1}, {dok.ToCOO(), 1}, {dok.ToCSC(), 1}, {sparse.NewDIA(n, n+1, ones[:n]), n},
	} {
		if got := fault.Must(spargo.ToCSR[float64](fault.Must(interop.FromGonum(c.m)))).NNZ(); got != c.entries {
			t.Errorf("%T has %d entries, want %d", c.m, got, c.entries)
		}
	}
}

func TestEmptyMatricesComeIn(t *testing.T) {
	for _, m := range []mat.Matrix{&mat.Dense{}, &mat.VecDense{}, &mat.DiagDense{}, &mat.SymDense{}, &mat.TriDense{},
		&mat.BandDense{}, &mat.SymBandDense{}, &mat.TriBandDense{}, &mat.Tridiag{},
		&sparse.CSR{}, &sparse.CSC{}, &sparse.COO{}, &sparse.DOK{}, &sparse.DIA{}, &sparse.Vector{}, sparse.NewDOK(0, 3)} {
		needCells(t, cellsOf[float64](interop.FromGonum(m)), m)
	}
	needCells(t, cellsOf[complex128](interop.FromGonumComplex(&mat.CDense{})), &mat.CDense{})
	needCells(t, cellsOf[float64](interop.FromGonum(sparse.NewCSC(2, 3, nil, nil, nil))), mat.NewDense(2, 3, nil))
}

func TestNaNIsAnEntry(t *testing.T) {
	b := mat.NewBandDense(2, 2, 0, 0, []float64{math.NaN(), 0})
	for _, m := range []mat.Matrix{b, bandOnly{b}} {
		view := fault.Must(interop.ToGonum(fault.Must(interop.FromGonum(m))))
		if view.NNZ() != 1 || !math.IsNaN(view.At(0, 0)) {
			t.Errorf("%T became %v", m, mat.Formatted(view))
		}
	}
}

// shapeOnly claims a shape and has no cells.
type shapeOnly struct {
	mat.Matrix
	rows, cols int
}

func (s shapeOnly) Dims() (int, int) { return s.rows, s.cols }

func TestBadMatricesAreErrors(t *testing.T) {
	var short mat.Dense
	short.SetRawMatrix(blas64.General{Rows: 2, Cols: 2, Stride: 3, Data: make([]float64, 4)})
	one := []float64{1}
	for name, c := range map[string]struct {
		m    mat.Matrix
		want error
	}{
		"nil":                 {nil, spargo.ErrData},
		"nil pointer":         {(*mat.Dense)(nil), spargo.ErrData},
		"transpose of nil":    {mat.Transpose{}, spargo.ErrData},
		"zero view":           {&interop.Matrix{}, spargo.ErrData},
		"short array":         {&short, spargo.ErrData},
		"index that wraps":    {sparse.NewCSR(1, 1, []int{0, 1}, []int{1 << 32}, one), spargo.ErrData},
		"row that wraps":      {sparse.NewCOO(1, 1, []int{1 << 32}, []int{0}, one), spargo.ErrData},
		"negative index":      {sparse.NewVector(2, []int{-1}, one), spargo.ErrData},
		"too few offsets":     {sparse.NewCSC(2, 2, []int{0, 1}, []int{0}, one), spargo.ErrData},
		"too few indices":     {sparse.NewCOO(1, 1, []int{}, []int{0}, one), spargo.ErrData},
		"negative size":       {sparse.NewCOO(-1, 1, nil, nil, nil), spargo.ErrShape},
		"too many rows":       {sparse.NewDOK(1<<31, 1), spargo.ErrTooLarge},
		"more than is memory": {shapeOnly{rows: 1 << 30, cols: 1 << 30}, spargo.ErrTooLarge},
	} {
		if _, err := interop.FromGonum(c.m); !errors.Is(err, c.want) {
			t.Errorf("%s: got %v, want %v", name, err, c.want)
		}
	}
}
