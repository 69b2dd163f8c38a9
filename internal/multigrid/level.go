package multigrid

import (
	"math/cmplx"

	"github.com/spargo-la/spargo/internal/expr"
	"github.com/spargo-la/spargo/internal/fault"
	"github.com/spargo-la/spargo/internal/plan"
	"github.com/spargo-la/spargo/internal/step"
	"github.com/spargo-la/spargo/internal/store"
	"github.com/spargo-la/spargo/promote"
)

const (
	// denseRows is the most rows that are inverted, which takes the host a few milliseconds.
	denseRows = 200
	// interpolationDamping is above the usual 4/3, since weights overestimate the spectrum.
	interpolationDamping = 1.5
)

// builder makes levels whose matrices have type t.
type builder struct {
	dev step.Device
	step.Coarsening
	t promote.Type
	Settings
}

// grid is what a level is made from.
type grid struct {
	a *store.Matrix
	// bulk is the size that each row would have if nothing had cancelled on the
	// way from the finest level. A row that is tiny beside it is rounding error.
	bulk    *store.Matrix
	block   int             // the rows of one node
	vectors []*store.Matrix // that a nearly annihilates; with none, each unknown of the nodes is constant
}

func (b builder) finest(n *expr.Node) *grid {
	g := &grid{a: plan.To(b.dev, n, store.CSR, b.t), block: b.BlockSize}
	if b.NullSpace != nil {
		g.vectors = b.columns(expr.Of(b.NullSpace))
	}
	return g
}

// noise is the share of a row's bulk that rounding can account for.
func (b builder) noise() float64 {
	if b.t.Real() == promote.Float32 {
		return 0x1p-22
	}
	return 0x1p-48
}

// coarsening gives g's level its transfers, and returns the next grid without its
// matrix and bulk, or nil if there is none.
type coarsening func(l *Level, g *grid) *grid

// level returns g's level, and the next grid if there is one.
func (b builder) level(g *grid, coarsen coarsening) (l Level, next *grid) {
	sizes, unfit := b.RowSizes(g.a)
	if g.bulk == nil { // the user's own matrix
		if unfit < g.a.Rows {
			b.reject(sizes, unfit)
		}
		g.bulk = b.part(column(sizes), step.Magnitude)
	}
	if g.a.Rows <= denseRows {
		return Level{A: g.a, Inverse: b.dev.Load(pseudoInverse(b.OnHost(g.a), b.OnHost(g.bulk), b.noise()))}, nil
	}
	l = Level{A: g.a, Weights: b.Reciprocals(sizes, false, b.noise(), g.bulk), Skewed: b.isSkewed(g.a)}
	if next = coarsen(&l, g); next != nil {
		next.bulk = b.times(l.gather, g.bulk)
		next.a = b.scoped(func() *store.Matrix { return b.Galerkin(l.Restrict, g.a, l.Prolong) })
	}
	return l, next
}

// coarsen is the coarsening that groups g's nodes.
func (b builder) coarsen(l *Level, g *grid) *grid {
	groups, smoother := b.group(g, l.Weights)
	if rows := groups.Cols * max(len(g.vectors), g.block); rows == 0 || rows > g.a.Rows/10*9 {
		return nil
	}
	tentative, next := b.tentative(g, groups)
	l.gather = b.scoped(func() *store.Matrix { return b.Transpose(b.squares(tentative)) })
	if !l.Skewed {
		l.Prolong = b.scoped(func() *store.Matrix { return b.Smooth(tentative, interpolationDamping, l.Weights, smoother) })
		l.Restrict = b.adjoint(l.Prolong)
	}
	if l.Skewed || b.fillsIn(*l) {
		l.Prolong, l.Restrict = tentative, b.adjoint(tentative)
	}
	return next
}

// reject raises the error for a row that RowSizes found unfit.
func (b builder) reject(sizes *store.Matrix, row int) {
	if size := widened(b.OnHost(sizes))[row]; cmplx.IsNaN(size) || cmplx.IsInf(size) {
		fault.Raise(fault.ErrData, "Multigrid: row %d is not finite", row)
	}
	fault.Raise(fault.ErrSingular, "Multigrid: the diagonal of row %d is zero or absent", row)
}

// group returns the groups of g's nodes, and the matrix to smooth them with.
func (b builder) group(g *grid, weights *store.Matrix) (groups, smoother *store.Matrix) {
	links, isScalar := g.a, g.block == 1 && g.vectors == nil
	if !isScalar {
		links, weights = b.nodeLinks(g)
	}
	strong, reach := b.scoped(func() *store.Matrix { return b.DropWeak(links, weights, b.Threshold) }), 2
	if strong.Len == links.Len && links.Len <= 7*links.Rows {
		reach = 3 // or an even, thin stencil would get small groups, and a next level as costly as itself
	}
	groups = b.scoped(func() *store.Matrix { return b.Aggregate(strong, links, reach) })
	if !isScalar { // dropping weak entries keeps the image of a constant, but of no other vector
		return groups, g.a
	}
	return groups, strong
}
