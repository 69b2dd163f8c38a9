package plan

import (
	"slices"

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
	strategy   Strategy
	summands   []summand
	stages     []*stage // all that are not sums of chains
	merged     bool     // equal terms became one
	bakes      bool     // any of the scalars may be inside a formed matrix

	root     *expr.Node
	operands []*expr.Node
	facts    map[*expr.Node]facts
	tape     *tape
	values   []coefficient // of the tape's scalars, as of the last Update

	// baked has the nodes that went into a formed matrix with their scalars, and
	// leaves their loaded operands, so that forming it again uploads nothing.
	baked  map[*expr.Node]facts
	leaves map[*expr.Node]*store.Matrix
	// patterns is what Updates with new values have learnt.
	patterns Assembler
	applier  applier // kept, so that a product allocates nothing
}

// MulBlock sets y = n·x for blocks of k vectors, with no set-up.
func MulBlock(dev step.Device, y *store.Matrix, n *expr.Node, x *store.Matrix, k int) {
	op := lower(dev, n, y.Type, once, false)
	op.blocks(y, x, k)
	for _, leaf := range op.operands {
		needApart(y, leaf.Stored)
	}
	if !op.formOnce(dev) {
		op = lower(dev, n, y.Type, Assembled, false)
		op.formOnce(dev)
	}
	op.Apply(dev, y, 1, x, 0, k)
}

// formOnce is form for a single product.
func (op *Operator) formOnce(dev step.Device) bool {
	e := op.evaluator(dev)
	return allFinite(op.values) && !slices.ContainsFunc(op.stages, func(s *stage) bool {
		if s.sum != nil {
			return !op.buildSum(e, s.sum)
		}
		s.matrix = e.scoped(func() *store.Matrix { return e.summed(e.eval(s.node, op.want()), elem.Computed(op.vector)) })
		return op.isRegrouped(s) && !e.isFinite(s.matrix)
	})
}

// Prepare returns n as an operator on vectors of type t. At most one strategy may be given.
func Prepare(dev step.Device, n *expr.Node, t promote.Type, strategies ...Strategy) *Operator {
	strategy := append(slices.Clip(strategies), Automatic)[0]
	if len(strategies) > 1 || strategy < Automatic || strategy > Assembled {
		fault.Raise(fault.ErrData, "Prepare: %v is not one of Automatic, MatrixFree and Assembled", strategies)
	}
	return (&Operator{vector: t, strategy: strategy}).successor(dev, n)
}

// successor returns the operator for n, with what op has formed of it. Regrouping
// changes which entries are NaN, so an n that is not finite is assembled as written.
func (op *Operator) successor(dev step.Device, n *expr.Node) *Operator {
	mark := dev.Mark()
	next := lower(dev, n, op.vector, op.strategy, op.root != nil)
	if !next.form(dev, op) {
		dev.Release(mark, nil)
		next = lower(dev, n, op.vector, Assembled, false)
		next.form(dev, op)
		next.strategy = op.strategy
	}
	return next
}

func lower(dev step.Device, n *expr.Node, t promote.Type, strategy Strategy, updated bool) *Operator {
	e := newEvaluator(dev, n)
	needHolds(t, n)
	l := &lowering{normalizer: newNormalizer(e, elem.Computed(t).Real()), strategy: strategy, updated: updated}
	l.applying, l.tunable = true, strategy != once
	op := &Operator{Rows: n.Rows, Cols: n.Cols, vector: t, strategy: strategy, summands: l.summands(n, view{})}
	op.root, op.operands, op.facts, op.tape, op.values = n, e.leaves, e.facts, l.tape, l.values
	op.merged, op.bakes = l.merged, l.bakes
	eachLeafStage(op.summands, func(s *stage) { op.stages = append(op.stages, s) })
	return op
}

func (op *Operator) want() want { return want{precision: elem.Computed(op.vector).Real()} }

// evaluator returns the evaluator for the stages that are still to be formed.
func (op *Operator) evaluator(dev step.Device) *evaluator {
	e := newEvaluator(dev)
	for _, s := range op.stages {
		if s.matrix == nil && s.sum == nil {
			e.survey(s.node)
		}
	}
	return e
}

