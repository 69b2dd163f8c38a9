package cpu

import (
	"slices"

	"github.com/spargo-la/spargo/internal/elem"
	"github.com/spargo-la/spargo/internal/store"
)

// Breakdown is the first row at which a factorisation cannot go on.
type Breakdown struct {
	Row    int
	Pivot  complex128 // 0 if it is absent
	Finite bool       // the whole row is
}

// FactorIncomplete returns L − I + U on the pattern of a square CSR matrix a, such
// that L·U agrees there with a + shift·diag(a). A pivot must not be zero; if least
// is positive, its real part must exceed least times a's diagonal.
func FactorIncomplete(a *store.Matrix, shift, least float64) (*store.Matrix, *Breakdown) {
	return kernelsOf(a.Type).(factoring).factorIncomplete(a, shift, least)
}

type factoring interface {
	factorIncomplete(a *store.Matrix, shift, least float64) (*store.Matrix, *Breakdown)
}

func (k kernels[T]) factorIncomplete(a *store.Matrix, shift, least float64) (*store.Matrix, *Breakdown) {
	lu := Device{}.NewValues(a, a.Type)
	ptr, idx, val := k.arrays(lu)
	copy(val, store.View[T](a.Val))
	// at has the latest position of each column, which is stale if it is before the row in hand.
	pivots, at := store.Unwritten[int](a.Rows), slices.Repeat([]int{-1}, a.Rows)
	for i := range a.Rows {
		first, end := ptr[i], ptr[i+1]
		for e := first; e < end; e++ {
			at[idx[e]] = e
		}
		if pivots[i] = at[i]; pivots[i] < first {
			return nil, &Breakdown{Row: i, Finite: true}
		}
		diagonal := val[pivots[i]]
		if shift != 0 {
			val[pivots[i]] *= fromReal[T](1 + shift)
		}
		for e := first; e < pivots[i]; e++ {
			pivot := pivots[idx[e]]
			val[e] /= val[pivot]
			eliminate(idx, val, at, e, end, pivot, ptr[idx[e]+1])
		}
		pivot, finite := val[pivots[i]], !slices.ContainsFunc(val[first:end], func(v T) bool { return v-v != 0 })
		if !finite || pivot == 0 || least > 0 && realPart(pivot) <= least*realPart(diagonal) {
			return nil, &Breakdown{i, elem.Widen(pivot), finite}
		}
	}
	return lu, nil
}

// eliminate subtracts val[e] times the entries after a pivot from those after e,
// where both have a column. It walks the shorter run, so that one huge row or
// column costs linear time.
func eliminate[T elem.Number](idx []int32, val []T, at []int, e, end, pivot, pivotEnd int) {
	if pivotEnd-pivot <= 8*(end-e) {
		for q := pivot + 1; q < pivotEnd; q++ {
			if p := at[idx[q]]; p > e {
				val[p] -= times(val[e], val[q])
			}
		}
		return
	}
	for p := e + 1; p < end; p++ {
		if q, found := slices.BinarySearch(idx[pivot:pivotEnd], idx[p]); found {
			val[p] -= times(val[e], val[pivot+q])
		}
	}
}
