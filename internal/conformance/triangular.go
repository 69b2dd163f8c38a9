package conformance

import (
	"errors"
	"fmt"
	"math/cmplx"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/spargo-la/spargo"
	"github.com/spargo-la/spargo/fill"
	"github.com/spargo-la/spargo/internal/elem"
	"github.com/spargo-la/spargo/internal/reference"
	"github.com/spargo-la/spargo/internal/store"
	"github.com/spargo-la/spargo/kron"
	"github.com/spargo-la/spargo/promote"
)

// Solver mirrors spargo.Triangular, over vectors as in Vectors.
type Solver interface {
	Dims() (rows, cols int)
	SolveBlock(x, b []complex128, k int) error
	Close() error
}

// Solvers mirrors spargo.PrepareTriangular for each type of vector.
type Solvers map[promote.Type]func(m spargo.Matrix) (Solver, error)

// RunTriangular tests an engine's triangular solves, as subtests of t.
func RunTriangular(t *testing.T, engine Engine, solvers Solvers) {
	for _, p := range []struct {
		name     string
		property func(*solveTrial)
	}{
		{"Exact", (*solveTrial).exact},
		{"Rounding", (*solveTrial).rounding},
		{"FirstFault", (*solveTrial).firstFault},
	} {
		t.Run(p.name, func(t *testing.T) {
			Check(t, engine.Checks(), func(t *rapid.T) { p.property(&solveTrial{newGenerator(t, general), engine, solvers}) })
		})
	}
	t.Run("Cases", func(t *testing.T) { solveCases(t, solvers) })
	t.Run("Errors", func(t *testing.T) { solveErrors(t, solvers[f64]) })
}

// solveTrial is one random case.
type solveTrial struct {
	*generator
	engine  Engine
	solvers Solvers
}

// system is a triangular matrix of type t.
type system struct {
	n       int
	t       promote.Type
	lower   bool
	entries []reference.Entry // the pivots come first, in order
}

func (tr *solveTrial) system(pivot, value func() complex128) system {
	s := system{n: tr.smallSize(), t: tr.typeWithin(promote.Neutral), lower: tr.flip()}
	if tr.rarely(6) {
		s.n = oneOf(tr.generator, 33, 65, 257, 600)
	}
	for i := range s.n {
		s.entries = append(s.entries, at(i, i, elem.Round(pivot(), s.t)))
	}
	seen, strayZeros := map[[2]int]bool{}, tr.flip()
	for _, e := range tr.positions(oneOf(tr.generator, scattered, scattered, longRow, emptyRows, noEntries), s.n, s.n) {
		cell := [2]int{e.Row, e.Col}
		switch {
		case seen[cell] || e.Row == e.Col:
		case e.Col < e.Row == s.lower:
			s.entries = append(s.entries, at(e.Row, e.Col, elem.Round(value(), s.t)))
		case strayZeros:
			s.entries = append(s.entries, at(e.Row, e.Col, 0))
		}
		seen[cell] = true
	}
	return s
}

// matrix returns s in any kind, on the host or the engine, alone or in an expression.
func (tr *solveTrial) matrix(s system) spargo.Matrix {
	kind := oneOf(tr.generator, store.CSR, store.CSC, store.COO, store.Dense)
	if s.n > 100 && kind == store.Dense {
		kind = store.CSR
	}
	stored := func(change func(e reference.Entry) reference.Entry) spargo.Matrix {
		entries := make([]reference.Entry, len(s.entries))
		for i, e := range s.entries {
			entries[i] = change(e)
		}
		m := reference.New(kind, s.t, s.n, s.n, entries).Stored
		if tr.flip() {
			return m
		}
		placed, release, err := tr.engine.Place(m)
		tr.ok(err)
		tr.t.Cleanup(release)
		return placed
	}
	switch tr.below(4) {
	case 1:
		return spargo.Transpose(stored(func(e reference.Entry) reference.Entry { return at(e.Col, e.Row, e.V) }))
	case 2:
		return spargo.Adjoint(stored(func(e reference.Entry) reference.Entry { return at(e.Col, e.Row, cmplx.Conj(e.V)) }))
	case 3:
		negated := stored(func(e reference.Entry) reference.Entry { return at(e.Row, e.Col, -e.V) })
		return spargo.Sub(negated, spargo.Scale(2, negated))
	}
	return stored(func(e reference.Entry) reference.Entry { return e })
}

func (tr *solveTrial) ok(err error) {
	tr.t.Helper()
	if err != nil {
		tr.t.Fatal(err)
	}
}

func (tr *solveTrial) prepare(m spargo.Matrix, t promote.Type) Solver {
	solver, err := tr.solvers[t](m)
	tr.ok(err)
	tr.t.Cleanup(func() { tr.ok(solver.Close()) })
	return solver
}

