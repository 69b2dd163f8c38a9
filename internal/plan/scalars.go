package plan

import (
	"math/cmplx"
	"slices"

	"github.com/spargo-la/spargo/internal/elem"
	"github.com/spargo-la/spargo/internal/expr"
)

// tape records how the planner combines an expression's scalars, so that an
// Update can compute them again without planning again.
type tape struct {
	steps  []scalarStep
	values []coefficient
}

// coefficient is the value of a scalar.
type coefficient struct {
	value  complex128
	absent bool // a zero that takes its term's entries away, as it does on a diagonal in a kron
}

// scalar is a position on a tape.
type scalar int

// one is the first scalar on every tape.
const one scalar = 0

type scalarOp uint8

const (
	scalarConstant scalarOp = iota
	scalarOfNode
	scalarTimes
	scalarPlus
	scalarConj
	scalarReal
)

type scalarStep struct {
	op      scalarOp
	live    bool // it depends on a Scale
	complex bool // it may have an imaginary part
	removes bool // when it is zero, it is absent
	a, b    scalar
	node    *expr.Node
}

func newTape() *tape { return &tape{steps: []scalarStep{{}}, values: []coefficient{{value: 1}}} }

func (t *tape) record(s scalarStep, value coefficient) scalar {
	t.steps, t.values = append(t.steps, s), append(t.values, value)
	return scalar(len(t.steps) - 1)
}

func (t *tape) constant(c complex128) scalar {
	if c == 1 {
		return one
	}
	return t.record(scalarStep{complex: imag(c) != 0}, coefficient{value: c})
}

// of returns the scalar of a Scale or FixedScale node.
func (t *tape) of(n *expr.Node, v view) scalar {
	if n.Op != expr.OpScale {
		return t.seen(t.constant(n.Scalar), v)
	}
	s := scalarStep{op: scalarOfNode, live: true, complex: n.Elem.IsComplex(), removes: v.skipsZeros, node: n}
	return t.seen(t.record(s, s.given(n.Scalar)), v)
}

// seen returns a scalar from below a view as it is above.
func (t *tape) seen(s scalar, v view) scalar {
	if v.conj && t.steps[s].complex {
		return t.combine(scalarConj, s, one)
	}
	return s
}

// combine records an operation. Those with one operand take one as b.
func (t *tape) combine(op scalarOp, a, b scalar) scalar {
	x, y := t.steps[a], t.steps[b]
	s := scalarStep{op: op, live: x.live || y.live, complex: (x.complex || y.complex) && op != scalarReal, a: a, b: b}
	return t.record(s, s.apply(t.values))
}

func (t *tape) times(a, b scalar) scalar {
	if a == one || b == one {
		return max(a, b)
	}
	return t.combine(scalarTimes, a, b)
}

func (s scalarStep) given(c complex128) coefficient { return coefficient{c, s.removes && c == 0} }

func (s scalarStep) apply(values []coefficient) coefficient {
	switch a, b := values[s.a], values[s.b]; s.op {
	case scalarTimes:
		return coefficient{elem.Mul(a.value, b.value), a.absent || b.absent}
	case scalarPlus:
		return coefficient{a.value + b.value, a.absent && b.absent}
	case scalarConj:
		return coefficient{cmplx.Conj(a.value), a.absent}
	default:
		return coefficient{complex(real(a.value), 0), a.absent}
	}
}

// with returns the tape's values when some Scale nodes have new scalars.
func (t *tape) with(changed map[*expr.Node]complex128) []coefficient {
	values := slices.Clone(t.values)
	for i, s := range t.steps {
		if c, isNew := changed[s.node]; isNew {
			values[i] = s.given(c)
		} else if s.op > scalarOfNode {
			values[i] = s.apply(values)
		}
	}
	return values
}

func allFinite(values []coefficient) bool {
	return !slices.ContainsFunc(values, func(c coefficient) bool { return !isFinite(c.value) })
}

func isFinite(c complex128) bool { return !cmplx.IsInf(c) && !cmplx.IsNaN(c) }
