package engine

import (
	"github.com/spargo-la/spargo/gpu/internal/kernels"
	"github.com/spargo-la/spargo/internal/elem"
	"github.com/spargo-la/spargo/internal/step"
	"github.com/spargo-la/spargo/internal/store"
	"github.com/spargo-la/spargo/promote"
)

// Coarsening returns multigrid's steps on type t.
func (c *Call) Coarsening(t promote.Type) step.Coarsening { return coarsening{typed{c, t}} }

type coarsening struct{ typed }

// Transpose always sorts: loading the vendor's library takes longer than a whole set-up.
func (k coarsening) Transpose(m *store.Matrix) *store.Matrix {
	return k.compressRows(k.sortByRow(k.Expand(m).T()))
}

func (k coarsening) coarsener(name string) kernel { return k.kernel(kernels.Coarsen, name) }

// launchRows launches a kernel whose last argument is log₂ of the lanes that share a row of a.
func (k coarsening) launchRows(name string, a *store.Matrix, args ...any) {
	shift := k.groupShift(a.Len/max(a.Rows, 1)/4, 0)
	k.launch(k.coarsener(name), blocksFor(a.Rows<<shift, 1), append(args, shift)...)
}

func (k coarsening) OnHost(m *store.Matrix) *store.Matrix { return k.download(m) }

func (k coarsening) RowSizes(a *store.Matrix) (sizes *store.Matrix, unfit int) {
	sizes, unfitTail := k.NewValues(store.Header(store.Diag, a.Rows, a.Rows), k.t), k.zeroed(8)
	k.launchRows("row_sizes", a, sizes.Val, unfitTail, a)
	return sizes, a.Rows - read[int](k.Call, unfitTail, 1)[0]
}

func (k coarsening) Reciprocals(x *store.Matrix, root bool, tol float64, scale *store.Matrix) *store.Matrix {
	y := k.NewValues(x, k.t)
	k.launch(k.coarsener("reciprocals"), blocksFor(x.Len, mapItems), y.Val, x.Val, x.Len, root, tol, scale.Val)
	return y
}

func (k coarsening) DropWeak(a, w *store.Matrix, threshold float64) *store.Matrix {
	nodes := []any{k.alloc(8 * a.Rows), k.alloc(8 * a.Rows), k.alloc(elem.Size(k.t) * a.Rows)}
	k.launch(k.coarsener("weigh_nodes"), blocksFor(a.Rows, 1), nodes, w.Val, a.Rows)
	k.launchRows("least_pulls", a, nodes, a, threshold)
	kept, count := k.mark(a.Len, func(set marks) { k.launch(k.coarsener("mark_strong"), k.entryBlocks(a.Len), set, nodes, a) })
	if count == a.Len {
		return a
	}
	strong := k.keepMarked(a, kept, count, false)
	k.launchRows("lump_weak", a, strong, a, kept)
	return strong
}

// Aggregate takes roots in an order that looks random, so that few rounds decide them all.
func (k coarsening) Aggregate(strong, a *store.Matrix, reach int) *store.Matrix {
	n := a.Rows
	keys, groups, spare := k.alloc(4*n), k.alloc(4*n), k.alloc(4*n)
	k.findRoots(keys, [2]store.Array{groups, spare}, strong, reach)
	roots, count := k.mark(n, func(set marks) { k.launch(k.coarsener("mark_roots"), blocksFor(n, 1), set, keys, n) })
	k.launch(k.coarsener("number_roots"), blocksFor(n, 1), groups, roots, n)
	for distance := range reach + 1 {
		links := strong
		if distance == reach {
			links = a
		}
		k.launchRows("join_groups", links, spare, groups, links)
		groups, spare = spare, groups
	}
	grouped, members := k.mark(n, func(set marks) { k.launch(k.coarsener("mark_grouped"), blocksFor(n, 1), set, groups, n) })
	c := k.newCSR(n, count, members, k.t)
	k.launch(k.coarsener("write_groups"), blocksFor(n+1, 1), c, groups, grouped)
	return c
}

func (k coarsening) findRoots(keys store.Array, scratch [2]store.Array, strong *store.Matrix, reach int) {
	const roundsPerRead = 4
	undecided := k.zeroed(8)
	k.launch(k.coarsener("draw_keys"), blocksFor(strong.Rows, 1), keys, strong)
	for round := 1; ; round++ {
		spread := keys
		for distance := range reach - 1 {
			k.launchRows("spread_keys", strong, scratch[distance%2], spread, strong)
			spread = scratch[distance%2]
		}
		k.launchRows("decide_roots", strong, keys, undecided, round, spread, strong)
		if round%roundsPerRead == 0 && read[int](k.Call, undecided, 1)[0] < round {
			return
		}
	}
}

func (k coarsening) Smooth(t *store.Matrix, omega float64, w, a *store.Matrix) *store.Matrix {
	damped := k.NewValues(w, k.t)
	k.Axpby(damped, complex(-omega, 0), w, 0)
	return k.Add(k.ScaleRows(damped, k.Mul(a, t)), t)
}

// Galerkin starts from the right, where a stencil's short rows suit merging.
func (k coarsening) Galerkin(r, a, p *store.Matrix) *store.Matrix { return k.Mul(r, k.Mul(a, p)) }
