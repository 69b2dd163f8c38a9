package conformance

import (
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/spargo-la/spargo"
	"github.com/spargo-la/spargo/internal/reference"
	"github.com/spargo-la/spargo/internal/store"
	"github.com/spargo-la/spargo/promote"
)

// property must hold for every random expression.
type property struct {
	name  string
	check func(*trial, *generator)
}

// rewritten has the properties of the calls that the planner rewrites expressions for.
var rewritten = []property{
	{"Eval", func(tr *trial, g *generator) { tr.eval(g.root()) }},
	{"To", checkTo},
	{"MulBlock", checkMulBlock},
	{"Prepare", checkPrepare},
	{"Update", checkUpdate},
	{"Reductions", checkReductions},
}

func runProperties(t *testing.T, engine Engine) {
	checkProperties(t, engine, engine.Checks(), false, slices.Concat(rewritten, []property{
		{"Repeatable", checkRepeatable},
		{"EqualApprox", checkEqualApprox},
		{"Assembler", checkAssembler},
		{"Map", checkMap},
	}))
}

func checkProperties(t *testing.T, engine Engine, checks int, structured bool, properties []property) {
	for _, p := range properties {
		for _, v := range []values{dyadic, general, nonFinite} {
			t.Run(p.name+"/"+string(v), func(t *testing.T) {
				Check(t, checks/v.rarity(), func(t *rapid.T) {
					g := newGenerator(t, v)
					g.structured = structured
					try(t, engine, g.flip, func(tr *trial) { p.check(tr, g) })
				})
			})
		}
	}
}

func checkTo(tr *trial, g *generator) {
	e := g.root()
	kind := oneOf(g, store.CSR, store.CSC, store.COO, store.Dense)
	if kind == store.Dense && e.Rows*e.Cols > mostCells {
		kind = store.CSR
	}
	tr.to(e, kind, g.typeAbove(e.Type))
}

func checkMap(tr *trial, g *generator) {
	e := g.root()
	t := g.typeAbove(e.Type)
	want, what := tr.decided(reference.Negate(e, t, negates)), "Map in "+t.String()
	got, err := tr.engine.Vectors(t).Negate(tr.matrix(e))
	tr.must(e, what, err)
	tr.must(e, what, want.Check(got))
}

// operator draws an expression, and a type of vector that it can act on.
func (g *generator) operator() (*reference.Expr, promote.Type) {
	g.inProduct = true
	e := g.root()
	return e, g.typeAbove(e.Type)
}

func (g *generator) strategy() spargo.Strategy {
	return oneOf(g, spargo.Automatic, spargo.Automatic, spargo.MatrixFree, spargo.MatrixFree, spargo.Assembled)
}

func checkMulBlock(tr *trial, g *generator) {
	e, t := g.operator()
	tr.mulBlock(e, g.vectors(e, t))
}

func checkPrepare(tr *trial, g *generator) {
	e, t := g.operator()
	op := tr.prepare(e, t, g.strategy())
	for range 2 {
		tr.apply(op, e, g.product(e, t))
	}
}

func checkUpdate(tr *trial, g *generator) {
	e, t := g.operator()
	if g.flip() { // H₀ + f·H₁
		e = reference.Add(e, drawScale(g, e.Rows, e.Cols, 1))
		t = promote.Result(t, e.Type)
	}
	op := tr.prepare(e, t, g.strategy())
	for range 3 {
		leaf, scalar := func(e *reference.Expr) *reference.Expr { return e }, func(s complex128) complex128 { return s }
		switch g.below(4) {
		case 0:
			scalar = func(complex128) complex128 { return g.value(promote.Complex128, 4) }
		case 1:
			scalar = func(complex128) complex128 { return 0 }
		case 2:
			leaf = func(e *reference.Expr) *reference.Expr { return oneOf(g, e, g.revalued(e)) }
		case 3:
			g.widest = t
			e = g.expr(e.Rows, e.Cols, 1)
		}
		next := e.Vary(leaf, scalar)
		tr.must(next, "Update from\n"+e.String(), op.Update(tr.matrix(next)))
		tr.apply(op, next, g.product(next, t))
		if g.flip() {
			e = next
		}
	}
}

func checkRepeatable(tr *trial, g *generator) {
	e, t := g.operator()
	first, second := tr.read(e, tr.eval(e)), tr.read(e, tr.eval(e))
	if tr.engine.ForcesVendor() { // whose routines repeat only their patterns
		tr.must(e, "a second Eval", first.CheckPattern(second))
		return
	}
	tr.must(e, "a second Eval", first.CheckBits(second))
	p := g.product(e, t)
	run := func() *reference.Value {
		return reference.Block(t, e.Rows, p.x.Cols, tr.apply(tr.prepare(e, t), e, p)).Value
	}
	tr.must(e, "a second operator", run().CheckBits(run()))
}
