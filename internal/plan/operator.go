package plan

import (
	"fmt"
	"strings"

	"github.com/spargo-la/spargo/internal/elem"
	"github.com/spargo-la/spargo/internal/expr"
	"github.com/spargo-la/spargo/internal/fault"
	"github.com/spargo-la/spargo/internal/step"
	"github.com/spargo-la/spargo/internal/store"
	"github.com/spargo-la/spargo/promote"
)

// Operator is an expression made ready to act on vectors of one type.
type Operator struct {
	Rows, Cols int
	vector     promote.Type
	terms      []term
	stored     []*factor
	// leaves are the loaded operands of factors that a new scalar would change.
	leaves map[*expr.Node]*store.Matrix
}

// MulBlock sets y = n·x for blocks of k vectors, with no set-up.
func MulBlock(dev step.Device, y *store.Matrix, n *expr.Node, x *store.Matrix, k int) {
	op := lower(dev, n, y.Type, false)
	op.blocks(y, x, k)
	e := op.evaluator(dev)
	for leaf := range e.facts {
		if leaf.Op == expr.OpStored {
			needApart(y, leaf.Stored)
		}
	}
	for _, f := range op.stored {
		f.matrix = e.scoped(func() *store.Matrix { return e.summed(e.eval(f.node, op.want()), elem.Computed(y.Type)) })
	}
	op.Apply(dev, y, 1, x, 0, k)
}

// Prepare returns n as an operator on vectors of type t.
func Prepare(dev step.Device, n *expr.Node, t promote.Type) *Operator {
	return lower(dev, n, t, true).form(dev, &Operator{})
}

// Update returns n as an operator like op, reusing what has not changed.
func (op *Operator) Update(dev step.Device, n *expr.Node) *Operator {
	next := lower(dev, n, op.vector, true)
	if next.Rows != op.Rows || next.Cols != op.Cols {
		fault.Raise(fault.ErrShape, "Update: the operand is %d×%d, but the operator is %d×%d", n.Rows, n.Cols, op.Rows, op.Cols)
	}
	return next.form(dev, op)
}

func lower(dev step.Device, n *expr.Node, t promote.Type, merge bool) *Operator {
	l := lowering{newEvaluator(dev, n), merge}
	needHolds(t, n)
	op := &Operator{Rows: n.Rows, Cols: n.Cols, vector: t, terms: l.terms(n, view{scale: 1})}
	eachStored(op.terms, func(f *factor) { op.stored = append(op.stored, f) })
	return op
}

func (op *Operator) want() want { return want{precision: elem.Computed(op.vector).Real()} }

// evaluator returns the evaluator for the factors that have no matrix yet.
func (op *Operator) evaluator(dev step.Device) *evaluator {
	var roots []*expr.Node
	for _, f := range op.stored {
		if f.matrix == nil {
			roots = append(roots, f.node)
		}
	}
	return newEvaluator(dev, roots...)
}

// form gives every stored factor its matrix, from old where that has the same one.
func (op *Operator) form(dev step.Device, old *Operator) *Operator {
	same := comparison{}
	for i, f := range op.stored[:min(len(op.stored), len(old.stored))] {
		if same.equal(f.node, old.stored[i].node) {
			f.matrix = old.stored[i].matrix
		}
	}
	e := op.evaluator(dev)
	op.keepLeaves(e, old)
	formed := map[*expr.Node]*store.Matrix{}
	for _, f := range op.stored {
		if f.matrix != nil {
			continue
		}
		if formed[f.node] == nil {
			formed[f.node] = e.scoped(func() *store.Matrix { return op.pack(e, f.node) })
		}
		f.matrix = formed[f.node]
	}
	return op
}

// keepLeaves loads and keeps the operands of factors with a scalar inside, so
// that forming them again uploads nothing.
func (op *Operator) keepLeaves(e *evaluator, old *Operator) {
	all, scaled := newEvaluator(nil), newEvaluator(nil)
	for _, f := range op.stored {
		if all.survey(f.node).scaled {
			scaled.survey(f.node)
		}
	}
	op.leaves = map[*expr.Node]*store.Matrix{}
	for n := range scaled.facts {
		if n.Op != expr.OpStored {
			continue
		}
		if op.leaves[n] = old.leaves[n]; op.leaves[n] == nil {
			op.leaves[n] = e.dev.Load(n.Stored)
		}
		e.share(sharedKey{node: n}, op.leaves[n])
	}
}

// pack returns n's value in the layout that is quickest to apply, and in n's
// own type wherever that loses nothing.
func (op *Operator) pack(e *evaluator, n *expr.Node) *store.Matrix {
	m := e.eval(n, op.want())
	if m.Kind != store.COO && m.Kind != store.CSC {
		return m
	}
	rows := e.summed(m, op.want().precision)
	if m.Kind == store.CSC {
		rows = e.csr(m, elem.Computed(m.Type), step.KeepZeros)
	}
	if rows.Len < m.Len { // sums of duplicates need the call's precision
		return rows
	}
	return e.convert(rows, m.Type)
}

// Held returns the matrices that the operator needs.
func (op *Operator) Held() []*store.Matrix {
	held := make([]*store.Matrix, 0, len(op.stored)+len(op.leaves))
	for _, f := range op.stored {
		held = append(held, f.matrix)
	}
	for _, m := range op.leaves {
		held = append(held, m)
	}
	return held
}

// Explain lists the terms, with the layout and routine of each factor.
func (op *Operator) Explain(dev step.Device) string {
	var text strings.Builder
	fmt.Fprintf(&text, "%d×%d operator on %v vectors\n", op.Rows, op.Cols, op.vector)
	explain(&text, dev.Kernels(elem.Computed(op.vector)), op.terms, "")
	return text.String()
}

func explain(text *strings.Builder, k step.Kernels, terms []term, indent string) {
	for _, t := range terms {
		fmt.Fprintf(text, "%s+ %v\n", indent, t.scale)
		for _, f := range t.factors {
			switch m := f.matrix; {
			case m == nil:
				fmt.Fprintf(text, "%s  × the sum of\n", indent)
				explain(text, k, f.terms, indent+"    ")
			case m.Len == 0:
				fmt.Fprintf(text, "%s  × %v\n", indent, m)
			default:
				fmt.Fprintf(text, "%s  × %v: %s\n", indent, m, k.Explain(m))
			}
		}
	}
}
