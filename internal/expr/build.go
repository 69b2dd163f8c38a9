package expr

import (
	"math"

	"github.com/spargo-la/spargo/internal/elem"
	"github.com/spargo-la/spargo/internal/fault"
	"github.com/spargo-la/spargo/promote"
)

// Add returns the sum of terms. Errors call the operation name.
func Add(name string, terms ...*Node) *Node {
	return newNode(OpAdd, terms...).needSameShapes(name)
}

func (n *Node) needSameShapes(name string) *Node {
	if len(n.Args) == 0 {
		return n.fail(fault.ErrShape, "%s has no operands", name)
	}
	for i, a := range n.Args {
		if a.Rows != n.Rows || a.Cols != n.Cols {
			return n.fail(fault.ErrShape, "%s: operand %d is %d×%d, but operand 0 is %d×%d", name, i, a.Rows, a.Cols, n.Rows, n.Cols)
		}
	}
	return n
}

// Mul returns the product of factors.
func Mul(factors ...*Node) *Node {
	n := newNode(OpMul, factors...)
	if len(factors) == 0 || n.Err != nil {
		return n.fail(fault.ErrShape, "Mul has no operands")
	}
	for i, b := range factors[1:] {
		if a := factors[i]; a.Cols != b.Rows {
			return n.fail(fault.ErrShape, "Mul: operand %d is %d×%d, but operand %d is %d×%d", i+1, b.Rows, b.Cols, i, a.Rows, a.Cols)
		}
		n.Cols = b.Cols
	}
	return n
}

// Scale returns s·a. The scalar is neutral; t says whether it is complex.
func Scale(s complex128, t promote.Type, a *Node) *Node {
	n := newNode(OpScale, a)
	n.Scalar, n.Elem = s, promote.Result(n.Elem, t)
	return n
}

// FixedScale is Scale for a scalar that is not the user's.
func FixedScale(s complex128, t promote.Type, a *Node) *Node {
	n := Scale(s, t, a)
	n.Op = OpFixedScale
	return n
}

// Negate returns −a.
func Negate(a *Node) *Node { return FixedScale(-1, promote.Neutral, a) }

// Transpose returns aᵀ.
func Transpose(a *Node) *Node {
	if a.Op == OpTranspose {
		return a.Args[0]
	}
	n := newNode(OpTranspose, a)
	n.Rows, n.Cols = n.Cols, n.Rows
	return n
}

// Conj returns the complex conjugate of a.
func Conj(a *Node) *Node {
	switch {
	case !a.Elem.IsComplex():
		return a
	case a.Op == OpConj:
		return a.Args[0]
	}
	return newNode(OpConj, a)
}

// Convert returns a rounded to type t.
func Convert(a *Node, t promote.Type) *Node {
	n := newNode(OpConvert, a)
	switch {
	case t > promote.Complex128 || elem.IsNeutral(t):
		return n.fail(fault.ErrType, "Convert: %v is not a type that values are stored in", t)
	case a.Elem.IsComplex() && !t.IsComplex():
		return n.fail(fault.ErrType, "Convert: %v to %v would drop the imaginary part; use Real or Imag", a.Elem, t)
	}
	n.Elem = t
	return n
}

// Prune returns a without its entries that have |v| ≤ tol.
func Prune(a *Node, tol float64) *Node {
	n := newNode(OpPrune, a)
	if math.IsNaN(tol) {
		return n.fail(fault.ErrData, "Prune: the tolerance is NaN")
	}
	n.Scalar = complex(tol, 0)
	return n
}

// Hadamard returns the elementwise product of a and b.
func Hadamard(a, b *Node) *Node { return newNode(OpHadamard, a, b).needSameShapes("Hadamard") }

// Part returns the real or imaginary part of a, for OpReal or OpImag.
func Part(op Op, a *Node) *Node {
	if op == OpReal && !a.Elem.IsComplex() {
		return a
	}
	n := newNode(op, a)
	n.Elem = a.Elem.Real()
	return n
}
