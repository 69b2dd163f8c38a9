package solve

import (
	"math"

	"github.com/spargo-la/spargo"
	"github.com/spargo-la/spargo/diag"
	"github.com/spargo-la/spargo/fill"
	"github.com/spargo-la/spargo/internal/cpu"
	"github.com/spargo-la/spargo/internal/elem"
	"github.com/spargo-la/spargo/internal/expr"
	"github.com/spargo-la/spargo/internal/fault"
	"github.com/spargo-la/spargo/internal/plan"
	"github.com/spargo-la/spargo/internal/space"
	"github.com/spargo-la/spargo/internal/store"
)

// ILU0 returns (L·U)⁻¹ for the triangles with a's pattern whose product equals a
// on that pattern, for vectors of like's type, length and device. It factors on
// the host, without exchanging rows, and solves on like's device.
//
// A zero or absent pivot is spargo.ErrSingular, and a row that is not finite is
// spargo.ErrData. Across MPI ranks, a is each rank's diagonal block.
func ILU0[V any](a spargo.Matrix, like V) (*Preconditioner[V], error) {
	return fromMatrix("ILU0", a, like, func(s, _ *space.Space, a spargo.Matrix) space.Operator {
		lu, breakdown := cpu.FactorIncomplete(onHost("ILU0", s, a), 0, 0)
		if breakdown != nil {
			fault.Check(pivotError("ILU0", breakdown))
		}
		return substitutions(s, unitLower(lu), spargo.Triu(expr.Stored(lu), 0))
	})
}

// IC0 is ILU0 with L·Lᴴ, for a Hermitian positive definite a, of which it uses the
// lower triangle.
//
// A pivot can turn out negative even then. IC0 then factors a + α·diag(a), with an
// α that doubles from 0.001 until all are positive. A diagonal that is not positive,
// or a pivot that no α up to the number of rows mends, is an error that names the row.
func IC0[V any](a spargo.Matrix, like V) (*Preconditioner[V], error) {
	return fromMatrix("IC0", a, like, func(s, _ *space.Space, a spargo.Matrix) space.Operator {
		below := spargo.Tril(expr.Stored(onHost("IC0", s, a)), 0)
		lu := factorPositive(onHost("IC0", s, spargo.Add(below, spargo.Adjoint(spargo.Tril(below, -1)))), s.Epsilon())
		roots := make([]float64, lu.Rows)
		for i, pivot := range fault.Must(spargo.Diagonal[float64](spargo.Real(expr.Stored(lu)), 0)) {
			roots[i] = math.Sqrt(pivot)
		}
		l := fault.Must(spargo.Eval(spargo.Mul(unitLower(lu), spargo.Convert(diag.New(roots), lu.Type.Real()))))
		return substitutions(s, l, spargo.Adjoint(l))
	})
}

// factorPositive factors a Hermitian matrix with the least shift, of those it tries,
// that leaves every pivot clear of rounding error.
func factorPositive(a *store.Matrix, epsilon float64) *store.Matrix {
	for i, v := range fault.Must(spargo.Diagonal[float64](spargo.Real(expr.Stored(a)), 0)) {
		if v <= 0 {
			fault.Check(pivotError("IC0", &cpu.Breakdown{Row: i, Pivot: complex(v, 0), Finite: true}))
		}
	}
	for shift := 0.0; ; shift = max(2*shift, 0.001) {
		lu, breakdown := cpu.FactorIncomplete(a, shift, 16*epsilon)
		if breakdown == nil {
			return lu
		}
		// With a shift of its size, a positive definite matrix has a dominant diagonal.
		if !breakdown.Finite || shift > float64(a.Rows) {
			fault.Check(pivotError("IC0", breakdown))
		}
	}
}

func pivotError(name string, b *cpu.Breakdown) error {
	switch {
	case !b.Finite:
		return fault.New(fault.ErrData, "%s: row %d of the factors is not finite", name, b.Row)
	case b.Pivot == 0:
		return fault.New(fault.ErrSingular, "%s: the pivot of row %d is zero or absent", name, b.Row)
	}
	return fault.New(fault.ErrData, "%s: the pivot of row %d is %g, so the matrix is not positive definite", name, b.Row, real(b.Pivot))
}

// onHost returns a as CSR in the precision of s. A real matrix stays real.
func onHost(name string, s *space.Space, a spargo.Matrix) *store.Matrix {
	t := s.Type()
	if !elem.Holds(t, a.Type()) {
		fault.Raise(fault.ErrType, "%s: %v vectors cannot hold a %v matrix", name, t, a.Type())
	}
	if !a.Type().IsComplex() {
		t = t.Real()
	}
	return plan.To(cpu.Device{}, expr.Of(a), store.CSR, t)
}

func unitLower(lu *store.Matrix) spargo.Matrix {
	return spargo.Add(spargo.Tril(expr.Stored(lu), -1), fill.Identity(lu.Rows))
}

// substitutions returns (lower·upper)⁻¹.
func substitutions(s *space.Space, lower, upper spargo.Matrix) space.Operator {
	forward, backward := s.Triangular(lower), s.Triangular(upper)
	return space.Operator{Apply: func(s *space.Space, y, x *space.Vector) {
		forward.Apply(s, y, x)
		backward.Apply(s, y, y)
	}}
}
