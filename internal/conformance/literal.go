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

// Short names for the cases that are written out.
const (
	f16  = promote.Float16
	f32  = promote.Float32
	f64  = promote.Float64
	c64  = promote.Complex64
	c128 = promote.Complex128
)

var (
	nan = complex(math.NaN(), 0)
	inf = complex(math.Inf(1), 0)
)

// row is a row of a literal, or the cells of a result.
type row = []complex128

// literal returns a leaf. A sparse one does not store its zeros.
func literal(kind store.Kind, t promote.Type, rows ...row) *reference.Expr {
	return reference.FromCells(kind, t, len(rows), len(rows[0]), slices.Concat(rows...))
}

func diagonal(t promote.Type, values ...complex128) *reference.Expr {
	entries := make([]reference.Entry, len(values))
	for i, v := range values {
		entries[i] = at(i, i, v)
	}
	return reference.New(store.Diag, t, len(values), len(values), entries)
}

func vector(t promote.Type, values ...complex128) *reference.Expr {
	return reference.Block(t, len(values), 1, values)
}

func at(i, j int, v complex128) reference.Entry {
	return reference.Entry{Row: i, Col: j, Number: reference.Exact(v)}
}

func repeat(v complex128, n int) row { return slices.Repeat(row{v}, n) }

func (tr *trial) equal(e *reference.Expr, what string, got, want any) {
	tr.t.Helper()
	if fmt.Sprint(got) != fmt.Sprint(want) {
		tr.must(e, what, fmt.Errorf("got %v, want %v", got, want))
	}
}

// holds checks m against an answer that does not come from the reference.
func (tr *trial) holds(e *reference.Expr, m spargo.Matrix, want ...row) {
	tr.t.Helper()
	if got := tr.read(e, m).Cells(); !slices.Equal(got, slices.Concat(want...)) {
		tr.must(e, "the cells", fmt.Errorf("got %v, want %v", got, want))
	}
}

// maps checks that e takes x to want, both with and without Prepare.
func (tr *trial) maps(e, x *reference.Expr, want ...complex128) {
	tr.t.Helper()
	for _, got := range []row{tr.mulBlock(e, x), tr.apply(tr.prepare(e, x.Type), e, overwrite(e.Rows, x))} {
		if !slices.Equal(got, want) {
			tr.must(e, "the product", fmt.Errorf("got %v, want %v", got, want))
		}
	}
}

// assembled makes the engine turn e into CSR.
func assembled(e *reference.Expr) *reference.Expr { return reference.Kron(e) }

// gives checks Eval against the text of its result.
func (tr *trial) gives(m spargo.Matrix, want string) {
	tr.t.Helper()
	got, err := tr.engine.Eval(m)
	tr.must(nil, "Eval", err)
	tr.equal(nil, "result", tr.read(nil, got), want)
}
