package plan

import (
	"github.com/spargo-la/spargo/internal/elem"
	"github.com/spargo-la/spargo/internal/expr"
	"github.com/spargo-la/spargo/internal/fault"
	"github.com/spargo-la/spargo/internal/step"
	"github.com/spargo-la/spargo/internal/store"
	"github.com/spargo-la/spargo/promote"
)

// Map returns n in type t with a user's function applied to its entries. apply
// writes y's values from those of x, which has y's pattern, is not empty, and
// stores each entry exactly once.
func Map(dev step.Device, n *expr.Node, t promote.Type, apply func(y, x *store.Matrix)) *store.Matrix {
	e := newEvaluator(dev, n)
	needHolds(t, n)
	x := e.scoped(func() *store.Matrix { return e.eachEntryOnce(n, t) })
	if x.Kind == store.Zero {
		return x
	}
	y := dev.NewValues(x, t)
	if y.Len > 0 {
		apply(y, x)
	}
	return y
}

// eachEntryOnce evaluates n so that values and entries correspond one to one.
func (e *evaluator) eachEntryOnce(n *expr.Node, t promote.Type) *store.Matrix {
	kind, computed := e.sparseKind(n), elem.Computed(t)
	m := e.eval(n, want{precision: computed.Real(), byColumn: kind == store.CSC})
	switch {
	case m.Kind == store.Fill:
		return e.as(e.convert(m, t), store.Diag, t)
	case !m.Kind.IsSparse():
		return e.convert(m, t)
	case m.Kind == store.COO && kind == store.COO:
		// Triplets with no duplicates keep their order and share their indices.
		if summed := e.csr(m, computed, step.KeepZeros); summed.Len < m.Len {
			m = summed
		}
	}
	return e.as(m, kind, t)
}

// CheckMapVec raises an error unless y can take a function of each of x's values.
func CheckMapVec(y, x *store.Matrix) {
	switch {
	case y.Len != x.Len:
		fault.Raise(fault.ErrShape, "MapVec: y has %d values, but x has %d", y.Len, x.Len)
	case y.Val != x.Val && y.Val.Overlaps(x.Val):
		fault.Raise(fault.ErrAlias, "MapVec: y overlaps x without being x")
	}
}
