package solve

import (
	"cmp"

	"github.com/spargo-la/spargo"
	"github.com/spargo-la/spargo/internal/expr"
	"github.com/spargo-la/spargo/internal/multigrid"
	"github.com/spargo-la/spargo/internal/space"
)

// MultigridSettings tune Multigrid. Zero fields are defaults.
type MultigridSettings struct {
	// Threshold is the share of a row's strongest link that makes another strong
	// too, below 1. Rows are grouped along strong links. The default is 0.35.
	Threshold float64
	// Sweeps is the degree of the smoother before and after each coarse correction,
	// at most 8. The default is 2.
	Sweeps int
	// BlockSize is the number of consecutive rows that belong to one node, such as 3
	// for displacements in space. The default is 1.
	BlockSize int
	// NullSpace has in its columns the vectors that the matrix nearly annihilates,
	// such as the rigid motions in elasticity. The default is one for each of a
	// node's unknowns, which is 1 there at every node.
	NullSpace spargo.Matrix
}

// Multigrid returns one cycle of smoothed-aggregation multigrid, for vectors of like's
// type, length and device, where it is also built. It suits diffusion, elasticity
// and the like, definite or semidefinite, and is Hermitian if a is.
//
// A row with nonzeros but none on the diagonal is spargo.ErrSingular, and one that is
// not finite is spargo.ErrData. Across MPI ranks, a is each rank's diagonal block.
func Multigrid[V any](a spargo.Matrix, like V, settings *MultigridSettings) (*Preconditioner[V], error) {
	h := multigrid.Hierarchy{Settings: multigrid.Settings(*cmp.Or(settings, &MultigridSettings{}))}
	return fromMatrix("Multigrid", a, like, func(s, lasting *space.Space, a spargo.Matrix) space.Operator {
		return h.Cycle(s, lasting, expr.Of(a))
	})
}
