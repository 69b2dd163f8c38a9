package plan

import (
	"github.com/spargo-la/spargo/internal/elem"
	"github.com/spargo-la/spargo/internal/fault"
	"github.com/spargo-la/spargo/internal/step"
	"github.com/spargo-la/spargo/internal/store"
	"github.com/spargo-la/spargo/promote"
)

// Apply sets y = alpha·op·x + beta·y. x and y are headers of the caller's own
// over the values of k interleaved vectors; Apply gives them their shapes.
func (op *Operator) Apply(dev step.Device, y *store.Matrix, alpha complex128, x *store.Matrix, beta complex128, k int) {
	op.blocks(y, x, k)
	for _, s := range op.stages {
		if s.matrix != nil {
			needApart(y, s.matrix)
		}
	}
	e := &op.applier
	e.dev, e.values = dev, op.values
	e.inPlace(y, beta != 0, func(y *store.Matrix) { e.applySum(y, alpha, op.summands, e.widened(x, true), beta) })
}

// Sole returns the one stored matrix or Kronecker sum that op is a multiple of, if there is one.
func (op *Operator) Sole() (multiple complex128, m *store.Matrix, sum *step.KronSum) {
	if len(op.summands) != 1 || len(op.summands[0].stages) != 1 || op.values[op.summands[0].scale].absent {
		return 0, nil, nil
	}
	s := op.summands[0].stages[0]
	if s.sum != nil {
		sum = &s.sum.KronSum
	}
	return op.values[op.summands[0].scale].value, s.matrix, sum
}

// blocks checks x and y, and shapes them as blocks of k columns.
func (op *Operator) blocks(y, x *store.Matrix, k int) {
	switch {
	case k < 0:
		fault.Raise(fault.ErrShape, "MulBlock: the block has %d columns", k)
	case k > store.MaxDim:
		fault.Raise(fault.ErrTooLarge, "MulBlock: the block has %d columns, and the most is %d", k, store.MaxDim)
	case x.Len != store.Times(op.Cols, k):
		fault.Raise(fault.ErrShape, "%s: x has %d values, but a %d×%d matrix needs %d×%d", productName(k), x.Len, op.Rows, op.Cols, op.Cols, k)
	case y.Len != store.Times(op.Rows, k):
		fault.Raise(fault.ErrShape, "%s: y has %d values, but a %d×%d matrix gives %d×%d", productName(k), y.Len, op.Rows, op.Cols, op.Rows, k)
	case y.Val.Overlaps(x.Val):
		fault.Raise(fault.ErrAlias, "%s: y shares memory with x", productName(k))
	}
	x.Rows, x.Cols, y.Rows, y.Cols = op.Cols, k, op.Rows, k
}

func productName(k int) string {
	if k == 1 {
		return "MulVec"
	}
	return "MulBlock"
}

func needApart(y, m *store.Matrix) {
	if y.Len > 0 && y.Val.Overlaps(m.Val) {
		fault.Raise(fault.ErrAlias, "y shares memory with the values of a %v", m)
	}
}

// inPlace lets update write to y in a type that kernels take, rounding once at the end.
func (e *evaluator) inPlace(y *store.Matrix, reads bool, update func(y *store.Matrix)) {
	wide := e.widened(y, reads)
	if update(wide); wide != y {
		e.dev.Convert(y, wide, step.Whole)
	}
}

// widened returns a block of vectors in a type that kernels take, with its values or without.
func (e *evaluator) widened(v *store.Matrix, withValues bool) *store.Matrix {
	t := elem.Computed(v.Type)
	if t == v.Type {
		return v
	}
	wide := e.newBlock(v.Rows, v.Cols, v.Len, t)
	if withValues {
		e.dev.Convert(wide, v, step.Whole)
	}
	return wide
}

// newBlock returns unwritten vectors, which may be longer than a matrix can be tall.
func (e *evaluator) newBlock(rows, k, values int, t promote.Type) *store.Matrix {
	e.header = store.Matrix{Kind: store.Dense, Len: values}
	v := e.dev.NewValues(&e.header, t)
	v.Rows, v.Cols = rows, k
	return v
}

// applier applies summands whose scalars have the given values.
type applier struct {
	evaluator
	values []coefficient
}

func (e *applier) applySum(y *store.Matrix, alpha complex128, summands []summand, x *store.Matrix, beta complex128) {
	written := false
	for _, s := range summands {
		if e.values[s.scale].absent {
			continue
		}
		mark, in := e.dev.Mark(), x
		for i := len(s.stages) - 1; i > 0; i-- {
			rows := s.stages[i].rows
			out := e.newBlock(rows, x.Cols, store.Times(rows, x.Cols), x.Type)
			e.applyStage(out, 1, s.stages[i], in, 0)
			e.dev.Release(mark, out)
			in = out
		}
		e.applyStage(y, elem.Mul(alpha, e.values[s.scale].value), s.stages[0], in, beta)
		e.dev.Release(mark, nil)
		beta, written = 1, true
	}
	if !written {
		e.header = *zero(y.Rows, x.Rows)
		e.apply(y, alpha, &e.header, x, beta)
	}
}

func (e *applier) applyStage(y *store.Matrix, alpha complex128, s *stage, x *store.Matrix, beta complex128) {
	switch {
	case s.matrix != nil:
		e.apply(y, alpha, s.matrix, x, beta)
	case s.sum == nil:
		e.applySum(y, alpha, s.summands, x, beta)
	case y.Len > 0:
		e.dev.Kernels(y.Type).ApplyKronSum(y, alpha, s.sum.KronSum, x, beta)
	}
}
