package conformance

import (
	"math"
	"slices"

	"github.com/spargo-la/spargo"
	"github.com/spargo-la/spargo/fill"
	"github.com/spargo-la/spargo/internal/reference"
	"github.com/spargo-la/spargo/internal/store"
)

// huge is an order that only a fill can have.
const huge = 1 << 40

// arrayKinds are the kinds that can hold any matrix.
var arrayKinds = append([]store.Kind{store.Dense}, sparseKinds...)

// layoutCases are joins, slices and elementwise operations.
var layoutCases = []fixedCase{
	{"a join keeps the order of lazy and evaluated operands", func(tr *trial) {
		for _, kind := range arrayKinds {
			c, gap := literal(kind, f64, row{1}, row{2}, row{3}), reference.Leaf(fill.Zero(3, 1))
			for evaluated := range 1 << 4 {
				force := func(bit int, e *reference.Expr) *reference.Expr {
					if evaluated>>bit&1 == 0 {
						return e
					}
					return reference.Leaf(tr.eval(e))
				}
				a, z, b := force(0, reference.Scale(-1.0, c)), force(1, reference.Scale(2.0, gap)), force(2, reference.Scale(1.0, c))
				for _, e := range []*reference.Expr{
					reference.HStack(a, z, b), reference.HStack(a, gap, c),
					reference.HStack(force(3, reference.HStack(a, z)), b), reference.HStack(a, force(3, reference.HStack(z, b))),
					reference.Transpose(reference.VStack(reference.Transpose(a), reference.Transpose(z), reference.Transpose(b))),
					reference.Grid([][]*reference.Expr{{a, z, b}}),
				} {
					tr.holds(e, tr.eval(e), row{-1, 0, 1}, row{-2, 0, 2}, row{-3, 0, 3})
				}
			}
		}
	}},
	{"an empty block is joined", func(tr *trial) {
		for _, kind := range arrayKinds {
			a := literal(kind, f64, row{3, 4})
			for _, empty := range []*reference.Expr{reference.Leaf(fill.Zero(1, 0)), reference.New(store.Dense, f32, 1, 0, nil), reference.New(store.CSR, c64, 1, 0, nil)} {
				for _, e := range []*reference.Expr{reference.HStack(a, empty), reference.HStack(empty, a, empty)} {
					tr.holds(e, tr.eval(e), row{3, 4})
				}
			}
		}
	}},
	{"joins and selections of nothing", func(tr *trial) {
		a := tr.ones(f32, 1, 2)
		for _, m := range []spargo.Matrix{spargo.HStack(), spargo.VStack(), spargo.BlockDiag(), spargo.Block(nil), spargo.Block([][]spargo.Matrix{{nil}, {nil}})} {
			tr.gives(m, "0×0 neutral zero { }")
		}
		tr.gives(spargo.Block([][]spargo.Matrix{{nil, nil}, {nil, a}}), "1×2 float32 CSR { 0,0:1 0,1:1 }")
		tr.gives(spargo.Select(a, nil, nil), "0×0 float32 CSR { }")
		tr.gives(spargo.SelectRows(a, nil), "0×2 float32 CSR { }")
		tr.gives(spargo.SelectCols(a, nil), "1×0 float32 CSR { }")
		tr.gives(spargo.Triu(fill.Identity(0), 1), "0×0 neutral zero { }")
		tr.gives(spargo.Tril(fill.Identity(0), -1), "0×0 neutral zero { }")
	}},
	{"a block diagonal of many dense blocks is never dense", func(tr *trial) {
		n := pick(tr.engine.Checks() >= FullChecks, 10_000, 1000)
		blocks, want := make([]spargo.Matrix, n), make([]reference.Entry, 0, 2*n)
		for i := range blocks {
			v := complex(float64(i+1), 0)
			blocks[i], want = literal(store.Dense, f64, row{v, 0}, row{0, 0}, row{0, -v}).Stored, append(want, at(3*i, 2*i, v), at(3*i+2, 2*i+1, -v))
		}
		// The corner makes a dense result larger than any memory.
		const pad = 1 << 30
		got, err := tr.assembler(f64).Afresh(spargo.BlockDiag(append(blocks, fill.Zero(0, pad))...))
		tr.must(nil, "ToCSR", reference.New(store.CSR, f64, 3*n, 2*n+pad, want).Value.CheckBits(tr.fetch(nil, tr.keep(nil, got, err))))
	}},
	{"parts of a huge fill", func(tr *trial) {
		id, two := fill.Identity(huge), fill.Diag[float32](huge, 2)
		for m, want := range map[spargo.Matrix][]any{
			spargo.Slice(id, 5, huge, 5, huge): {huge - 5, 1 + 0i},
			spargo.Triu(id, 0):                 {huge, 1 + 0i},
			spargo.Tril(two, math.MaxInt):      {huge, 2 + 0i},
			spargo.Hadamard(two, two):          {huge, 4 + 0i},
			spargo.Imag(spargo.Scale(3i, id)):  {huge, 3 + 0i},
		} {
			got, err := tr.engine.Eval(m)
			tr.must(nil, "Eval", err)
			order, _ := got.Dims()
			tr.equal(nil, "order and value", []any{order, got.(*fill.Matrix).Value()}, want)
		}
		tr.gives(spargo.Triu(id, 1), "1099511627776×1099511627776 neutral zero { }")
		tr.gives(spargo.HStack(spargo.Tril(two, -1), fill.Zero(huge, 1)), "1099511627776×1099511627777 float32 zero { }")
		tr.gives(spargo.Slice(two, huge-2, huge, huge-3, huge), "2×3 float32 CSR { 0,1:2 1,2:2 }")
		tr.gives(spargo.Slice(id, 0, 2, huge-2, huge), "2×2 float64 CSR { }")
		tr.gives(spargo.Select(id, []int{huge - 1, 7, huge - 1}, []int{7, 8, huge - 1}), "3×3 float64 CSR { 0,2:1 1,0:1 2,2:1 }")
		tr.gives(spargo.SelectRows(fill.Identity(store.MaxDim), []int{store.MaxDim - 1, 7, 7}), "3×2147483647 float64 CSR { 0,2147483646:1 1,7:1 2,7:1 }")
		tr.gives(spargo.Transpose(spargo.SelectCols(fill.Identity(store.MaxDim), []int{7})), "1×2147483647 float64 CSR { 0,7:1 }")
		tr.gives(spargo.SelectRows(fill.Diag(store.MaxDim, 0.0), []int{7}), "1×2147483647 float64 CSR { }")
		tr.tooLarge(spargo.Slice(id, 0, 2, 0, huge))
		tr.tooLarge(spargo.SelectRows(id, []int{0}))
		tr.tooLarge(spargo.BlockDiag(id, id))
	}},
	{"parts of a very wide, nearly empty matrix", func(tr *trial) {
		const last = store.MaxDim - 1
		rows, cols := []int{2, 0, 2, 1}, []int{last, 8, 7, last, 0}
		for _, kind := range []store.Kind{store.CSR, store.COO} {
			a := reference.New(kind, f64, 3, store.MaxDim, []reference.Entry{at(0, last, 2), at(2, 7, 3), at(2, 9, 4), at(2, 10, 6), at(2, last, 5)})
			tr.eval(reference.Select(a, rows, cols))
			tr.eval(reference.SelectCols(a, cols))
			tr.eval(reference.SelectCols(a, nil))
			tr.eval(reference.Slice(a, 0, 3, last-2, last+1))
			tr.eval(reference.Triu(a, 8))
			tr.eval(reference.Hadamard(a, reference.Tril(a, 7)))
		}
		tall := reference.New(store.CSC, f64, store.MaxDim, 3, []reference.Entry{at(last, 0, 2), at(7, 2, 3), at(9, 2, 4)})
		tr.eval(reference.Select(tall, cols, rows))
	}},
	{"Hadamard does not meet what one operand lacks", func(tr *trial) {
		for _, kind := range sparseKinds {
			a := literal(kind, f64, row{2, 0}, row{0, 0})
			for _, b := range []*reference.Expr{diagonal(f64, 3, nan), literal(store.Dense, f64, row{3, inf}, row{nan, nan}), literal(store.CSR, f64, row{3, inf}, row{0, nan})} {
				for _, e := range []*reference.Expr{reference.Hadamard(a, b), reference.Hadamard(b, a)} {
					tr.holds(e, tr.eval(e), row{6, 0}, row{0, 0})
				}
			}
		}
	}},
	{"one part is finite where the other is not", func(tr *trial) {
		a := literal(store.CSR, c64, row{complex(1, math.NaN()), complex(math.Inf(1), 2)})
		tr.gives(tr.matrix(reference.Real(a)), "1×2 float32 CSR { 0,0:1 0,1:+Inf }")
		tr.gives(tr.matrix(reference.Imag(a)), "1×2 float32 CSR { 0,0:NaN 0,1:2 }")
		tr.gives(tr.matrix(reference.Imag(reference.Real(a))), "1×2 float32 CSR { 0,0:0 0,1:0 }")
	}},
	{"Update sees new indices", func(tr *trial) {
		a, x := literal(store.CSR, f64, row{1, 2, 3}, row{4, 5, 6}, row{7, 8, 9}), vector(f64, 1, 10)
		b := reference.Slice(a, 0, 2, 0, 2)
		op := tr.prepare(b, f64)
		for _, e := range slices.Repeat([]*reference.Expr{reference.Slice(a, 1, 3, 0, 2), reference.Select(a, []int{0, 2}, []int{1, 0}),
			reference.Select(a, []int{0, 2}, []int{1, 2}), reference.Triu(b, 0), reference.Triu(b, 1), reference.Tril(b, 0)}, 2) {
			tr.must(e, "Update", op.Update(tr.matrix(e)))
			tr.apply(op, e, overwrite(2, x))
		}
	}},
}

