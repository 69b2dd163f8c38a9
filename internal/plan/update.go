package plan

import (
	"reflect"
	"slices"

	"github.com/spargo-la/spargo/internal/expr"
	"github.com/spargo-la/spargo/internal/fault"
	"github.com/spargo-la/spargo/internal/step"
)

// Update makes op apply n, reusing what has not changed. After a failure op is as it was.
func (op *Operator) Update(dev step.Device, n *expr.Node) {
	fault.Check(n.Err)
	if n.Rows != op.Rows || n.Cols != op.Cols {
		fault.Raise(fault.ErrShape, "Update: the operand is %d×%d, but the operator is %d×%d", n.Rows, n.Cols, op.Rows, op.Cols)
	}
	if changed, ok := op.newScalars(n); ok && op.rescale(dev, op.tape.with(changed)) {
		return
	}
	r := &replay{Device: dev, old: op.patterns.records}
	next := op.successor(r, n)
	next.patterns.records = r.records
	*op = *next
}

// rescale gives the operator's scalars new values, if they are finite.
func (op *Operator) rescale(dev step.Device, values []coefficient) bool {
	if !allFinite(values) {
		return false
	}
	sums := make([]*kronSum, len(op.stages))
	for i, s := range op.stages {
		if s.sum != nil {
			sums[i] = s.sum.refreshed(&evaluator{dev: dev}, values)
		}
	}
	for i, s := range op.stages {
		s.sum = sums[i]
	}
	op.values = values
	return true
}

// newScalars returns the Scale nodes of the operator's expression that have
// other scalars in n, if n differs in nothing else and none of them is baked in.
// It looks only at the nodes of n that are new.
func (op *Operator) newScalars(n *expr.Node) (changed map[*expr.Node]complex128, ok bool) {
	type partner struct {
		node *expr.Node
		uses int
	}
	partners := map[*expr.Node]partner{}
	var match func(old, n *expr.Node) bool
	match = func(old, n *expr.Node) bool {
		if old == n {
			return true
		}
		p := partners[old]
		if partners[old] = (partner{n, p.uses + 1}); p.node != nil {
			return p.node == n
		}
		if old.Op == expr.OpScale && old.Scalar != n.Scalar {
			if _, isBaked := op.baked[old]; isBaked || op.bakes {
				return false
			}
			put(&changed, old, n.Scalar)
		}
		return alike(old, n) && (old.Op == expr.OpScale || old.Scalar == n.Scalar) && slices.EqualFunc(old.Args, n.Args, match)
	}
	if !match(op.root, n) {
		return nil, false
	}
	for old, p := range partners {
		if p.uses != op.facts[old].uses && op.facts[old].scaled { // n also uses the old node
			return nil, false
		}
	}
	for _, leaf := range op.operands {
		if leaf.Stored.Owner != nil {
			fault.Check(leaf.Stored.Owner.Err())
		}
	}
	return changed, true
}

// alike reports whether two nodes do the same, scalars and arguments aside.
func alike(a, b *expr.Node) bool {
	switch {
	case a.Op != b.Op || a.Elem != b.Elem || a.Rows != b.Rows || a.Cols != b.Cols:
		return false
	case a.Op == expr.OpStored: // arrays wrapped anew may have been refilled
		return !a.Stored.Kind.HasValues() && *a.Stored == *b.Stored
	}
	return a.Layout == b.Layout || reflect.DeepEqual(a.Layout, b.Layout)
}

// comparison tells whether two expressions are the same operations on the same
// operands. It remembers its answers, because expressions share nodes.
type comparison map[[2]*expr.Node]bool

func (c comparison) equal(a, b *expr.Node) bool {
	if a == b {
		return true
	}
	pair := [2]*expr.Node{a, b}
	same, known := c[pair]
	if !known {
		same = alike(a, b) && a.Scalar == b.Scalar && slices.EqualFunc(a.Args, b.Args, c.equal)
		c[pair] = same
	}
	return same
}

// adopt takes over old's matrices if it has the same pieces, and reports whether it did.
func (s *kronSum) adopt(old *kronSum, same comparison) bool {
	fits := func(h, o *half) bool {
		return slices.Equal(h.starts, o.starts) && slices.EqualFunc(h.pieces, o.pieces, same.equal)
	}
	if s.t != old.t || s.LeftOnly != old.LeftOnly || s.RightOnly != old.RightOnly || !fits(&s.left, &old.left) || !fits(&s.right, &old.right) {
		return false
	}
	s.KronSum, s.left.matrices, s.right.matrices = old.KronSum, old.left.matrices, old.right.matrices
	return true
}
