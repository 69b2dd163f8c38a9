package plan

import (
	"github.com/spargo-la/spargo/internal/elem"
	"github.com/spargo-la/spargo/internal/expr"
	"github.com/spargo-la/spargo/internal/fault"
	"github.com/spargo-la/spargo/internal/step"
	"github.com/spargo-la/spargo/internal/store"
	"github.com/spargo-la/spargo/promote"
)

// evaluator runs one expression on one device.
//
// The matrices that pass between its methods are converted as late as possible:
// they may be narrower than the call, and in any sparse kind.
type evaluator struct {
	header store.Matrix // scratch, for a header that lasts only one step
	dev    step.Device
	facts  map[*expr.Node]facts
	leaves []*expr.Node // the stored operands, in order
	shared map[sharedKey]*store.Matrix
	normal *normalizer // made when first needed
}

type sharedKey struct {
	node      *expr.Node
	precision promote.Type // Neutral for a stored matrix
}

// want is what a node's consumer asks of it.
type want struct {
	precision promote.Type // of all arithmetic: Float32 or Float64
	byColumn  bool         // a hint that CSC would save a transposition
	sparse    bool         // the consumer will skip the zeros of a dense result
}

func newEvaluator(dev step.Device, roots ...*expr.Node) *evaluator {
	e := &evaluator{dev: dev, facts: map[*expr.Node]facts{}}
	for _, n := range roots {
		fault.Check(n.Err)
		e.survey(n)
	}
	return e
}

// eval returns n's value, computing a node with several uses only once.
func (e *evaluator) eval(n *expr.Node, w want) *store.Matrix {
	f := e.facts[n]
	if f.kind == store.Zero {
		return zero(n.Rows, n.Cols)
	}
	key := sharedKey{node: n}
	if n.Op != expr.OpStored {
		key.precision = w.precision
	}
	if m, ok := e.shared[key]; ok {
		return m
	}
	w.sparse = w.sparse && f.uses == 1
	m := e.scoped(func() *store.Matrix { return e.compute(n, w) })
	if f.uses > 1 {
		e.share(key, m)
	}
	return m
}

func (e *evaluator) share(key sharedKey, m *store.Matrix) {
	put(&e.shared, key, m)
	e.dev.Pin(m)
}

// scoped frees all that work allocates except its result.
func (e *evaluator) scoped(work func() *store.Matrix) *store.Matrix {
	mark := e.dev.Mark()
	m := work()
	e.dev.Release(mark, m)
	return m
}

func (e *evaluator) compute(n *expr.Node, w want) *store.Matrix {
	t, sparse := promote.Result(w.precision, complexity(n.Elem)), w.sparse
	w.sparse = false
	if e.facts[n].hasKron {
		if m := e.assemble(n, t, w); m != nil {
			return m
		}
	}
	switch n.Op {
	case expr.OpStored:
		return e.dev.Load(n.Stored)
	case expr.OpAdd:
		return e.sum(e.flatten(n), t, w)
	case expr.OpMul:
		return e.product(n.Args, w)
	case expr.OpKron:
		return e.kron(n, t, w)
	case expr.OpScale, expr.OpFixedScale:
		return e.scale(n.Scalar, e.eval(n.Args[0], w), t)
	case expr.OpTranspose:
		return e.transpose(e.eval(n.Args[0], want{precision: w.precision, byColumn: !w.byColumn}))
	case expr.OpConj:
		m := e.eval(n.Args[0], w)
		return e.part(m, m.Type, step.Conjugate)
	case expr.OpConvert:
		w.precision = elem.Computed(promote.Result(n.Elem, n.Args[0].Elem)).Real()
		return e.convert(e.eval(n.Args[0], w), n.Elem)
	case expr.OpPrune:
		return e.prune(e.eval(n.Args[0], w), real(n.Scalar), t)
	case expr.OpHadamard:
		return e.hadamard(e.eval(n.Args[0], w), e.eval(n.Args[1], w), t, w)
	case expr.OpReal:
		m := e.eval(n.Args[0], w)
		return e.part(m, m.Type.Real(), step.Whole)
	case expr.OpImag:
		m := e.eval(n.Args[0], w)
		return e.part(m, m.Type.Real(), step.Imaginary)
	case expr.OpJoin:
		return e.join(n, t, w, sparse)
	case expr.OpWindow:
		return e.window(e.eval(n.Args[0], w), n.Layout.Window, t)
	case expr.OpSelect:
		return e.selection(n, e.eval(n.Args[0], w), t)
	}
	panic("spargo: unknown operation")
}

// complexity returns the neutral type that is complex if t is.
func complexity(t promote.Type) promote.Type {
	if t.IsComplex() {
		return promote.NeutralComplex
	}
	return promote.Neutral
}

// flatten returns n's operands, with those of nested nodes of the same
// operation in their place.
func (e *evaluator) flatten(n *expr.Node) (operands []*expr.Node) {
	var visit func(parent *expr.Node)
	visit = func(parent *expr.Node) {
		for _, a := range parent.Args {
			if a.Op == n.Op && e.facts[a].uses == 1 {
				visit(a)
			} else {
				operands = append(operands, a)
			}
		}
	}
	visit(n)
	return operands
}

func zero(rows, cols int) *store.Matrix {
	return &store.Matrix{Kind: store.Zero, Rows: rows, Cols: cols}
}

func constant(n int, c complex128, t promote.Type) *store.Matrix {
	return &store.Matrix{Kind: store.Fill, Type: t, Rows: n, Cols: n, Scalar: c}
}
