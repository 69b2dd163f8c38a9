package multigrid

import (
	"math"

	"github.com/spargo-la/spargo/internal/elem"
	"github.com/spargo-la/spargo/internal/expr"
	"github.com/spargo-la/spargo/internal/fault"
	"github.com/spargo-la/spargo/internal/plan"
	"github.com/spargo-la/spargo/internal/step"
	"github.com/spargo-la/spargo/internal/store"
)

// columns returns the columns of the user's null space, with no value past 1.
func (b builder) columns(n *expr.Node) (vectors []*store.Matrix) {
	all := b.Compress(b.part(plan.To(b.dev, n, store.Dense, elem.Computed(n.Elem)), step.Whole), step.KeepZeros)
	for c := range n.Cols {
		v := b.part(column(b.PickCols(all, []int32{int32(c)})), step.Whole)
		switch largest := real(b.dev.Reduce(v, step.Largest, 1)); {
		case !(largest <= math.MaxFloat64):
			fault.Raise(fault.ErrData, "Multigrid: column %d of NullSpace is not finite", c)
		case largest > 0:
			b.Axpby(v, complex(1/largest, 0), v, 0)
		}
		vectors = append(vectors, v)
	}
	return vectors
}

// nodeLinks returns the matrix with a row for each of g's nodes, whose entries are
// the sums of magnitudes in a's blocks, and the weights that make each a pull.
func (b builder) nodeLinks(g *grid) (links, weights *store.Matrix) {
	nodes := g.a.Rows / g.block
	links = b.scoped(func() *store.Matrix {
		spread := b.Kron(b.ones(store.Diag, nodes, nodes), b.ones(store.Dense, g.block, 1))
		return b.Mul(b.Transpose(spread), b.Mul(b.part(g.a, step.Magnitude), spread))
	})
	sizes, _ := b.RowSizes(links)
	weights = b.Reciprocals(sizes, false, 0, sizes)
	b.Axpby(weights, -1, weights, 0)
	return links, weights
}

// tentative returns the prolongator that gives each group of nodes its own piece
// of each of g's vectors, and the grid that it comes from.
func (b builder) tentative(g *grid, groups *store.Matrix) (*store.Matrix, *grid) {
	switch {
	case g.vectors != nil:
		return b.orthonormal(b.Kron(groups, b.ones(store.Dense, g.block, 1)), g.vectors)
	case g.block > 1:
		groups = b.Kron(groups, b.ones(store.Diag, g.block, g.block))
	}
	return groups, &grid{block: g.block}
}

// orthonormal runs Gram–Schmidt on the vectors in all groups of rows at once. A
// piece that depends on earlier ones becomes a column of zeros.
func (b builder) orthonormal(groups *store.Matrix, vectors []*store.Matrix) (*store.Matrix, *grid) {
	k, sums := len(vectors), b.Transpose(groups)
	dots := func(x, y *store.Matrix) *store.Matrix { return b.times(sums, b.Zip(step.Times, b.conj(x), y)) }
	scaled := func(v, factors *store.Matrix) *store.Matrix { return b.Zip(step.Times, v, b.times(groups, factors)) }
	var basis []*store.Matrix
	tentative := b.dev.Empty(groups.Rows, groups.Cols*k, b.t)
	mark := b.dev.Mark()
	for c, v := range vectors {
		q := b.scoped(func() *store.Matrix {
			q := b.part(v, step.Whole)
			for range 2 { // once leaves the rounding errors of a dependent piece
				for _, earlier := range basis {
					b.Axpby(q, -1, scaled(earlier, dots(earlier, q)), 1)
				}
			}
			return scaled(q, b.Reciprocals(dots(q, q), true, math.Pow(b.noise(), 1.5), dots(v, v)))
		})
		basis = append(basis, q)
		unit := b.PickRows(b.ones(store.Diag, k, k), []int32{int32(c)})
		tentative = b.Add(tentative, b.ScaleRows(diagonal(q), b.Kron(groups, unit)))
	}
	b.dev.Release(mark, tentative)
	next, adjoint := &grid{block: k}, b.adjoint(tentative)
	for _, v := range vectors {
		next.vectors = append(next.vectors, b.times(adjoint, v))
	}
	return tentative, next
}
