package conformance

import (
	"github.com/spargo-la/spargo"
	"github.com/spargo-la/spargo/fill"
	"github.com/spargo-la/spargo/internal/reference"
	"github.com/spargo-la/spargo/internal/store"
	"github.com/spargo-la/spargo/kron"
	"github.com/spargo-la/spargo/promote"
)

// kronCases are faults that Kronecker products have had, here or elsewhere.
var kronCases = []fixedCase{
	{"a diagonal is not the identity", func(tr *trial) {
		for _, kind := range append([]store.Kind{store.Dense}, sparseKinds...) {
			e := reference.Kron(literal(kind, f64, row{1, 2}), diagonal(f64, 3, 5))
			tr.holds(e, tr.eval(e), row{3, 0, 6, 0}, row{0, 5, 0, 10})
		}
	}},
	{"kron with each diagonal", func(tr *trial) {
		tr.kronEach(func(s source, t promote.Type, n int) []*reference.Expr {
			return []*reference.Expr{s.leaf(store.Diag, t, n, n, scattered), reference.Fill(t, n, 2.5),
				reference.Fill(t, n, -1), diagonal(t, repeat(1, n)...), reference.Leaf(fill.Identity(n))}
		}, func(*reference.Expr, spargo.Matrix) {})
	}},
	{"kron with nothing", func(tr *trial) {
		tr.kronEach(func(_ source, t promote.Type, n int) []*reference.Expr {
			return []*reference.Expr{reference.Leaf(fill.Zero(n, n)), reference.Fill(t, n, 0),
				diagonal(t, repeat(0, n)...), reference.New(store.CSR, t, n, n, nil)}
		}, func(e *reference.Expr, m spargo.Matrix) { tr.equal(e, "entries", len(tr.read(e, m).Entries), 0) })
	}},
	{"kron promotes in both orders", func(tr *trial) {
		for _, types := range [][2]promote.Type{{f64, f32}, {c128, f64}, {c64, f32}} {
			for i := range 2 {
				e := reference.Kron(literal(store.CSR, types[i], row{1, 2}), diagonal(types[1-i], 3, 5))
				tr.equal(e, "type", tr.eval(e).Type(), types[0])
			}
		}
	}},
	{"emptiness keeps the type", func(tr *trial) {
		e := reference.Kron(literal(store.CSR, f32, row{1, 2, 3}, row{4, 5, 6}), reference.New(store.CSR, c64, 4, 1, nil))
		tr.equal(e, "result", tr.read(e, tr.eval(e)), "8×3 complex64 CSR { }")
	}},
	{"forty identities", func(tr *trial) {
		e := reference.Kron(list(40, func(int) *reference.Expr { return reference.Leaf(fill.Identity(2)) })...)
		m, err := tr.engine.Eval(tr.matrix(e))
		tr.must(e, "Eval", err)
		f, isFill := m.(*fill.Matrix)
		rows, cols := m.Dims()
		tr.equal(e, "identity, shape and type", []any{isFill && f.IsIdentity(), rows, cols, m.Type()}, []any{true, 1 << 40, 1 << 40, promote.Neutral})
	}},
	{"no operands", func(tr *trial) {
		for want, m := range map[string]spargo.Matrix{"1×1 neutral fill { 0,0:1 }": kron.Product(), "1×1 neutral zero { }": kron.Sum()} {
			got, err := tr.engine.Eval(m)
			tr.must(nil, "Eval", err)
			tr.equal(nil, "result", tr.read(nil, got), want)
		}
	}},
	{"a factor scaled by zero is absent", func(tr *trial) {
		for _, factor := range []*reference.Expr{diagonal(f64, 2), vector(f64, 2), reference.Fill(f64, 1, 2)} {
			tr.maps(reference.Kron(reference.Scale(0.0, factor), literal(store.CSR, f64, row{inf, 1})), vector(f64, 1, nan), 0)
		}
		tr.maps(reference.Kron(reference.Scale(0.0, diagonal(f64, 2)), diagonal(f64, inf)), vector(f64, 1), 0)
		tr.maps(reference.Kron(reference.Fill(f64, 1, 0), diagonal(f64, inf)), vector(f64, 1), 0)
	}},
	{"a product of diagonal krons keeps its zeros against Inf", func(tr *trial) {
		id := reference.Leaf(fill.Identity(2))
		e := reference.Add(reference.Mul(reference.Kron(id, diagonal(f64, 0, 0)), reference.Kron(diagonal(f64, inf, 1), id)),
			reference.Kron(id, literal(store.CSR, f64, row{1, 2}, row{3, 4})))
		tr.eval(e)
		tr.sums(e, f64, 0)
		tr.apply(tr.prepare(e, f64), e, overwrite(4, vector(f64, 1, 1, 1, 1)))
	}},
	{"an update takes a factor through zero and back", func(tr *trial) {
		a, b := literal(store.CSR, f64, row{1, 2}, row{3, 4}), diagonal(f64, 5, 6)
		h := reference.Add(reference.Kron(b, b), reference.Kron(reference.Scale(1.0, b), a), reference.Kron(a, reference.Scale(1.0, b)))
		op := tr.prepare(h, f64, spargo.MatrixFree)
		for _, f := range []complex128{0, 2, 0} {
			next := h.Vary(func(e *reference.Expr) *reference.Expr { return e }, func(complex128) complex128 { return f })
			tr.must(next, "Update", op.Update(tr.matrix(next)))
			tr.apply(op, next, overwrite(4, vector(f64, 1, nan, 2, 3)))
		}
	}},
}

// kronEach takes a 100×80 matrix at 20% in each sparse kind, type and view, and checks
// its product on either side with each of the others.
func (tr *trial) kronEach(others func(s source, t promote.Type, n int) []*reference.Expr, check func(*reference.Expr, spargo.Matrix)) {
	s, round := newSource(1, dyadic), 0
	var positions []reference.Entry
	for _, cell := range s.Perm(100 * 80)[:100*80/5] {
		positions = append(positions, at(cell/80, cell%80, 0))
	}
	for _, kind := range sparseKinds {
		for _, view := range views {
			round++
			for _, t := range share(tr.engine, reference.Types, round) {
				a := view(s.sparse(kind, t, 100, 80, positions))
				tr.apart(func(tr *trial) {
					for _, b := range share(tr.engine, append(others(s, t, 5), others(s, t, 10)...), round) {
						for _, e := range []*reference.Expr{reference.Kron(a, b), reference.Kron(b, a)} {
							check(e, tr.eval(e))
						}
					}
				})
			}
		}
	}
}
