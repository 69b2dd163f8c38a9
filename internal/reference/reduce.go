package reference

import (
	"math"
	"math/cmplx"
	"slices"

	"github.com/spargo-la/spargo"
	"github.com/spargo-la/spargo/internal/store"
	"github.com/spargo-la/spargo/promote"
)

// Diagonal is Eval for spargo.Diagonal, as a dense column of type t.
func Diagonal(e *Expr, k int, t promote.Type) *Value {
	n := 0
	for i := range e.Rows {
		if k >= -i && k < e.Cols-i {
			n++
		}
	}
	return sums(e, t, n, func(i, j int) (int, bool) { return min(i, j), j-i == k })
}

// Trace is Diagonal for spargo.Trace.
func Trace(e *Expr, t promote.Type) *Value {
	return sums(e, t, 1, func(i, j int) (int, bool) { return 0, i == j })
}

// RowSums is Diagonal for spargo.RowSums.
func RowSums(e *Expr, t promote.Type) *Value {
	return sums(e, t, e.Rows, func(i, _ int) (int, bool) { return i, true })
}

// ColSums is Diagonal for spargo.ColSums.
func ColSums(e *Expr, t promote.Type) *Value {
	return sums(e, t, e.Cols, func(_, j int) (int, bool) { return j, true })
}

// sums returns a column of n sums, where target says which one an entry of e is in.
func sums(e *Expr, t promote.Type, n int, target func(i, j int) (sum int, counts bool)) *Value {
	return evaluate(e, t, false, func(_ arithmetic, v *Value) *Value {
		var terms []Entry
		for _, e := range v.Entries {
			if i, counts := target(e.Row, e.Col); counts {
				terms = append(terms, Entry{i, 0, e.Number})
			}
		}
		return newValue(store.Dense, n, 1, terms)
	})
}

// Norm is Eval for spargo.Norm, as a 1×1 dense matrix of float64.
func Norm(e *Expr, kind spargo.NormKind) *Value { return normIn(e, e.Type, kind) }

// normIn is Norm in a call of type t.
func normIn(e *Expr, t promote.Type, kind spargo.NormKind) *Value {
	v := evaluate(e, t, false, func(p arithmetic, v *Value) *Value {
		entries := summed(v.Entries)
		size := normOf(entries, kind, func(n Number) float64 { return cmplx.Abs(n.V) })
		// By the triangle inequality, the norm strays by at most that of the entries' errors.
		slack := normOf(entries, kind, func(n Number) float64 { return 2 * p.bound(n) })
		vague := e.Type.IsComplex() || slices.ContainsFunc(entries, func(e Entry) bool { return e.vague })
		n := Number{V: complex(size, 0), size: size, slack: slack, terms: float64(len(entries)), roundings: 4, vague: vague}
		return &Value{Kind: store.Dense, Rows: 1, Cols: 1, Entries: []Entry{{Number: n}}}
	})
	if v != nil {
		v.Type, v.computed.bits = promote.Float64, bitsOf(promote.Float64)
	}
	return v
}

func normOf(entries []Entry, kind spargo.NormKind, magnitude func(Number) float64) (largest float64) {
	sums := map[int]float64{}
	for n, e := range entries {
		switch size := magnitude(e.Number); kind {
		case spargo.NormOne:
			sums[e.Col] += size
		case spargo.NormInf:
			sums[e.Row] += size
		case spargo.NormMax:
			sums[n] = size
		case spargo.NormFrobenius:
			sums[0] += size * size
		}
	}
	for _, sum := range sums {
		largest = max(largest, sum)
	}
	if kind == spargo.NormFrobenius {
		return math.Sqrt(largest)
	}
	return largest
}

// EqualApprox returns what spargo.EqualApprox must, unless rounding decides it.
func EqualApprox(a, b *Expr, tol float64) (equal, decided bool) {
	if a.Rows != b.Rows || a.Cols != b.Cols {
		return false, true
	}
	var lo, hi [3]float64
	for i, e := range []*Expr{Sub(a, b), a, b} {
		v := normIn(e, promote.Result(a.Type, b.Type), spargo.NormMax)
		if v == nil || !v.isFinite() {
			return false, v != nil
		}
		least, most := v.computed.interval(v.Entries[0].Number, v.Type)
		lo[i], hi[i] = real(least), real(most)
	}
	equal = hi[0] <= tol*max(lo[1], lo[2], 0)
	return equal, equal || lo[0] > tol*max(hi[1], hi[2])
}
