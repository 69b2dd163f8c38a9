package solve

import (
	"math/cmplx"

	"github.com/spargo-la/spargo"
	"github.com/spargo-la/spargo/internal/fault"
	"github.com/spargo-la/spargo/internal/space"
)

// Jacobi returns the inverse of a's diagonal, for vectors of like's type, length and
// device. It does not form a. A zero on the diagonal is spargo.ErrSingular.
//
// Across MPI ranks, a is each rank's diagonal block.
func Jacobi[V any](a spargo.Matrix, like V) (*Preconditioner[V], error) {
	return fromMatrix("Jacobi", a, like, func(s, _ *space.Space, a spargo.Matrix) space.Operator {
		inverse := s.Diagonal(a)
		size := s.Norm(inverse)
		if s.Invert(inverse, inverse); !isFinite(size + s.Norm(inverse)) {
			fault.Check(badDiagonal(a))
		}
		return space.Operator{Apply: func(s *space.Space, y, x *space.Vector) { s.Multiply(y, inverse, x) }}
	})
}

func badDiagonal(a spargo.Matrix) error {
	diagonal, worst := fault.Must(spargo.Diagonal[complex128](a, 0)), 0
	for i, v := range diagonal {
		if cmplx.IsNaN(v) || cmplx.IsInf(v) {
			return fault.New(fault.ErrData, "Jacobi: the diagonal of row %d is not finite", i)
		}
		if cmplx.Abs(v) < cmplx.Abs(diagonal[worst]) {
			worst = i
		}
	}
	return fault.New(fault.ErrSingular, "Jacobi: the diagonal of row %d has magnitude %g, and so no inverse", worst, cmplx.Abs(diagonal[worst]))
}
