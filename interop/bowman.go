package interop

import (
	"runtime"
	"slices"

	"github.com/james-bowman/sparse"
	"github.com/james-bowman/sparse/blas"

	"github.com/spargo-la/spargo"
	"github.com/spargo-la/spargo/coo"
	"github.com/spargo-la/spargo/csc"
	"github.com/spargo-la/spargo/csr"
	"github.com/spargo-la/spargo/diag"
	"github.com/spargo-la/spargo/internal/fault"
	"github.com/spargo-la/spargo/internal/par"
	"github.com/spargo-la/spargo/internal/store"
)

// ToBowmanCSR computes m and returns a copy as a CSR matrix of
// james-bowman/sparse, with the entries that [spargo.ToCSR] gives. A complex m
// is spargo.ErrType.
func ToBowmanCSR(m spargo.Matrix) (*sparse.CSR, error) {
	a, err := spargo.ToCSR[float64](m)
	if err != nil {
		return nil, err
	}
	rows, cols := a.Dims()
	ptr, idx, val := a.Raw()
	return sparse.NewCSR(rows, cols, copyAs[int](ptr), copyAs[int](idx), copyAs[float64](val)), nil
}

// ToBowmanCSC is [ToBowmanCSR] for CSC.
func ToBowmanCSC(m spargo.Matrix) (*sparse.CSC, error) {
	t, err := ToBowmanCSR(spargo.Transpose(m))
	if err != nil {
		return nil, err
	}
	return t.T().(*sparse.CSC), nil
}

// ToBowmanCOO is [ToBowmanCSR] for COO. The triplets come row by row, and have
// no duplicates, which that library does not always sum.
func ToBowmanCOO(m spargo.Matrix) (*sparse.COO, error) {
	a, err := spargo.ToCSR[float64](m)
	if err != nil {
		return nil, err
	}
	c, err := spargo.ToCOO[float64](a)
	if err != nil {
		return nil, err
	}
	rows, cols := c.Dims()
	i, j, val := c.Raw()
	return sparse.NewCOO(rows, cols, copyAs[int](i), copyAs[int](j), copyAs[float64](val)), nil
}

// ToBowmanDOK is [ToBowmanCSR] for a dictionary of keys.
func ToBowmanDOK(m spargo.Matrix) (*sparse.DOK, error) {
	entries, err := spargo.Entries[float64](m)
	if err != nil {
		return nil, err
	}
	dok := sparse.NewDOK(m.Dims())
	for e := range entries {
		dok.Set(e.Row, e.Col, e.Value)
	}
	return dok, nil
}

// ToBowmanDIA is [ToBowmanCSR] for DIA, which holds only the main diagonal. A
// nonzero anywhere else is spargo.ErrData.
func ToBowmanDIA(m spargo.Matrix) (*sparse.DIA, error) {
	entries, err := spargo.Entries[float64](m)
	if err != nil {
		return nil, err
	}
	rows, cols := m.Dims()
	diagonal := make([]float64, min(rows, cols))
	for e := range entries {
		if e.Row == e.Col {
			diagonal[e.Row] = e.Value
		} else if e.Value != 0 {
			return nil, fault.New(fault.ErrData, "DIA holds only the main diagonal, but entry (%d, %d) is %v", e.Row, e.Col, e.Value)
		}
	}
	return sparse.NewDIA(rows, cols, diagonal), nil
}

// copyAs never returns nil, which sparse.NewCOO would take for a missing array.
func copyAs[To, From int | int32 | float64](from []From) []To {
	to := store.Unwritten[To](len(from))
	par.For(len(from), 1, func(lo, hi int) {
		for e, v := range from[lo:hi] {
			to[lo+e] = To(v)
		}
	})
	return to
}

// fromBowman reads m's arrays itself: that library's conversions leave
// duplicates and unsorted rows behind.
func fromBowman(m sparse.Sparser) spargo.Matrix {
	rows, cols := m.Dims()
	switch m := m.(type) {
	case *sparse.CSR:
		ptr, idx, val := compressed(m.RawMatrix())
		return fault.Must(csr.New(rows, cols, ptr, idx, val))
	case *sparse.CSC:
		ptr, idx, val := compressed(m.RawMatrix())
		return fault.Must(csc.New(rows, cols, ptr, idx, val))
	case *sparse.Vector:
		val, idx := m.RawVector()
		return fault.Must(csc.New(rows, 1, []int{0, len(val)}, indices(idx, rows), slices.Clone(val)))
	case *sparse.DIA:
		if rows == cols && m.NNZ() == rows {
			return diag.New(slices.Clone(m.Diagonal()))
		}
	}
	return fault.Must(spargo.ToCSR[float64](bowmanTriplets(m)))
}

func compressed(raw *blas.SparseMatrix) (ptr []int, idx []int32, val []float64) {
	if ptr = copyAs[int](raw.Indptr); len(ptr) == 0 { // the zero value, or made from nil arrays
		ptr = make([]int, raw.I+1)
	}
	return ptr, indices(raw.Ind, raw.J), copyAs[float64](raw.Data)
}

// indices narrows indices, which must lie in [0, n).
func indices(wide []int, n int) []int32 {
	if e := slices.IndexFunc(wide, func(k int) bool { return uint(k) >= uint(n) }); e >= 0 {
		fault.Raise(fault.ErrData, "entry %d has index %d, outside [0, %d)", e, wide[e], n)
	}
	return copyAs[int32](wide)
}

// bowmanTriplets guards the walk, because sparse.NewCOO neither compares the
// lengths of its arrays nor shows them.
func bowmanTriplets(m sparse.Sparser) *coo.Matrix[float64] {
	return triplets(m, func(fn func(i, j int, v float64)) {
		defer func() {
			switch r := recover().(type) {
			case nil:
			case runtime.Error:
				fault.Raise(fault.ErrData, "the matrix has fewer indices than its %d values", m.NNZ())
			default:
				panic(r)
			}
		}()
		m.DoNonZero(fn)
	})
}
