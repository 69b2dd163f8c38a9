package interop_test

import (
	"errors"
	"runtime"
	"slices"
	"sync"
	"testing"

	"github.com/james-bowman/sparse"
	"gonum.org/v1/gonum/mat"
	"pgregory.net/rapid"

	"github.com/spargo-la/spargo"
	"github.com/spargo-la/spargo/coo"
	"github.com/spargo-la/spargo/csr"
	"github.com/spargo-la/spargo/dense"
	"github.com/spargo-la/spargo/diag"
	"github.com/spargo-la/spargo/fill"
	"github.com/spargo-la/spargo/internal/conformance"
	"github.com/spargo-la/spargo/internal/fault"
	"github.com/spargo-la/spargo/interop"
	"github.com/spargo-la/spargo/kron"
	"github.com/spargo-la/spargo/promote"
)

var _ interface {
	sparse.Sparser
	mat.RowNonZeroDoer
	mat.ColNonZeroDoer
} = (*interop.Matrix)(nil)

// ours returns a matrix of each kind, and expressions. Some have no rows or columns.
func ours[T float64 | complex128](t *rapid.T, values func(*rapid.T, int) []T) []spargo.Matrix {
	rows, cols := below(t, 6), below(t, 6)
	b := coo.NewBuilder[T](rows, cols)
	for _, v := range values(t, below(t, rows*cols+1)) {
		b.Add(below(t, rows), below(t, cols), v)
	}
	a, d := fault.Must(b.Matrix()), diag.New(values(t, cols))
	narrow := promote.Complex64
	if !a.Type().IsComplex() {
		narrow = promote.Float16
	}
	return []spargo.Matrix{a, fault.Must(spargo.ToCSR[T](a)), fault.Must(spargo.ToCSC[T](a)), d,
		fault.Must(dense.New(rows, cols, values(t, rows*cols))), fill.Identity(rows), fill.Zero(rows, cols),
		kron.Product(a, d), spargo.Convert(a, narrow)}
}

type iterators[T any] interface {
	cells[T]
	NNZ() int
	DoNonZero(func(i, j int, v T))
	DoRowNonZero(int, func(i, j int, v T))
	DoColNonZero(int, func(i, j int, v T))
}

func needView[T float64 | complex128](t *rapid.T, got iterators[T], m spargo.Matrix) {
	t.Helper()
	needCells(t, got, cellsOf[T](m, nil))
	var byRow, byCol, all, wantByCol []spargo.Entry[T]
	collect := func(list *[]spargo.Entry[T]) func(i, j int, v T) {
		return func(i, j int, v T) { *list = append(*list, spargo.Entry[T]{Row: i, Col: j, Value: v}) }
	}
	rows, cols := got.Dims()
	for i := range rows {
		got.DoRowNonZero(i, collect(&byRow))
	}
	for j := range cols {
		got.DoColNonZero(j, collect(&byCol))
	}
	got.DoNonZero(collect(&all))
	want := slices.Collect(fault.Must(spargo.Entries[T](spargo.Prune(m, 0))))
	wantByCol = slices.SortedStableFunc(slices.Values(want), func(a, b spargo.Entry[T]) int { return a.Col - b.Col })
	if !slices.Equal(byRow, want) || !slices.Equal(byCol, wantByCol) || got.NNZ() != len(want) ||
		!slices.Equal(all, want) && !slices.Equal(all, wantByCol) {
		t.Fatalf("%v gave %v by row, %v by column, and %v (%d) in all", m, byRow, byCol, all, got.NNZ())
	}
}

func TestRealViews(t *testing.T) {
	conformance.Check(t, 100, func(t *rapid.T) {
		for _, m := range ours(t, values) {
			view := fault.Must(interop.ToGonum(m))
			needView(t, view, m)
			needView(t, view.T().(*interop.Matrix), spargo.Transpose(m))
			needCells(t, cellsOf[float64](interop.FromGonum(view.T())), view.T())
			needView(t, fault.Must(interop.ToGonumComplex(m)), m)
		}
	})
}