var layoutErrors = []fixedCase{
	{"joins", func(tr *trial) {
		a, b := tr.ones(f64, 2, 3), tr.ones(f64, 4, 5)
		tr.refuses(spargo.HStack(a, a, b), spargo.ErrShape, "HStack", "operand 2", "2×3", "4×5")
		tr.refuses(spargo.VStack(a, b), spargo.ErrShape, "VStack", "operand 1", "2×3", "4×5")
		tr.refuses(spargo.HStack(a, fill.Zero(4, 0)), spargo.ErrShape, "HStack", "operand 1", "2×3", "4×0")
		tr.refuses(spargo.Block([][]spargo.Matrix{{nil, nil}, {a, b}}), spargo.ErrShape, "Block", "operand [1 1]", "2×3", "4×5")
		tr.refuses(spargo.Block([][]spargo.Matrix{{a, nil}, {b, nil}}), spargo.ErrShape, "Block", "operand [1 0]", "2×3", "4×5")
		tr.refuses(spargo.Block([][]spargo.Matrix{{a, a}, {a}}), spargo.ErrShape, "Block", "row 1")
		for name, join := range map[string]func(...spargo.Matrix) spargo.Matrix{"HStack": spargo.HStack, "VStack": spargo.VStack, "BlockDiag": spargo.BlockDiag} {
			tr.refuses(join(a, nil), spargo.ErrData, "nil")
			tr.refuses(join(fill.Identity(math.MaxInt), fill.Identity(math.MaxInt)), spargo.ErrTooLarge, name)
		}
		wide := tr.matrix(reference.New(store.CSR, f64, 1, store.MaxDim, []reference.Entry{at(0, 7, 1)}))
		tr.tooLarge(spargo.HStack(wide, wide))
		tr.tooLarge(spargo.BlockDiag(tr.matrix(vector(f64, 1)), fill.Zero(1<<20, 1<<31)))
	}},
	{"slices", func(tr *trial) {
		a := tr.ones(f64, 2, 3)
		tr.refuses(spargo.Slice(a, 0, 3, 0, 1), spargo.ErrShape, "Slice", "[0:3, 0:1]", "2×3")
		for _, r := range [][4]int{{-1, 1, 0, 1}, {1, 0, 0, 1}, {0, 1, -1, 1}, {0, 1, 2, 1}, {0, 1, 0, 4}, {3, 3, 0, 0}} {
			tr.refuses(spargo.Slice(a, r[0], r[1], r[2], r[3]), spargo.ErrShape, "Slice", "2×3")
		}
		tr.refuses(spargo.Select(a, []int{0, 2}, nil), spargo.ErrShape, "Select", "row 2", "position 1", "2×3")
		tr.refuses(spargo.SelectRows(a, []int{-1}), spargo.ErrShape, "Select", "row -1", "position 0", "2×3")
		tr.refuses(spargo.SelectCols(a, []int{0, 0, 3}), spargo.ErrShape, "Select", "column 3", "position 2", "2×3")
	}},
}