// solve returns the solution, found in place or in a block that held NaN.
func (tr *solveTrial) solve(solver Solver, b []complex128, k int) []complex128 {
	x, given := repeat(nan, len(b)), slices.Clone(b)
	if tr.flip() {
		x = given
	}
	tr.ok(solver.SolveBlock(x, given, k))
	if !Same(x, given) && !slices.Equal(given, b) {
		tr.t.Fatalf("b changed from %v to %v", b, given)
	}
	return x
}

func (tr *solveTrial) width() int { return oneOf(tr.generator, 1, 1, 1, 2, 3, 4, 7, 37, 0) }

func (tr *solveTrial) smallInteger() complex128 {
	return complex(float64(tr.IntN(5)-2), float64(tr.IntN(5)-2))
}

// exact recovers small integers, which no order of operations can round.
func (tr *solveTrial) exact() {
	s := tr.system(func() complex128 { return row{1, -1, 2, -4, 1 + 1i, 2 - 2i}[tr.IntN(6)] }, tr.smallInteger)
	solver := tr.prepare(tr.matrix(s), tr.widest)
	if rows, cols := solver.Dims(); rows != s.n || cols != s.n {
		tr.t.Fatalf("the solver is %d×%d, not of order %d", rows, cols, s.n)
	}
	for range 3 { // widths come and go
		k := tr.width()
		want, b := make(row, s.n*k), make(row, s.n*k)
		for i := range want {
			want[i] = elem.Round(tr.smallInteger(), tr.widest)
		}
		for _, e := range s.entries {
			for c := range k {
				b[e.Row*k+c] += e.V * want[e.Col*k+c]
			}
		}
		if got := tr.solve(solver, b, k); !slices.Equal(got, want) {
			tr.t.Fatalf("%+v with %d %v vectors: got %v, want %v", s, k, tr.widest, got, want)
		}
	}
}

// rounding needs the backward error that substitution in any order keeps to, the
// same bits from a second analysis, and float16 rounded once from float32.
func (tr *solveTrial) rounding() {
	// Pivots this large keep every solution finite.
	s := tr.system(func() complex128 { return 64 * complex(tr.real(), tr.real()) }, func() complex128 { return tr.finite(c128) })
	m, k, computed := tr.matrix(s), tr.width(), elem.Computed(tr.widest)
	b := tr.cells(tr.widest, s.n*k)
	x := tr.solve(tr.prepare(m, computed), b, k)

	residual, size, terms := slices.Clone(b), make([]float64, len(b)), make([]float64, s.n)
	for _, e := range s.entries {
		terms[e.Row]++
		for c := range k {
			residual[e.Row*k+c] -= e.V * x[e.Col*k+c]
			size[e.Row*k+c] += cmplx.Abs(e.V) * cmplx.Abs(x[e.Col*k+c])
		}
	}
	unit := map[promote.Type]float64{f32: 0x1p-24, f64: 0x1p-53}[computed.Real()]
	for i, r := range residual {
		// A complex row with its division costs √2·(terms + 9) units, and the residual as much again.
		if bound := 3 * (terms[i/k] + 9) * unit * size[i]; !(cmplx.Abs(r) <= bound) {
			tr.t.Fatalf("%+v: residual %d is %v, above %v", s, i, r, bound)
		}
		x[i] = elem.Round(x[i], tr.widest)
	}
	if again := tr.solve(tr.prepare(m, tr.widest), b, k); !slices.Equal(again, x) {
		tr.t.Fatalf("%+v: got %v, and then in %v %v", s, x, tr.widest, again)
	}
}

// firstFault spoils a system in up to three places, and needs the first named.
func (tr *solveTrial) firstFault() {
	one := func() complex128 { return 1 }
	s := tr.system(one, one)
	for s.n < 2 {
		s = tr.system(one, one)
	}
	rows := []int{tr.IntN(s.n - 1), tr.IntN(s.n - 1), tr.IntN(s.n - 1)}
	kind, want := spargo.ErrSingular, fmt.Sprintf("row %d ", slices.Min(rows))
	if tr.flip() {
		for _, i := range rows {
			s.entries[i].V = 0
		}
		if tr.flip() {
			s.entries = slices.DeleteFunc(s.entries, func(e reference.Entry) bool { return e.V == 0 })
		}
	} else {
		for _, i := range rows {
			s.entries = append(s.entries, at(i, i+1, 1), at(i+1, i, 1))
		}
		first := func(below bool) string {
			cell := s.n * s.n
			for _, e := range s.entries {
				if e.V != 0 && e.Row != e.Col && e.Col < e.Row == below {
					cell = min(cell, e.Row*s.n+e.Col)
				}
			}
			return fmt.Sprintf("at (%d, %d)", cell/s.n, cell%s.n)
		}
		kind, want = spargo.ErrData, first(true)+", and above it, "+first(false)
	}
	if _, err := tr.solvers[tr.widest](tr.matrix(s)); !errors.Is(err, kind) || !strings.Contains(err.Error(), want) {
		tr.t.Fatalf("%+v: got %v, want %v with %q", s, err, kind, want)
	}
}

