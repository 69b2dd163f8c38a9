package plan

import (
	"slices"

	"github.com/spargo-la/spargo/internal/expr"
	"github.com/spargo-la/spargo/internal/step"
	"github.com/spargo-la/spargo/internal/store"
	"github.com/spargo-la/spargo/promote"
)

func joinsDensely(k store.Kind) bool { return k == store.Dense || k == store.Zero }

// join returns the blocks of n in their places, in type t. If the consumer is
// sparse, dense blocks are not joined into a dense matrix first.
func (e *evaluator) join(n *expr.Node, t promote.Type, w want, sparse bool) *store.Matrix {
	var blocks []step.Block
	covered := 0
	for i, arg := range n.Args {
		if m := e.eval(arg, want{precision: w.precision, sparse: sparse}); m.Kind != store.Zero {
			blocks = append(blocks, step.Block{Matrix: m, Top: n.Layout.Corners[i][0], Left: n.Layout.Corners[i][1]})
			covered += m.Len
		}
	}
	switch {
	case len(blocks) == 0:
		return zero(n.Rows, n.Cols)
	case !slices.ContainsFunc(blocks, func(b step.Block) bool { return !isCompressed(b.Matrix) || b.Type != promote.Float16 }):
		return e.joinSparse(n.Rows, n.Cols, blocks, promote.Float16)
	case sparse || slices.ContainsFunc(blocks, func(b step.Block) bool { return !joinsDensely(b.Kind) }):
		return e.joinSparse(n.Rows, n.Cols, blocks, t)
	}
	c, k := e.newArray(store.Dense, n.Rows, n.Cols, t), e.dev.Kernels(t)
	if covered < c.Len {
		k.Set(c, 0)
	}
	for _, b := range blocks {
		b.Matrix = e.convert(b.Matrix, t)
		k.Paste(c, b)
	}
	return c
}

func (e *evaluator) joinSparse(rows, cols int, blocks []step.Block, t promote.Type) *store.Matrix {
	k, t := e.moves(t)
	(&store.Matrix{Kind: store.CSR, Type: t, Rows: rows, Cols: cols}).CheckSize(e.dev.Limit())
	var bands []step.Band
	for _, b := range blocks {
		switch b.Matrix = e.csr(b.Matrix, t, 0); {
		case b.Len == 0:
		case len(bands) > 0 && bands[len(bands)-1][0].Top == b.Top:
			bands[len(bands)-1] = append(bands[len(bands)-1], b)
		default:
			bands = append(bands, step.Band{b})
		}
	}
	if len(bands) == 0 {
		return e.dev.Empty(rows, cols, t)
	}
	return k.Join(rows, cols, bands)
}
