package conformance

import (
	"slices"

	"github.com/spargo-la/spargo/internal/reference"
	"github.com/spargo-la/spargo/internal/store"
)

// sizeCases sit at the edges of tiles, blocks and grids.
var sizeCases = []fixedCase{
	{"dense plus diagonal writes every cell", func(tr *trial) {
		s := newSource(1, dyadic)
		for _, n := range []int{1, 15, 16, 17, 31, 32, 33, 127, 128, 129, 255, 256, 257} {
			tr.apart(func(tr *trial) {
				a := s.block(f32, n, n)
				tr.eval(reference.Scale(real(nan), a)) // what a memory pool hands out next
				tr.eval(reference.Add(a, s.leaf(store.Diag, f32, n, n, scattered)))
			})
		}
	}},
	{"more rows than a grid is high", func(tr *trial) {
		s := newSource(1, dyadic)
		for _, n := range share(tr.engine, []int{1<<16 + 1, 1 << 16, 1<<16 - 1}, 0) {
			tr.apart(func(tr *trial) {
				d, x, a := s.leaf(store.Diag, f32, n, n, scattered), s.block(f32, n, 2), s.leaf(store.CSR, f32, n, 2, scattered)
				tr.eval(reference.Add(x, a))
				tr.eval(reference.Mul(d, a))
				tr.eval(reference.Kron(a, diagonal(f32, 2)))
				tr.eval(reference.Transpose(x))
				tr.mulBlock(d, x)
			})
		}
	}},
	{"one long row or column", func(tr *trial) {
		const n = 4100
		s := newSource(1, dyadic)
		for round, kind := range sparseKinds {
			for _, t := range share(tr.engine, reference.Types, round) {
				tr.apart(func(tr *trial) {
					wide, b := s.leaf(kind, t, 3, n, longRow), s.leaf(store.CSR, t, 2, 3, longRow)
					for _, a := range []*reference.Expr{wide, reference.Adjoint(wide)} {
						tr.eval(reference.Kron(a, b))
						tr.eval(reference.Kron(b, a))
						tr.eval(reference.Add(a, s.leaf(store.CSR, t, a.Rows, a.Cols, scattered)))
						tr.eval(reference.Prune(a, 1))
						tr.mulBlock(a, s.block(t, a.Cols, 1))
						tr.apply(tr.prepare(a, c128), a, overwrite(a.Rows, s.block(c128, a.Cols, 2)))
					}
					tr.eval(reference.Mul(b, wide))
					tr.eval(reference.Mul(wide, reference.Adjoint(wide)))
				})
			}
		}
	}},
	{"a product with far more columns than entries", func(tr *trial) {
		b := reference.New(store.CSR, f64, 2, store.MaxDim, []reference.Entry{at(0, store.MaxDim-1, 2), at(1, 7, 3), at(1, store.MaxDim-1, 5)})
		e := reference.Mul(literal(store.CSR, f64, row{1, 1}), b)
		m, err := tr.engine.Eval(tr.matrix(e))
		tr.must(e, "Eval", err)
		tr.equal(e, "result", tr.read(e, m), "1×2147483647 float64 CSR { 0,7:3 0,2147483646:7 }")
	}},
	{"a product whose rows are short and far apart", func(tr *trial) {
		const n = 1 << 17
		entries := []reference.Entry{at(0, n-1, 2), at(1, 3, 5)}
		for j := range n / 4 { // so that b is not mostly empty columns
			entries = append(entries, at(2, 4*j, 1))
		}
		tr.eval(reference.Mul(literal(store.CSR, f64, row{1, 1, 0}, row{2, 3, 0}), reference.New(store.CSR, f64, 3, n, entries)))
	}},
	{"the square of a matrix of ones", func(tr *trial) {
		n := pick(tr.engine.Checks() >= FullChecks, 600, 130)
		ones := reference.FromCells(store.CSR, f64, n, n, repeat(1, n*n))
		e := reference.Mul(ones, ones)
		m, err := tr.engine.Eval(tr.matrix(e))
		tr.must(e, "Eval", err)
		got := tr.read(e, m)
		tr.must(e, "Eval", ones.Value.CheckPattern(got))
		tr.equal(e, "the cells", slices.Compact(got.Cells()), row{complex(float64(n), 0)})
	}},
}
