package conformance

import (
	"fmt"
	"testing"

	"github.com/spargo-la/spargo/internal/reference"
	"github.com/spargo-la/spargo/internal/store"
	"github.com/spargo-la/spargo/promote"
)

// pairings are the operations that are tried on every pair of operands.
var pairings = []struct {
	name string
	call func(...*reference.Expr) *reference.Expr
	// shape gives that of the second operand from that of the first.
	shape func(rows, cols int, square bool) (int, int)
}{
	{"Add", reference.Add, sameShape},
	{"Mul", reference.Mul, func(_, cols int, square bool) (int, int) { return cols, pick(square, cols, 5) }},
	{"kron", reference.Kron, anyShape},
	{"Hadamard", func(e ...*reference.Expr) *reference.Expr { return reference.Hadamard(e[0], e[1]) }, sameShape},
	{"HStack", reference.HStack, func(rows, _ int, square bool) (int, int) { return rows, pick(square, rows, 2) }},
	{"VStack", reference.VStack, func(_, cols int, square bool) (int, int) { return pick(square, cols, 2), cols }},
	{"BlockDiag", reference.BlockDiag, anyShape},
}

func sameShape(rows, cols int, _ bool) (int, int) { return rows, cols }

func anyShape(_, _ int, square bool) (int, int) { return 2, pick(square, 2, 3) }

func pick[T any](condition bool, yes, no T) T {
	if condition {
		return yes
	}
	return no
}

// form is a kind of operand, whatever its type.
type form struct {
	name    string
	kind    store.Kind
	neutral bool
}

var forms = []form{
	{"zero", store.Zero, true}, {"identity", store.Fill, true}, {"fill", store.Fill, false}, {"diagonal", store.Diag, false},
	{"dense", store.Dense, false}, {"COO", store.COO, false}, {"CSR", store.CSR, false}, {"CSC", store.CSC, false},
}

// view is plain, transposed or adjoint.
type view func(*reference.Expr) *reference.Expr

var views = []view{func(e *reference.Expr) *reference.Expr { return e }, reference.Transpose, reference.Adjoint}

// operand returns a view of a leaf, with the given shape.
func (s source) operand(f form, t promote.Type, v int, rows, cols int) *reference.Expr {
	if v > 0 {
		rows, cols = cols, rows
	}
	return views[v](s.leaf(f.kind, pick(f.neutral, promote.Neutral, t), rows, cols, scattered))
}

// runPairs crosses kinds, views and types on either side of each operation.
func runPairs(t *testing.T, engine Engine) {
	var typePairs [][2]promote.Type
	for i := range len(reference.Types) * len(reference.Types) {
		typePairs = append(typePairs, [2]promote.Type{reference.Types[i/len(reference.Types)], reference.Types[i%len(reference.Types)]})
	}
	round := 0
	for _, op := range pairings {
		for pair := range len(forms) * len(forms) {
			a, b, first := forms[pair/len(forms)], forms[pair%len(forms)], round
			round += len(views) * len(views)
			t.Run(fmt.Sprintf("%s/%s,%s", op.name, a.name, b.name), func(t *testing.T) {
				s, places := newSource(uint64(first), dyadic), alternately()
				rows, cols := pick(a.kind.IsDiagonal(), 4, 3), 4
				if r, c := op.shape(rows, cols, true); b.kind.IsDiagonal() && r != c {
					rows = cols
				}
				bRows, bCols := op.shape(rows, cols, b.kind.IsDiagonal())
				for v := range len(views) * len(views) {
					for _, types := range share(engine, typePairs, first+v) {
						x, y := s.operand(a, types[0], v/len(views), rows, cols), s.operand(b, types[1], v%len(views), bRows, bCols)
						try(t, engine, places, func(tr *trial) { tr.eval(op.call(x, y)) })
					}
				}
			})
		}
	}
}