func solveCases(t *testing.T, solvers Solvers) {
	sparse := func(entries ...reference.Entry) spargo.Matrix {
		return reference.New(store.COO, f64, 3, 3, append(entries, at(0, 0, 1), at(1, 1, 1), at(2, 2, 1))).Stored
	}
	for _, c := range []struct {
		name    string
		t       promote.Type
		m       spargo.Matrix
		b, want row
	}{
		{"order 0", f32, fill.Zero(0, 0), row{}, row{}},
		{"identity", f16, fill.Identity(2), row{3, 4}, row{3, 4}},
		{"scaled identity", c64, spargo.Scale(2i, fill.Identity(2)), row{2, 4i}, row{-1i, 2}},
		{"diagonal", c128, diagonal(f16, 2, -4).Stored, row{1i, 2}, row{0.5i, -0.5}},
		{"kron", f64, kron.Product(literal(store.Dense, f32, row{1, 1}, row{0, 2}).Stored, fill.Identity(2)), row{4, 6, 6, 8}, row{1, 2, 3, 4}},
		{"Tril", f64, spargo.Tril(literal(store.CSR, f64, row{1, 5}, row{2, 4}).Stored, 0), row{1, 6}, row{1, 1}},
		{"Triu", f64, spargo.Triu(literal(store.Dense, f64, row{1, 5}, row{2, 4}).Stored, 0), row{6, 4}, row{1, 1}},
		{"duplicates that cancel on the other side", f64, sparse(at(1, 0, 2), at(0, 2, 5), at(0, 2, -5)), row{1, 3, 1}, row{1, 1, 1}},
		{"a float16 expression is not rounded", f16, spargo.Scale(0x1p10, diagonal(f16, 1024).Stored), row{1024}, row{0x1p-10}},
		{"an absent entry does not meet Inf", f64, sparse(at(1, 0, 1), at(1, 2, 0)), row{1, 3, inf}, row{1, 2, inf}},
		{"a stored zero meets Inf", f64, sparse(at(1, 0, 0), at(2, 1, 1), at(0, 2, 0)), row{inf, 1, 1}, row{inf, nan, nan}},
	} {
		solver, err := solvers[c.t](c.m)
		if err != nil {
			t.Fatalf("%s: %v", c.name, err)
		}
		got := make(row, len(c.b))
		if err := errors.Join(solver.SolveBlock(got, c.b, 1), solver.Close()); err != nil || !slices.EqualFunc(got, c.want, equalOrNaN) {
			t.Errorf("%s: got %v and %v, want %v", c.name, got, err, c.want)
		}
	}
}

func equalOrNaN(a, b complex128) bool { return a == b || cmplx.IsNaN(a) && cmplx.IsNaN(b) }

func solveErrors(t *testing.T, prepare func(spargo.Matrix) (Solver, error)) {
	refusal := func(m spargo.Matrix) error { _, err := prepare(m); return err }
	solver, err := prepare(fill.Identity(2))
	if err != nil {
		t.Fatal(err)
	}
	for name, c := range map[string]struct{ got, want error }{
		"nil":              {refusal(nil), spargo.ErrData},
		"not square":       {refusal(fill.Zero(2, 3)), spargo.ErrShape},
		"a bad expression": {refusal(spargo.Add(fill.Identity(1), fill.Identity(2))), spargo.ErrShape},
		"too narrow":       {refusal(diagonal(c64, 1).Stored), spargo.ErrType},
		"too large":        {refusal(fill.Identity(1 << 40)), spargo.ErrTooLarge},
		"zero":             {refusal(fill.Zero(2, 2)), spargo.ErrSingular},
		"a zero diagonal":  {refusal(diagonal(f64, 1, 0).Stored), spargo.ErrSingular},
		"NaN above":        {refusal(literal(store.CSR, f64, row{1, nan}, row{1, 1}).Stored), spargo.ErrData},
		"a short x":        {solver.SolveBlock(make(row, 1), make(row, 2), 1), spargo.ErrShape},
		"a long b":         {solver.SolveBlock(make(row, 4), make(row, 6), 2), spargo.ErrShape},
		"a negative k":     {solver.SolveBlock(nil, nil, -1), spargo.ErrShape},
		"Close":            {solver.Close(), nil},
	} {
		if !errors.Is(c.got, c.want) {
			t.Errorf("%s: got %v, want %v", name, c.got, c.want)
		}
	}
}
