// Package plan turns an expression into steps on a device. It is the one place
// that knows the algebra: which kind and type each operation yields, and how
// any pair of operands reduces to the few cases that package step declares.
//
// Its functions fail by fault.Raise.
package plan

import (
	"github.com/spargo-la/spargo/internal/elem"
	"github.com/spargo-la/spargo/internal/expr"
	"github.com/spargo-la/spargo/internal/fault"
	"github.com/spargo-la/spargo/internal/step"
	"github.com/spargo-la/spargo/internal/store"
	"github.com/spargo-la/spargo/promote"
)

// Check raises the first error in an expression, and computes nothing.
func Check(n *expr.Node) { newEvaluator(nil, n) }

// Eval returns n in its promoted type and the cheapest kind that holds it.
func Eval(dev step.Device, n *expr.Node) *store.Matrix {
	e := newEvaluator(dev, n)
	kind := e.sparseKind(n)
	m := e.eval(n, want{precision: elem.Computed(n.Elem).Real(), byColumn: kind == store.CSC})
	switch {
	case !m.Kind.HasValues():
		return e.convert(m, n.Elem)
	case !m.Kind.IsSparse():
		kind = m.Kind
	}
	return e.as(m, kind, elem.Stored(n.Elem))
}

// To returns n as a sparse or dense kind with values of type t.
func To(dev step.Device, n *expr.Node, kind store.Kind, t promote.Type) *store.Matrix {
	e := newEvaluator(dev, n)
	needHolds(t, n)
	header := &store.Matrix{Kind: kind, Type: t, Rows: n.Rows, Cols: n.Cols}
	if kind == store.Dense {
		header.Len = store.Times(n.Rows, n.Cols)
	}
	header.CheckSize(dev.Limit())
	return e.as(e.eval(n, want{elem.Computed(t).Real(), kind == store.CSC, kind.IsSparse()}), kind, t)
}

func needHolds(t promote.Type, n *expr.Node) {
	if !elem.Holds(t, n.Elem) {
		fault.Raise(fault.ErrType, "%v cannot hold a %v matrix; narrow it on purpose with Convert, Real or Imag", t, n.Elem)
	}
}

// sparseKind returns the kind that n has if it is sparse: that of a stored
// matrix under one-operand operations and under Hadamard with a dense one, and
// otherwise CSR.
func (e *evaluator) sparseKind(n *expr.Node) store.Kind {
	switch {
	case n.Op == expr.OpStored && n.Stored.Kind.IsSparse():
		return n.Stored.Kind
	case len(n.Args) == 1 && n.Op != expr.OpKron && n.Op != expr.OpJoin, n.Op == expr.OpHadamard && e.facts[n.Args[1]].kind == store.Dense:
		return e.sparseKind(n.Args[0])
	case n.Op == expr.OpHadamard && e.facts[n.Args[0]].kind == store.Dense:
		return e.sparseKind(n.Args[1])
	}
	return store.CSR
}
