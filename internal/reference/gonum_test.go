package reference_test

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"
	"pgregory.net/rapid"

	"github.com/spargo-la/spargo"
	"github.com/spargo-la/spargo/internal/conformance"
	"github.com/spargo-la/spargo/internal/reference"
	"github.com/spargo-la/spargo/internal/store"
	"github.com/spargo-la/spargo/promote"
)

// parts is a complex matrix as two of gonum's real ones.
type parts struct{ re, im *mat.Dense }

func newParts() parts { return parts{new(mat.Dense), new(mat.Dense)} }

func split(rows, cols int, cells []complex128) parts {
	p := parts{mat.NewDense(rows, cols, nil), mat.NewDense(rows, cols, nil)}
	for c, v := range cells {
		p.re.Set(c/cols, c%cols, real(v))
		p.im.Set(c/cols, c%cols, imag(v))
	}
	return p
}

func (p parts) cells() (cells []complex128) {
	rows, cols := p.re.Dims()
	for c := range rows * cols {
		cells = append(cells, complex(p.re.At(c/cols, c%cols), p.im.At(c/cols, c%cols)))
	}
	return cells
}

// linear extends a real operation on pairs, such as a sum.
func linear(op func(c *mat.Dense, a, b mat.Matrix), a, b parts) parts {
	c := newParts()
	op(c.re, a.re, b.re)
	op(c.im, a.im, b.im)
	return c
}

// bilinear extends a real product.
func bilinear(op func(c *mat.Dense, a, b mat.Matrix), a, b parts) parts {
	c, d := linear(op, parts{a.re, a.re}, b), linear(op, parts{a.im, a.im}, b)
	c.re.Sub(c.re, d.im)
	c.im.Add(c.im, d.re)
	return c
}

func kronecker(a, b parts) parts { return bilinear((*mat.Dense).Kronecker, a, b) }

func (p parts) transposed() parts { return parts{mat.DenseCopyOf(p.re.T()), mat.DenseCopyOf(p.im.T())} }

func (p parts) conj() parts {
	c := parts{p.re, new(mat.Dense)}
	c.im.Scale(-1, p.im)
	return c
}

func identity(n int) parts {
	p := split(n, n, nil)
	for i := range n {
		p.re.Set(i, i, 1)
	}
	return p
}

func drawSize(t *rapid.T) int { return rapid.IntRange(1, 4).Draw(t, "size") }

// drawValue draws small integers, so that every result is exact in double precision.
func drawValue(t *rapid.T, isComplex bool) complex128 {
	part := rapid.SampledFrom([]float64{0, 1, -2, 3})
	if !isComplex {
		return complex(part.Draw(t, "value"), 0)
	}
	return complex(part.Draw(t, "real"), part.Draw(t, "imag"))
}

func drawLeaf(t *rapid.T, rows, cols int) (*reference.Expr, parts) {
	kinds := []store.Kind{store.CSR, store.CSC, store.COO, store.Dense}
	if rows == cols {
		kinds = append(kinds, store.Diag, store.Fill)
	}
	kind, typ := rapid.SampledFrom(kinds).Draw(t, "kind"), rapid.SampledFrom(reference.Types).Draw(t, "type")
	cells, constant := make([]complex128, rows*cols), drawValue(t, typ.IsComplex())
	for c := range cells {
		switch {
		case kind.IsDiagonal() && c/cols != c%cols:
		case kind == store.Fill:
			cells[c] = constant
		default:
			cells[c] = drawValue(t, typ.IsComplex())
		}
	}
	if kind == store.Fill {
		return reference.Fill(typ, rows, constant), split(rows, cols, cells)
	}
	return reference.FromCells(kind, typ, rows, cols, cells), split(rows, cols, cells)
}

// masked returns p with zeros in the cells that keep refuses.
func (p parts) masked(keep func(i, j int) bool) parts {
	rows, cols := p.re.Dims()
	mask := split(rows, cols, nil)
	for c := range rows * cols {
		if keep(c/cols, c%cols) {
			mask.re.Set(c/cols, c%cols, 1)
		}
	}
	return bilinear((*mat.Dense).MulElem, p, mask)
}

