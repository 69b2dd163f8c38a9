package conformance

import (
	"errors"
	"math"
	"slices"
	"strings"

	"github.com/spargo-la/spargo"
	"github.com/spargo-la/spargo/csr"
	"github.com/spargo-la/spargo/fill"
	"github.com/spargo-la/spargo/internal/elem"
	"github.com/spargo-la/spargo/internal/reference"
	"github.com/spargo-la/spargo/internal/store"
	"github.com/spargo-la/spargo/kron"
	"github.com/spargo-la/spargo/promote"
)

// errorCases must fail with the right error, and leave their operands intact.
var errorCases = []fixedCase{
	{"shapes", func(tr *trial) {
		a, b := tr.ones(f64, 2, 3), tr.ones(f64, 4, 5)
		tr.refuses(spargo.Add(a, a, b), spargo.ErrShape, "Add", "operand 2", "2×3", "4×5")
		tr.refuses(spargo.Sub(a, b), spargo.ErrShape, "Sub", "operand 1", "2×3", "4×5")
		tr.refuses(spargo.Mul(spargo.Transpose(a), a, b), spargo.ErrShape, "Mul", "operand 2", "2×3", "4×5")
		tr.refuses(kron.Sum(fill.Identity(2), a), spargo.ErrShape, "kron.Sum", "operand 1", "2×3", "square")
		tr.refuses(kron.Embed([]int{2, 4}, 1, a), spargo.ErrShape, "kron.Embed", "site 1", "2×3", "4×4")
		tr.refuses(kron.Embed([]int{2, 4}, 2, a), spargo.ErrShape, "kron.Embed", "site 2")
		tr.refuses(kron.Embed([]int{-2, 4}, 1, fill.Identity(4)), spargo.ErrShape, "kron.Embed", "negative")
		tr.refuses(spargo.Hadamard(a, b), spargo.ErrShape, "Hadamard", "operand 1", "2×3", "4×5")
		tr.refuses(spargo.Add(), spargo.ErrShape, "Add")
		tr.refuses(spargo.Mul(), spargo.ErrShape, "Mul")
	}},
	{"a bad operand is found under any operation", func(tr *trial) {
		a, b := tr.ones(c128, 2, 3), tr.ones(f64, 4, 5)
		bad := spargo.Add(a, b)
		for _, m := range []spargo.Matrix{
			spargo.Scale(0, bad), spargo.Adjoint(spargo.Adjoint(bad)), spargo.Prune(bad, 0), spargo.Convert(bad, c64),
			spargo.Mul(fill.Zero(1, 0), bad), spargo.Sub(b, bad), kron.Product(fill.Zero(1, 1), bad), kron.Sum(bad), kron.Embed([]int{2}, 0, bad),
			spargo.Hadamard(a, bad), spargo.Real(bad), spargo.Imag(bad), spargo.HStack(a, bad), spargo.VStack(bad, a), spargo.BlockDiag(a, bad),
			spargo.Block([][]spargo.Matrix{{nil, bad}}), spargo.Slice(bad, 0, 1, 0, 1), spargo.Select(bad, []int{0}, nil), spargo.Triu(bad, 0),
		} {
			tr.refuses(m, spargo.ErrShape, "Add", "operand 1", "2×3", "4×5")
		}
	}},
	{"bad data", func(tr *trial) {
		for _, missing := range []spargo.Matrix{nil, (*csr.Matrix[float64])(nil), &csr.Matrix[float64]{}} {
			tr.refuses(missing, spargo.ErrData, "nil")
			tr.refuses(kron.Product(tr.ones(f64, 2, 3), missing), spargo.ErrData, "nil")
		}
		tr.refuses(spargo.Prune(tr.ones(f64, 2, 3), math.NaN()), spargo.ErrData, "Prune")
	}},
	{"Convert", func(tr *trial) {
		tr.refuses(spargo.Convert(tr.ones(c64, 2, 3), f64), spargo.ErrType, "Convert", "complex64", "float64")
		tr.refuses(spargo.Convert(spargo.Scale(1i, fill.Identity(2)), f64), spargo.ErrType, "Convert")
		tr.refuses(spargo.Convert(tr.ones(f64, 2, 3), promote.Neutral), spargo.ErrType, "Convert")
		tr.refuses(spargo.Convert(tr.ones(f64, 2, 3), 99), spargo.ErrType, "Convert")
	}},
	{"narrowing", func(tr *trial) {
		for _, t := range reference.Types {
			for _, have := range where(reference.Types, func(have promote.Type) bool { return !elem.Holds(t, have) }) {
				m := tr.ones(have, 1, 1)
				_, toErr := reference.CallTo(m, store.CSR, t)
				_, prepareErr := tr.engine.Vectors(t).Prepare(m)
				for _, err := range append(sumErrors(tr.engine.Vectors(t), m), toErr, prepareErr) {
					tr.isError(err, spargo.ErrType, t.String(), have.String())
				}
				tr.refusesVectors(row{7}, row{1}, spargo.ErrType, func(y, x row) error { return tr.engine.Vectors(t).MulBlock(y, m, x, 1) })
			}
		}
	}},
	{"vector lengths", func(tr *trial) {
		for _, call := range tr.products(literal(store.CSR, f64, row{1, 2, 3}, row{4, 5, 6})) {
			for _, c := range []struct{ y, x, k int }{{2, 2, 1}, {3, 3, 1}, {2, 3, 2}, {4, 6, 1}, {0, 0, 1}, {2, 3, 0}, {2, 3, -1}} {
				tr.refusesVectors(repeat(7, c.y), repeat(1, c.x), spargo.ErrShape, func(y, x row) error { return call(y, x, c.k) })
			}
			tr.refusesVectors(row{7}, row{1}, spargo.ErrTooLarge, func(y, x row) error { return call(y, x, 1<<31) })
		}
	}},
	{"y is x", func(tr *trial) {
		for _, e := range []*reference.Expr{literal(store.CSR, f64, row{1, 2}, row{3, 4}), diagonal(f16, 1, 2), reference.Leaf(fill.Identity(2))} {
			for _, call := range tr.products(e) {
				v := row{1, 2}
				tr.refusesVectors(v, v, spargo.ErrAlias, func(y, x row) error { return call(y, x, 1) })
			}
		}
	}},
	{"a failed Update changes nothing", func(tr *trial) {
		e := reference.Scale(2.0, literal(store.CSR, f32, row{1, 2, 3}, row{4, 5, 6}))
		op := tr.prepare(e, f32)
		tr.isError(op.Update(tr.ones(f32, 4, 5)), spargo.ErrShape, "Update", "2×3", "4×5")
		tr.isError(op.Update(tr.ones(f64, 2, 3)), spargo.ErrType, "float32", "float64")
		tr.isError(op.Update(nil), spargo.ErrData)
		tr.apply(op, e, overwrite(2, vector(f32, 1, 2, 3)))
	}},
	{"a shape overflows int", func(tr *trial) {
		big := fill.Identity(1 << 32)
		tr.refuses(kron.Product(big, big), spargo.ErrTooLarge, "kron.Product")
		tr.refuses(kron.Sum(big, big), spargo.ErrTooLarge, "kron.Sum")
	}},
	{"an index overflows int32", func(tr *trial) {
		last := tr.matrix(reference.New(store.CSR, f64, 1, 1<<16, []reference.Entry{at(0, 1<<16-1, 1)}))
		tr.tooLarge(kron.Product(last, last))
		tr.tooLarge(kron.Product(fill.Identity(1<<40), tr.ones(f64, 1, 1)))
		tr.tooLarge(kron.Product(fill.Identity(1<<31), tr.matrix(diagonal(f64, 2))))
	}},
	{"a kron larger than any memory", func(tr *trial) {
		a := tr.ones(c128, 40, 40)
		tr.tooLarge(kron.Product(a, a, a, a))
	}},
	{"a product larger than any memory", func(tr *trial) {
		const n = 200_000
		entries := []reference.Entry{at(0, 0, 1)}
		for i := 1; i < n; i++ {
			entries = append(entries, at(0, i, 1), at(i, 0, 1), at(i, i, 1))
		}
		arrowhead := tr.matrix(reference.New(store.CSR, f64, n, n, entries))
		tr.tooLarge(spargo.Mul(arrowhead, arrowhead))
	}},
}

