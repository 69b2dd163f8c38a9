package expr

import (
	"math"
	"slices"

	"github.com/spargo-la/spargo/internal/fault"
	"github.com/spargo-la/spargo/internal/store"
)

// Identity returns the neutral identity of order n.
func Identity(n int) *Node {
	return Stored(&store.Matrix{Kind: store.Fill, Rows: n, Cols: n, Scalar: 1})
}

// Kron returns the Kronecker product of factors.
func Kron(factors ...*Node) *Node {
	if len(factors) == 0 {
		return Identity(1)
	}
	n := newNode(OpKron, factors...)
	rows, cols := make([]int, len(factors)), make([]int, len(factors))
	for i, f := range factors {
		rows[i], cols[i] = f.Dims()
	}
	r, rowsFit := product(rows)
	c, colsFit := product(cols)
	if !rowsFit || !colsFit || n.Err != nil {
		return n.fail(fault.ErrTooLarge, "kron.Product: the shape overflows int: the factors have %v rows and %v columns", rows, cols)
	}
	n.Rows, n.Cols = r, c
	return n
}

// product multiplies sizes and reports whether the result fits an int.
func product(sizes []int) (p int, fits bool) {
	if slices.Contains(sizes, 0) {
		return 0, true
	}
	p = 1
	for _, s := range sizes {
		if p > math.MaxInt/s {
			return 0, false
		}
		p *= s
	}
	return p, true
}

// KronSum returns the sum of the terms, each embedded at its own site.
func KronSum(terms ...*Node) *Node {
	if len(terms) == 0 {
		return Stored(&store.Matrix{Kind: store.Zero, Rows: 1, Cols: 1})
	}
	dims := make([]int, len(terms))
	for i, t := range terms {
		if t.Err != nil || t.Rows != t.Cols {
			return newNode(OpAdd, terms...).fail(fault.ErrShape, "kron.Sum: operand %d is %d×%d, but must be square", i, t.Rows, t.Cols)
		}
		dims[i] = t.Rows
	}
	embedded := make([]*Node, len(terms))
	for i, t := range terms {
		embedded[i] = Embed("kron.Sum", dims, i, t)
	}
	return Add("kron.Sum", embedded...)
}

// Embed returns I⊗op⊗I, with op at the given site. Errors call the operation name.
func Embed(name string, dims []int, site int, op *Node) *Node {
	bad := newNode(OpKron, op)
	switch {
	case site < 0 || site >= len(dims):
		return bad.fail(fault.ErrShape, "%s: site %d is outside the %d sites", name, site, len(dims))
	case slices.Min(dims) < 0:
		return bad.fail(fault.ErrShape, "%s: the sizes %v include a negative one", name, dims)
	case op.Rows != dims[site] || op.Cols != dims[site]:
		return bad.fail(fault.ErrShape, "%s: the operand is %d×%d, but site %d needs %d×%[5]d", name, op.Rows, op.Cols, site, dims[site])
	}
	order, fits := product(dims)
	if !fits {
		return bad.fail(fault.ErrTooLarge, "%s: the order overflows int: the sites have sizes %v", name, dims)
	}
	if order == 0 {
		return Kron(Identity(0), op)
	}
	before, _ := product(dims[:site])
	after, _ := product(dims[site+1:])
	return Kron(Identity(before), op, Identity(after))
}
