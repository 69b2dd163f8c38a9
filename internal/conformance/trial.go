package conformance

import (
	"fmt"
	"math"
	"slices"

	"github.com/spargo-la/spargo"
	"github.com/spargo-la/spargo/internal/reference"
	"github.com/spargo-la/spargo/internal/store"
	"github.com/spargo-la/spargo/promote"
)

// tester is what testing.T and rapid.T share.
type tester interface {
	Helper()
	Fatalf(format string, args ...any)
	Skip(args ...any)
}

// trial runs expressions on an engine and holds the results against the reference.
type trial struct {
	t        tester
	engine   Engine
	places   func() bool // says whether the next leaf goes onto the engine
	leaves   []*reference.Expr
	operands map[*reference.Expr]spargo.Matrix
	releases []func()
}

// try runs one trial. It then checks that the operands are intact, and frees them.
func try(t tester, engine Engine, places func() bool, run func(*trial)) {
	t.Helper()
	tr := &trial{t: t, engine: engine, places: places, operands: map[*reference.Expr]spargo.Matrix{}}
	defer func() {
		for _, release := range tr.releases {
			release()
		}
	}()
	run(tr)
	for _, leaf := range tr.leaves {
		tr.must(leaf, "the host operand afterwards", leaf.Value.CheckBits(tr.read(leaf, leaf.Stored)))
		if operand := tr.operands[leaf]; operand != leaf.Stored {
			m, err := spargo.Eval(operand)
			tr.must(leaf, "download", err)
			tr.must(leaf, "the placed operand afterwards", leaf.Value.CheckBits(tr.read(leaf, m)))
		}
	}
}

// apart runs a trial of its own, so that a long case holds few operands at once.
func (tr *trial) apart(run func(*trial)) { try(tr.t, tr.engine, tr.places, run) }

// alternately returns a choice of leaves to place that goes through every
// arrangement of neighbours.
func alternately() func() bool {
	calls := 0
	return func() bool {
		calls++
		return calls%5 < 3
	}
}

// must fails on an error, showing the expression if there is one.
func (tr *trial) must(e *reference.Expr, what string, err error) {
	if err == nil {
		return
	}
	if tr.t.Helper(); e != nil {
		err = fmt.Errorf("%w\nfor\n%v", err, e)
	}
	tr.t.Fatalf("%s: %v", what, err)
}

func (tr *trial) read(e *reference.Expr, m spargo.Matrix) *reference.Value {
	v, err := reference.Read(m)
	tr.must(e, "reading the result", err)
	return v
}

// decided skips a case that has no one right answer.
func (tr *trial) decided(want *reference.Value) *reference.Value {
	if want == nil {
		tr.t.Skip("the rules allow more than one pattern")
	}
	return want
}

// matrix builds e. A leaf stays the same operand throughout the trial.
func (tr *trial) matrix(e *reference.Expr) spargo.Matrix {
	m := e.Over(func(leaf *reference.Expr) spargo.Matrix {
		if tr.operands[leaf] == nil {
			tr.leaves, tr.operands[leaf] = append(tr.leaves, leaf), leaf.Stored
			if tr.places() {
				placed, release, err := tr.engine.Place(leaf.Stored)
				tr.must(leaf, "Place", err)
				tr.operands[leaf], tr.releases = placed, append(tr.releases, release)
			}
		}
		return tr.operands[leaf]
	})
	if rows, cols := m.Dims(); rows != e.Rows || cols != e.Cols || m.Type() != e.Type {
		tr.must(e, "the expression", fmt.Errorf("is %d×%d %v, want %d×%d %v", rows, cols, m.Type(), e.Rows, e.Cols, e.Type))
	}
	return m
}

// eval checks Eval, and returns its result.
func (tr *trial) eval(e *reference.Expr) spargo.Matrix {
	tr.t.Helper()
	want := tr.decided(reference.Eval(e))
	got, err := tr.engine.Eval(tr.matrix(e))
	tr.must(e, "Eval", err)
	tr.must(e, "Eval", want.Check(got))
	if _, isCPU := tr.engine.(CPU); !isCPU {
		onCPU, err := spargo.Eval(e.Matrix())
		tr.must(e, "Eval on the CPU", err)
		tr.must(e, "Eval against the CPU", tr.read(e, onCPU).CheckPattern(tr.read(e, got)))
	}
	return got
}

// to checks a To function, which downloads placed operands, and returns its result.
func (tr *trial) to(e *reference.Expr, kind store.Kind, t promote.Type) spargo.Matrix {
	tr.t.Helper()
	want, what := tr.decided(reference.To(e, kind, t)), fmt.Sprintf("to %v %v", t, kind)
	got, err := reference.CallTo(tr.matrix(e), kind, t)
	tr.must(e, what, err)
	tr.must(e, what, want.Check(got))
	return got
}

// product is the arguments of y = alpha·m·x + beta·y. x and y are dense leaves.
type product struct {
	y, x        *reference.Expr
	alpha, beta complex128
}

// overwrite returns y = m·x for an m with the given rows, into a y full of NaN.
func overwrite(rows int, x *reference.Expr) product {
	poison := slices.Repeat([]complex128{complex(math.NaN(), math.NaN())}, rows*x.Cols)
	return product{y: reference.Block(x.Type, rows, x.Cols, poison), x: x, alpha: 1}
}

// mulBlock checks MulBlock, and returns y.
func (tr *trial) mulBlock(e, x *reference.Expr) []complex128 {
	tr.t.Helper()
	return tr.checkProduct("MulBlock", e, overwrite(e.Rows, x), func(ys, xs []complex128) error {
		return tr.engine.Vectors(x.Type).MulBlock(ys, tr.matrix(e), xs, x.Cols)
	})
}

// prepare returns an operator that lasts as long as the trial.
func (tr *trial) prepare(e *reference.Expr, t promote.Type, strategy ...spargo.Strategy) Operator {
	tr.t.Helper()
	op, err := tr.engine.Vectors(t).Prepare(tr.matrix(e), strategy...)
	tr.must(e, "Prepare", err)
	tr.releases = append(tr.releases, func() { tr.must(e, "Close", op.Close()) })
	return op
}

// apply checks that op acts as e, and returns y.
func (tr *trial) apply(op Operator, e *reference.Expr, p product) []complex128 {
	tr.t.Helper()
	return tr.checkProduct("MulBlockAdd", e, p, func(y, x []complex128) error {
		return op.MulBlockAdd(y, p.alpha, x, p.beta, p.x.Cols)
	})
}

func (tr *trial) checkProduct(name string, e *reference.Expr, p product, call func(y, x []complex128) error) []complex128 {
	tr.t.Helper()
	want := tr.decided(reference.Apply(p.y, p.alpha, e, p.x, p.beta))
	what := fmt.Sprintf("%s with alpha = %v, beta = %v,\nx = %v,\ny = %v", name, p.alpha, p.beta, p.x.Value, p.y.Value)
	y, x, t, k := p.y.Value.Cells(), p.x.Value.Cells(), p.x.Type, p.x.Cols
	tr.must(e, what, call(y, x))
	tr.must(e, what, want.Check(reference.Block(t, e.Rows, k, y).Stored))
	tr.must(e, name+": x afterwards", p.x.Value.CheckBits(reference.Block(t, e.Cols, k, x).Value))
	return y
}