func TestComplexViews(t *testing.T) {
	conformance.Check(t, 100, func(t *rapid.T) {
		for _, m := range ours(t, complexValues) {
			view := fault.Must(interop.ToGonumComplex(m))
			needView(t, view, m)
			needView(t, view.T().(*interop.CMatrix), spargo.Transpose(m))
			needView(t, view.H().(*interop.CMatrix), spargo.Adjoint(m))
			needView(t, view.H().T().(*interop.CMatrix), spargo.Conj(m))
		}
	})
}

func TestProductsAgreeWithGonum(t *testing.T) {
	conformance.Check(t, 100, func(t *rapid.T) {
		for _, m := range ours(t, values) {
			view, trans := fault.Must(interop.ToGonum(m)), rapid.Bool().Draw(t, "transposed")
			var a mat.Matrix = view
			if trans {
				a = view.T()
			}
			rows, cols := a.Dims()
			if rows == 0 || cols == 0 {
				continue
			}
			x := mat.NewDense(cols, 2, values(t, 2*cols)).ColView(1)
			var want mat.VecDense
			want.MulVec(a, x)
			for _, y := range []*mat.VecDense{{}, mat.NewVecDense(rows, values(t, rows)), mat.NewDense(rows, 2, nil).ColView(1).(*mat.VecDense)} {
				view.MulVecTo(y, trans, x)
				needCells(t, y, &want)
			}
			if y := mat.VecDenseCopyOf(x); rows == cols {
				view.MulVecTo(y, trans, y)
				needCells(t, y, &want)
			}
		}
	})
}

func TestViewsCopyNothing(t *testing.T) {
	a := fault.Must(csr.Random[float64](20_000, 20_000, 1e-3, 1))
	for _, m := range []spargo.Matrix{a, fault.Must(spargo.ToCSC[float64](a)), fault.Must(dense.Random[float64](500, 500, 1))} {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		view := fault.Must(interop.ToGonum(m)).T().(*interop.Matrix)
		entries := view.NNZ()
		runtime.ReadMemStats(&after)
		if bytes := after.TotalAlloc - before.TotalAlloc; bytes > 20_000 {
			t.Errorf("a view of %d entries took %d bytes", entries, bytes)
		}
	}
}

func TestGoroutinesShareAView(t *testing.T) {
	view := fault.Must(interop.ToGonum(fault.Must(csr.ConstBanded(9, 9, []int{-1, 0}, []float64{1, 2}))))
	var wg sync.WaitGroup
	for j := range 8 {
		wg.Go(func() {
			sum := 0.0
			if view.DoColNonZero(j, func(_, _ int, v float64) { sum += v }); sum != 3 || view.NNZ() != 17 {
				t.Errorf("column %d sums to %v, of %d entries", j, sum, view.NNZ())
			}
		})
	}
	wg.Wait()
}

func TestViewsFailAsGonumDoes(t *testing.T) {
	if _, err := interop.ToGonum(fill.Diag(2, 1i)); !errors.Is(err, spargo.ErrType) {
		t.Errorf("a complex matrix gave %v", err)
	}
	if _, err := interop.ToGonumComplex(spargo.Add(fill.Identity(1), fill.Identity(2))); !errors.Is(err, spargo.ErrShape) {
		t.Errorf("a bad sum gave %v", err)
	}
	view := fault.Must(interop.ToGonum(fill.Zero(2, 3)))
	for want, misuse := range map[mat.Error]func(){
		mat.ErrRowAccess: func() { view.At(2, 0) },
		mat.ErrColAccess: func() { view.DoColNonZero(-1, nil) },
		mat.ErrShape:     func() { view.MulVecTo(&mat.VecDense{}, true, mat.NewVecDense(3, nil)) },
	} {
		if err := mat.Maybe(misuse); err == nil || err.Error() != want.Error() {
			t.Errorf("got %v, want %v", err, want)
		}
	}
}