// drawPicks draws indices below n, and the matrix that takes those rows.
func drawPicks(t *rapid.T, n int) ([]int, parts) {
	picks := rapid.SliceOfN(rapid.IntRange(0, n-1), 1, 4).Draw(t, "picks")
	p := split(len(picks), n, nil)
	for position, i := range picks {
		p.re.Set(position, i, 1)
	}
	return picks, p
}

var operations = []string{"kron", "Mul", "Add", "Sub", "Transpose", "Adjoint", "Conj", "Scale", "Sum",
	"Hadamard", "Real", "Imag", "HStack", "VStack", "BlockDiag", "Slice", "Select", "Triu", "Tril"}

// draw returns an expression, and its value by gonum.
func draw(t *rapid.T, depth int) (*reference.Expr, parts) {
	if depth == 0 {
		return drawLeaf(t, drawSize(t), drawSize(t))
	}
	a, p := draw(t, depth-1)
	switch op := rapid.SampledFrom(operations).Draw(t, "op"); {
	case op == "kron" && a.Rows*a.Cols <= 16:
		b, q := draw(t, 0)
		if rapid.Bool().Draw(t, "swap") {
			a, p, b, q = b, q, a, p
		}
		return reference.Kron(a, b), kronecker(p, q)
	case op == "Sum" && a.Rows == a.Cols && a.Rows <= 4:
		n := drawSize(t)
		b, q := drawLeaf(t, n, n)
		return reference.KronSum(a, b), linear((*mat.Dense).Add, kronecker(p, identity(n)), kronecker(identity(a.Rows), q))
	case op == "Add":
		b, q := drawLeaf(t, a.Rows, a.Cols)
		return reference.Add(a, b), linear((*mat.Dense).Add, p, q)
	case op == "Sub":
		b, q := drawLeaf(t, a.Rows, a.Cols)
		return reference.Sub(b, a), linear((*mat.Dense).Sub, q, p)
	case op == "Transpose":
		return reference.Transpose(a), p.transposed()
	case op == "Adjoint":
		return reference.Adjoint(a), p.transposed().conj()
	case op == "Conj":
		return reference.Conj(a), p.conj()
	case op == "Scale":
		s := drawValue(t, true)
		return reference.Scale(s, a), kronecker(split(1, 1, []complex128{s}), p)
	case op == "Hadamard":
		b, q := drawLeaf(t, a.Rows, a.Cols)
		return reference.Hadamard(a, b), bilinear((*mat.Dense).MulElem, p, q)
	case op == "Real":
		return reference.Real(a), parts{p.re, mat.NewDense(a.Rows, a.Cols, nil)}
	case op == "Imag":
		return reference.Imag(a), parts{p.im, mat.NewDense(a.Rows, a.Cols, nil)}
	case op == "HStack":
		b, q := drawLeaf(t, a.Rows, drawSize(t))
		return reference.HStack(a, b), linear((*mat.Dense).Augment, p, q)
	case op == "VStack":
		b, q := drawLeaf(t, drawSize(t), a.Cols)
		return reference.VStack(b, a), linear((*mat.Dense).Stack, q, p)
	case op == "BlockDiag":
		b, q := draw(t, 0)
		top, bottom := linear((*mat.Dense).Augment, p, split(a.Rows, b.Cols, nil)), linear((*mat.Dense).Augment, split(b.Rows, a.Cols, nil), q)
		return reference.BlockDiag(a, b), linear((*mat.Dense).Stack, top, bottom)
	case op == "Slice":
		r0, c0 := rapid.IntRange(0, a.Rows-1).Draw(t, "r0"), rapid.IntRange(0, a.Cols-1).Draw(t, "c0")
		r1, c1 := rapid.IntRange(r0+1, a.Rows).Draw(t, "r1"), rapid.IntRange(c0+1, a.Cols).Draw(t, "c1")
		return reference.Slice(a, r0, r1, c0, c1), parts{mat.DenseCopyOf(p.re.Slice(r0, r1, c0, c1)), mat.DenseCopyOf(p.im.Slice(r0, r1, c0, c1))}
	case op == "Select":
		rows, left := drawPicks(t, a.Rows)
		cols, right := drawPicks(t, a.Cols)
		return reference.Select(a, rows, cols), bilinear((*mat.Dense).Mul, bilinear((*mat.Dense).Mul, left, p), right.transposed())
	case op == "Triu":
		k := drawSize(t) - 2
		return reference.Triu(a, k), p.masked(func(i, j int) bool { return j >= i+k })
	case op == "Tril":
		k := drawSize(t) - 2
		return reference.Tril(a, k), p.masked(func(i, j int) bool { return j <= i+k })
	default:
		b, q := drawLeaf(t, a.Cols, drawSize(t))
		return reference.Mul(a, b), bilinear((*mat.Dense).Mul, p, q)
	}
}