func (tr *trial) ones(t promote.Type, rows, cols int) spargo.Matrix {
	return tr.matrix(reference.FromCells(store.CSR, t, rows, cols, repeat(1, rows*cols)))
}

func (tr *trial) isError(err, kind error, words ...string) {
	tr.t.Helper()
	if !errors.Is(err, kind) || slices.ContainsFunc(words, func(w string) bool { return !strings.Contains(err.Error(), w) }) {
		tr.t.Fatalf("got the error %v, want %q naming %q", err, kind, words)
	}
}

func errorOf[T any](_ T, err error) error { return err }

// refuses checks that every call that does work rejects m.
func (tr *trial) refuses(m spargo.Matrix, kind error, words ...string) {
	tr.t.Helper()
	vectors := tr.engine.Vectors(c128)
	_, evalErr := tr.engine.Eval(m)
	_, toErr := spargo.ToCSR[complex128](m)
	_, prepareErr := vectors.Prepare(m)
	errs := []error{spargo.Check(m), evalErr, toErr, prepareErr, vectors.MulBlock(row{0}, m, row{0}, 1),
		errorOf(tr.assembler(c128).ToCSR(m)), errorOf(tr.engine.Norm(m, spargo.NormOne)),
		errorOf(tr.engine.EqualApprox(fill.Identity(1), m, 0)), errorOf(tr.engine.IsHermitian(m, 0))}
	for _, err := range append(errs, sumErrors(vectors, m)...) {
		tr.isError(err, kind, words...)
	}
}

// tooLarge checks that m is a valid expression that cannot be stored.
func (tr *trial) tooLarge(m spargo.Matrix) {
	tr.t.Helper()
	tr.must(nil, "Check", spargo.Check(m))
	_, err := tr.engine.Eval(m)
	tr.isError(err, spargo.ErrTooLarge)
	_, err = spargo.ToCSR[complex128](m)
	tr.isError(err, spargo.ErrTooLarge)
}

// products returns y = e·x in float64, without and with Prepare.
func (tr *trial) products(e *reference.Expr) []func(y, x row, k int) error {
	op := tr.prepare(e, f64)
	return []func(y, x row, k int) error{
		func(y, x row, k int) error { return tr.engine.Vectors(f64).MulBlock(y, tr.matrix(e), x, k) },
		func(y, x row, k int) error { return op.MulBlockAdd(y, 2, x, 3, k) },
	}
}

// refusesVectors checks that a product fails before it writes anything.
func (tr *trial) refusesVectors(y, x row, kind error, call func(y, x row) error) {
	tr.t.Helper()
	before := slices.Concat(y, x)
	tr.isError(call(y, x), kind)
	tr.equal(nil, "y and x afterwards", slices.Concat(y, x), before)
}
