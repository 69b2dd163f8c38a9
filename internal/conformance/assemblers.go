package conformance

import (
	"io"

	"github.com/spargo-la/spargo"
	"github.com/spargo-la/spargo/fill"
	"github.com/spargo-la/spargo/internal/reference"
	"github.com/spargo-la/spargo/internal/store"
	"github.com/spargo-la/spargo/promote"
)

// assembler returns an assembler that lasts as long as the trial.
func (tr *trial) assembler(t promote.Type) Assembler {
	a, err := tr.engine.Vectors(t).NewAssembler()
	tr.must(nil, "NewAssembler", err)
	tr.releases = append(tr.releases, func() { tr.must(nil, "Close", a.Close()) })
	return a
}

// keep returns the result of a call on an Assembler, which lasts as long as the trial.
func (tr *trial) keep(e *reference.Expr, m spargo.Matrix, err error) spargo.Matrix {
	tr.t.Helper()
	tr.must(e, "ToCSR", err)
	if closer, ok := m.(io.Closer); ok {
		tr.releases = append(tr.releases, func() { tr.must(e, "Close", closer.Close()) })
	}
	return m
}

// fetch reads a stored matrix, wherever it is.
func (tr *trial) fetch(e *reference.Expr, m spargo.Matrix) *reference.Value {
	host, err := spargo.Eval(m)
	tr.must(e, "download", err)
	return tr.read(e, host)
}

// assembleInTurn gives expressions to one assembler for type t. Each result must
// have the bits of a fresh one, even after the later calls and Close.
func (tr *trial) assembleInTurn(t promote.Type, exprs ...*reference.Expr) {
	tr.t.Helper()
	a, results := tr.assembler(t), make([]spargo.Matrix, len(exprs))
	for i, e := range exprs {
		m, err := a.ToCSR(tr.matrix(e))
		results[i] = tr.keep(e, m, err)
	}
	tr.must(nil, "Close", a.Close())
	for i, e := range exprs {
		what := "the first assembly"
		if i > 0 {
			what = "the assembly after\n" + exprs[i-1].String() + "\n"
		}
		m, err := a.Afresh(tr.matrix(e))
		fresh := tr.fetch(e, tr.keep(e, m, err))
		tr.must(e, what, pick(tr.engine.ForcesVendor(), fresh.CheckPattern, fresh.CheckBits)(tr.fetch(e, results[i])))
		if want := reference.To(e, store.CSR, fresh.Type); want != nil {
			host, err := spargo.Eval(results[i])
			tr.must(e, what, err)
			tr.must(e, what, want.Check(host))
		}
	}
}

func checkAssembler(tr *trial, g *generator) {
	e := g.root()
	exprs := []*reference.Expr{e}
	for range 3 {
		leaf := g.revalued
		switch g.below(6) {
		case 3:
			leaf = func(e *reference.Expr) *reference.Expr { return oneOf(g, e, g.shuffled(e)) }
		case 4:
			leaf = func(e *reference.Expr) *reference.Expr { return oneOf(g, e, g.retyped(e)) }
		case 5:
			e = g.root()
		}
		e = e.Vary(leaf, func(complex128) complex128 { return g.value(promote.Complex128, 4) })
		exprs = append(exprs, e)
	}
	t := promote.Neutral
	for _, e := range exprs {
		t = promote.Result(t, e.Type)
	}
	tr.assembleInTurn(g.typeAbove(t), exprs...)
}

// shuffled returns a sparse leaf with its rows or columns permuted: a pattern
// that differs in nothing but its indices.
func (g *generator) shuffled(leaf *reference.Expr) *reference.Expr {
	if !leaf.Value.Kind.IsSparse() {
		return leaf
	}
	rows, cols, byRow := g.Perm(leaf.Rows), g.Perm(leaf.Cols), g.flip()
	var entries []reference.Entry
	for _, e := range leaf.Value.Entries {
		entries = append(entries, pick(byRow, at(rows[e.Row], e.Col, 0), at(e.Row, cols[e.Col], 0)))
	}
	return g.sparse(leaf.Value.Kind, leaf.Type, leaf.Rows, leaf.Cols, entries)
}

// retyped returns a sparse leaf with its pattern in new arrays of any sparse
// kind, and converted from any type.
func (g *generator) retyped(leaf *reference.Expr) *reference.Expr {
	if !leaf.Value.Kind.IsSparse() {
		return leaf
	}
	t := oneOf(g, where(reference.Types, func(t promote.Type) bool { return leaf.Type.IsComplex() || !t.IsComplex() })...)
	kind := oneOf(g, leaf.Value.Kind, oneOf(g, sparseKinds...))
	return reference.Convert(g.sparse(kind, t, leaf.Rows, leaf.Cols, leaf.Value.Entries), leaf.Type)
}

var assemblyCases = []fixedCase{
	{"an assembler meets one pattern in every type and shape", func(tr *trial) {
		s := newSource(1, general)
		first, second := s.positions(longRow, 5, 5), s.positions(scattered, 5, 5)
		for _, kind := range sparseKinds {
			var exprs []*reference.Expr
			for _, n := range []int{5, 6, 5} {
				for _, t := range reference.Types {
					a, b := s.sparse(kind, t, n, n, first), s.sparse(store.COO, t, n, n, second)
					exprs = append(exprs, reference.Add(reference.Mul(a, b), reference.Transpose(a), reference.Leaf(fill.Identity(n))))
				}
			}
			tr.assembleInTurn(c128, exprs...)
		}
	}},
	{"an assembler tells steps and operands apart", func(tr *trial) {
		s := newSource(2, general)
		a, b := s.leaf(store.CSR, f64, 6, 6, scattered), s.leaf(store.CSR, f64, 6, 6, longRow)
		tr.assembleInTurn(f64, reference.Add(a, b), reference.Add(b, a), reference.Add(a, a), reference.Add(a, b), reference.Mul(a, b),
			reference.Mul(b, a), reference.Hadamard(b, a), reference.Transpose(b), reference.Transpose(a), a, reference.Leaf(fill.Zero(6, 6)), a)
	}},
	{"an assembler follows a pattern that depends on values", func(tr *trial) {
		b := literal(store.CSR, f64, row{1, 2}, row{0, 3})
		for _, over := range []func(*reference.Expr) *reference.Expr{assembled, func(e *reference.Expr) *reference.Expr { return reference.Prune(e, 0) }} {
			sum := func(values ...complex128) *reference.Expr {
				return reference.Add(reference.Mul(over(diagonal(f64, values...)), b), reference.Transpose(b))
			}
			tr.assembleInTurn(f64, sum(1, 0), sum(0, 1), sum(1, 1), sum(0, 0), sum(1, 0))
		}
	}},
	{"an assembler sums duplicates in their order", func(tr *trial) {
		triplets := func(v ...complex128) *reference.Expr {
			return reference.New(store.COO, f64, 1, 2, []reference.Entry{at(0, 1, v[0]), at(0, 1, v[1]), at(0, 0, v[2]), at(0, 1, v[3])})
		}
		a := tr.assembler(f64)
		for _, v := range []row{{1, 2, 5, -3}, {1e20, 1, 5, -1e20}, {1, 1e20, 5, -1e20}} {
			e := triplets(v...)
			m, err := a.ToCSR(tr.matrix(e))
			tr.equal(e, "result", tr.fetch(e, tr.keep(e, m, err)), "1×2 float64 CSR { 0,0:5 0,1:0 }")
			tr.isError(errorOf(a.ToCSR(spargo.Mul(m, m))), spargo.ErrShape)
		}
	}},
}
