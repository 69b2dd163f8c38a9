package plan

import (
	"slices"

	"github.com/spargo-la/spargo/internal/expr"
	"github.com/spargo-la/spargo/internal/fault"
	"github.com/spargo-la/spargo/internal/store"
)

// facts is what is known of a node before anything is computed.
type facts struct {
	uses       int
	planned    bool       // the planner made it
	taken      bool       // a planned node has its first use
	entries    float64    // an estimate
	largest    float64    // the most entries in it or a node below it
	kind       store.Kind // CSR for any sparse kind
	mayVanish  bool       // it contains a pruned fill, which may prove a Zero and change kind
	scaled     bool       // it contains a Scale, whose scalar an Update may change
	hasKron    bool
	inKron     bool // it contains an atom that the normal form took out of a kron
	considered bool // its terms were found not worth assembling together
}

// isStructured reports whether the node may be a sum of Kronecker products.
func (f facts) isStructured() bool {
	return f.hasKron && !f.mayVanish && (f.kind == store.CSR || f.kind == store.Diag)
}

// survey counts one more use of n and, at the first, finds its facts.
func (e *evaluator) survey(n *expr.Node) {
	f, seen := e.facts[n]
	if !seen {
		for _, a := range n.Args {
			e.survey(a)
		}
		f = e.factsOf(n)
		if n.Op == expr.OpStored {
			e.leaves = append(e.leaves, n)
			if n.Stored.Owner != nil {
				fault.Check(n.Stored.Owner.Err())
			}
		}
	}
	f.uses++
	e.facts[n] = f
}

// know finds the facts of a node that the planner has made. That counts as a use
// of the planner's own nodes below it, but not of the user's.
func (e *evaluator) know(n *expr.Node) {
	if _, seen := e.facts[n]; seen {
		return
	}
	for _, a := range n.Args {
		e.know(a)
		if f := e.facts[a]; f.planned {
			if f.taken {
				f.uses++
			}
			f.taken = true
			e.facts[a] = f
		}
	}
	f := e.factsOf(n)
	f.uses, f.planned = 1, true
	e.facts[n] = f
}

// factsOf returns the facts that follow from those of n's operands.
func (e *evaluator) factsOf(n *expr.Node) facts {
	f := facts{kind: e.kindOf(n), scaled: n.Op == expr.OpScale, hasKron: n.Op == expr.OpKron}
	f.mayVanish = n.Op == expr.OpPrune && f.kind == store.Fill
	for i, a := range n.Args {
		arg := e.facts[a]
		f.scaled, f.hasKron, f.mayVanish = f.scaled || arg.scaled, f.hasKron || arg.hasKron, f.mayVanish || arg.mayVanish
		f.inKron, f.largest = f.inKron || arg.inKron, max(f.largest, arg.largest)
		switch {
		case n.Op == expr.OpWindow || n.Op == expr.OpSelect:
			f.entries = arg.entries * float64(n.Rows) / float64(max(a.Rows, 1))
		case i == 0 || n.Op == expr.OpAdd || n.Op == expr.OpJoin:
			f.entries += arg.entries
		case n.Op == expr.OpKron:
			f.entries *= arg.entries
		case n.Op == expr.OpMul:
			f.entries *= arg.entries / float64(max(a.Rows, 1))
		default:
			f.entries = min(f.entries, arg.entries)
		}
	}
	switch {
	case f.kind.IsDiagonal():
		f.entries = float64(n.Rows)
	case n.Op == expr.OpStored:
		f.entries = float64(n.Stored.Len)
	default:
		f.entries = min(f.entries, float64(n.Rows)*float64(n.Cols))
	}
	f.largest = max(f.largest, f.entries)
	return f
}

// kindOf returns the kind that follows from those of n's operands.
func (e *evaluator) kindOf(n *expr.Node) store.Kind {
	if n.Op == expr.OpStored {
		if n.Stored.Kind.IsSparse() {
			return store.CSR
		}
		return n.Stored.Kind
	}
	kind, dense := store.Zero, false
	for _, a := range n.Args {
		k := e.facts[a].kind
		if k == store.Zero && n.Op != expr.OpAdd && n.Op != expr.OpJoin {
			return store.Zero
		}
		kind, dense = max(kind, k), dense || k == store.Dense
	}
	switch {
	case n.Op == expr.OpKron && !kind.IsDiagonal(), n.Op == expr.OpPrune && kind.HasValues():
		return store.CSR
	case n.Op == expr.OpHadamard:
		return hadamardKind(e.facts[n.Args[0]].kind, e.facts[n.Args[1]].kind)
	case n.Op == expr.OpJoin && slices.ContainsFunc(n.Args, func(a *expr.Node) bool { return !joinsDensely(e.facts[a].kind) }):
		return store.CSR
	case n.Op == expr.OpSelect && kind.IsDiagonal():
		return store.CSR
	case n.Op == expr.OpWindow && kind.IsDiagonal():
		return windowKind(kind, n.Layout.Window)
	case dense:
		return store.Dense
	}
	return kind
}