// TestAgainstGonum holds both the reference and the CPU against gonum.
func TestAgainstGonum(t *testing.T) {
	conformance.Check(t, 2000, func(t *rapid.T) {
		e, p := draw(t, rapid.IntRange(1, 4).Draw(t, "depth"))
		same := func(what string, got []complex128, want parts) {
			if !slices.Equal(got, want.cells()) {
				t.Fatalf("%s gives %v, gonum %v, for\n%v", what, got, want.cells(), e)
			}
		}
		same("the reference", reference.To(e, store.Dense, promote.Complex128).Cells(), p)
		formed, err := spargo.ToDense[complex128](e.Matrix())
		if err != nil {
			t.Fatal(err)
		}
		same("ToDense", formed.Raw(), p)

		x, y := make([]complex128, e.Cols), make([]complex128, e.Rows)
		for i := range x {
			x[i] = drawValue(t, true)
		}
		want := bilinear((*mat.Dense).Mul, p, split(e.Cols, 1, x))
		same("Apply", reference.Apply(nil, 1, e, reference.Block(promote.Complex128, e.Cols, 1, x), 0).Cells(), want)
		if err := spargo.MulVec(y, e.Matrix(), x); err != nil {
			t.Fatal(err)
		}
		same("MulVec", y, want)
	})
}

// TestReductionsAgainstGonum takes real parts, since gonum's norms do.
func TestReductionsAgainstGonum(t *testing.T) {
	conformance.Check(t, 500, func(t *rapid.T) {
		e, p := draw(t, rapid.IntRange(0, 2).Draw(t, "depth"))
		e, m := reference.Real(e), p.re
		allows := func(what string, v *reference.Value, n int, byGonum func(i int) float64) {
			cells := make([]complex128, n)
			for i := range cells {
				cells[i] = complex(byGonum(i), 0)
			}
			if err := v.Check(reference.Block(promote.Float64, n, 1, cells).Stored); err != nil {
				t.Fatalf("%s: %v\nfor\n%v", what, err, e)
			}
		}
		allows("RowSums", reference.RowSums(e, promote.Float64), e.Rows, func(i int) float64 { return mat.Sum(m.RowView(i)) })
		allows("ColSums", reference.ColSums(e, promote.Float64), e.Cols, func(j int) float64 { return mat.Sum(m.ColView(j)) })
		allows("Diagonal", reference.Diagonal(e, -1, promote.Float64), min(e.Rows-1, e.Cols), func(i int) float64 { return m.At(i+1, i) })
		if e.Rows == e.Cols {
			allows("Trace", reference.Trace(e, promote.Float64), 1, func(int) float64 { return m.Trace() })
		}
		for kind, norm := range map[spargo.NormKind]float64{spargo.NormOne: m.Norm(1), spargo.NormInf: m.Norm(math.Inf(1)),
			spargo.NormFrobenius: m.Norm(2), spargo.NormMax: max(mat.Max(m), -mat.Min(m))} {
			allows("Norm", reference.Norm(e, kind), 1, func(int) float64 { return norm })
		}
	})
}