// isRegrouped reports whether a formed stage may differ from what the user wrote.
func (op *Operator) isRegrouped(s *stage) bool {
	return op.strategy != Assembled && (op.merged || op.facts[s.node].hasKron || op.facts[s.node].inKron)
}

// buildSum builds a Kronecker sum, and reports whether it is finite.
func (op *Operator) buildSum(e *evaluator, sum *kronSum) bool {
	// Atoms with a scalar inside are built where their operands are kept.
	onDevice := slices.ContainsFunc(sum.pieces(), func(n *expr.Node) bool { return op.facts[n].scaled })
	if !sum.build(e, op.values, onDevice && op.strategy != once) {
		return false
	}
	sum.Right = e.dev.Slice(sum.Right, false)
	return true
}

// form computes every stage, or takes it from old where that has the same one.
// It gives up, and reports false, at a regrouped value that is not finite.
func (op *Operator) form(dev step.Device, old *Operator) bool {
	if !allFinite(op.values) {
		return false
	}
	same, reused := comparison{}, make([]bool, len(op.stages))
	for i, s := range op.stages[:min(len(op.stages), len(old.stages))] {
		switch o := old.stages[i]; {
		case s.sum == nil && o.sum == nil && (o.finite || !op.isRegrouped(s)) && same.equal(s.node, o.node):
			s.matrix, s.finite, reused[i] = o.matrix, o.finite, true
		case s.sum != nil && o.sum != nil && s.sum.adopt(o.sum, same):
			s.sum, reused[i] = s.sum.refreshed(newEvaluator(dev), op.values), true
		}
	}
	e := op.evaluator(dev)
	op.keepLeaves(e, old)
	formed := map[*expr.Node]*stage{}
	for i, s := range op.stages {
		switch twin := formed[s.node]; {
		case reused[i]:
		case s.sum != nil:
			if !op.buildSum(e, s.sum) {
				return false
			}
		case twin != nil:
			s.matrix, s.finite = twin.matrix, twin.finite
		default:
			formed[s.node], s.matrix = s, e.scoped(func() *store.Matrix {
				m := e.eval(s.node, op.want())
				s.finite = op.isRegrouped(s) && e.isFinite(m)
				return op.pack(e, m)
			})
			if op.isRegrouped(s) && !s.finite {
				return false
			}
		}
	}
	return true
}

// keepLeaves finds the nodes whose scalars are baked in, and loads and keeps their operands.
func (op *Operator) keepLeaves(e *evaluator, old *Operator) {
	baked := newEvaluator(nil)
	for _, s := range op.stages {
		nodes := []*expr.Node{s.node}
		if s.sum != nil {
			nodes = s.sum.pieces()
		}
		for _, n := range nodes {
			if op.facts[n].scaled || op.bakes && s.sum == nil {
				baked.survey(n)
			}
		}
	}
	op.baked = baked.facts
	for _, n := range baked.leaves {
		m := old.leaves[n]
		if m == nil {
			m = e.dev.Load(n.Stored)
		}
		put(&op.leaves, n, m)
		e.share(sharedKey{node: n}, m)
	}
}

// pack returns m in the layout that is quickest to apply, and in its own type
// wherever that loses nothing.
func (op *Operator) pack(e *evaluator, m *store.Matrix) *store.Matrix {
	if !m.Kind.IsSparse() {
		return m
	}
	rows := e.summed(m, op.want().precision)
	if m.Kind == store.CSC {
		rows = e.csr(m, elem.Computed(m.Type), step.KeepZeros)
	}
	if rows.Len == m.Len { // sums of duplicates would need the call's precision
		rows = e.convert(rows, m.Type)
	}
	return e.dev.Slice(rows, true)
}

// Held returns the matrices that the operator needs.
func (op *Operator) Held() []*store.Matrix {
	held := op.patterns.Held()
	for _, s := range op.stages {
		if s.sum != nil {
			held = append(held, s.sum.held()...)
		} else {
			held = append(held, s.matrix)
		}
	}
	for _, m := range op.leaves {
		held = append(held, m)
	}
	return held
}
