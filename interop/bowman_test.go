package interop_test

import (
	"errors"
	"slices"
	"testing"

	"github.com/james-bowman/sparse"
	"gonum.org/v1/gonum/mat"
	"pgregory.net/rapid"

	"github.com/spargo-la/spargo"
	"github.com/spargo-la/spargo/dense"
	"github.com/spargo-la/spargo/fill"
	"github.com/spargo-la/spargo/internal/conformance"
	"github.com/spargo-la/spargo/internal/fault"
	"github.com/spargo-la/spargo/interop"
)

func TestBowmanMatricesComeInSortedAndSummed(t *testing.T) {
	conformance.Check(t, 300, func(t *rapid.T) {
		rows, cols := size.Draw(t, "rows"), size.Draw(t, "cols")
		triplets, want := sparse.NewCOO(rows, cols, nil, nil, nil), mat.NewDense(rows, cols, nil)
		for _, v := range values(t, below(t, 2*rows*cols)) {
			i, j := below(t, rows), below(t, cols)
			triplets.Set(i, j, v)
			want.Set(i, j, want.At(i, j)+v)
		}
		byRow, byCol := triplets.ToCSR(), triplets.ToCSC()
		var got []spargo.Matrix
		for _, m := range []mat.Matrix{triplets, byRow, byCol, triplets.ToDOK()} {
			got = append(got, fault.Must(interop.FromGonum(m)), spargo.Transpose(fault.Must(interop.FromGonum(m.T()))))
		}
		j := below(t, cols)
		column := fault.Must(interop.FromGonum(byCol.ColView(j)))

		// None of this may reach the matrices that came in.
		triplets.ToCSRReuseMem()
		for _, m := range []sparse.BlasCompatibleSparser{byRow, byCol} {
			clear(m.RawMatrix().Indptr)
			clear(m.RawMatrix().Data)
		}
		needCells(t, cellsOf[float64](column, nil), want.ColView(j))
		for _, m := range got {
			needCells(t, fault.Must(spargo.ToCSR[float64](m)), want) // its At searches, so it needs order
		}
	})
}

func TestBowmanDiagonals(t *testing.T) {
	conformance.Check(t, 100, func(t *rapid.T) {
		rows, cols := size.Draw(t, "rows"), size.Draw(t, "cols")
		diagonal, want := values(t, below(t, min(rows, cols)+1)), mat.NewDense(rows, cols, nil)
		for i, v := range diagonal {
			want.Set(i, i, v)
		}
		m := fault.Must(interop.FromGonum(sparse.NewDIA(rows, cols, diagonal)))
		clear(diagonal)
		back := fault.Must(interop.ToBowmanDIA(m))
		needCells(t, back, want)
		clear(back.Diagonal())
		needCells(t, cellsOf[float64](m, nil), want)
	})
}

func TestBowmanCopiesAreRightAndItsOwn(t *testing.T) {
	conformance.Check(t, 100, func(t *rapid.T) {
		for _, m := range ours(t, values) {
			rows, cols := m.Dims()
			want := fault.Must(dense.New(rows, cols, slices.Clone(fault.Must(spargo.ToDense[float64](m)).Raw())))
			byRow, byCol := fault.Must(interop.ToBowmanCSR(m)), fault.Must(interop.ToBowmanCSC(m))
			triplets := fault.Must(interop.ToBowmanCOO(m))
			for _, got := range []sparse.Sparser{byRow, byCol, triplets, triplets.ToCSR(), fault.Must(interop.ToBowmanDOK(m))} {
				needCells(t, got, want)
				if entries := fault.Must(spargo.ToCSR[float64](m)).NNZ(); got.NNZ() != entries {
					t.Fatalf("%T has %d entries, want %d", got, got.NNZ(), entries)
				}
			}
			for _, got := range []sparse.BlasCompatibleSparser{byRow, byCol, triplets.ToCSCReuseMem()} {
				clear(got.RawMatrix().Indptr)
				clear(got.RawMatrix().Data)
			}
			needCells(t, cellsOf[float64](m, nil), want)
		}
	})
}

func TestBowmanRefusesWhatItCannotHold(t *testing.T) {
	if _, err := interop.ToBowmanDIA(dense.Of([][]float64{{1, 2}})); !errors.Is(err, spargo.ErrData) {
		t.Errorf("an entry off the diagonal gave %v", err)
	}
	second := func(_ any, err error) error { return err }
	for m, want := range map[spargo.Matrix]error{fill.Diag(2, 1i): spargo.ErrType, nil: spargo.ErrData, fill.Identity(1 << 40): spargo.ErrTooLarge} {
		for _, err := range []error{second(interop.ToBowmanCSR(m)), second(interop.ToBowmanCSC(m)), second(interop.ToBowmanCOO(m)),
			second(interop.ToBowmanDOK(m)), second(interop.ToBowmanDIA(m))} {
			if !errors.Is(err, want) {
				t.Errorf("got %v, want %v", err, want)
			}
		}
	}
}

func TestBowmanComputesWithAView(t *testing.T) {
	d := mat.NewDense(2, 2, []float64{1, 0, 2, 3})
	m := fault.Must(spargo.ToCSC[float64](fault.Must(interop.FromGonum(d))))
	var sum, product sparse.CSR
	sum.Add(fault.Must(interop.ToGonum(m)), fault.Must(interop.ToBowmanCSR(m)))
	product.Mul(fault.Must(interop.ToGonum(m)), fault.Must(interop.ToBowmanCSR(m)))
	needCells(t, &sum, mat.NewDense(2, 2, []float64{2, 0, 4, 6}))
	needCells(t, &product, mat.NewDense(2, 2, []float64{1, 0, 8, 9}))
}
