// Package rows assembles a part of an expression without forming the rest. It
// hands a window down to the operands, as far as the stored matrices and the sums
// of Kronecker products, which the planner cuts itself.
//
// Windows have 64-bit corners, so the expression may be of any size. Its
// functions fail by fault.Raise.
package rows

import (
	"slices"

	"github.com/spargo-la/spargo/internal/cpu"
	"github.com/spargo-la/spargo/internal/elem"
	"github.com/spargo-la/spargo/internal/expr"
	"github.com/spargo-la/spargo/internal/plan"
	"github.com/spargo-la/spargo/internal/store"
	"github.com/spargo-la/spargo/promote"
)

// Limits holds the widths at which windows are split. Tests lower them.
var Limits = struct {
	// Widest is the most columns in one block.
	Widest int
	// Inner is the most rows of a product's right factor that are formed at
	// once, unless the window on the left factor is about as tall.
	Inner int
}{Widest: store.MaxDim, Inner: 1 << 16}

// Cutter assembles parts of one expression.
type Cutter struct {
	root      *expr.Node
	precision promote.Type
	uses      map[*expr.Node]int
	derived   map[*expr.Node]*expr.Node // a product without its first factor, or a leaf on the host
	kronSums  map[*expr.Node]bool
	boxes     map[part]Box
	shared    map[part]*expr.Node
}

type part struct {
	node      *expr.Node
	box       Box
	precision promote.Type
}

// New returns the cutter for n, whose arithmetic is in the precision of t.
func New(n *expr.Node, t promote.Type) *Cutter {
	plan.Check(n)
	if !elem.Holds(t, n.Elem) {
		plan.To(cpu.Device{}, n, store.CSR, t) // which refuses, in the usual words
	}
	c := &Cutter{root: n, precision: elem.Computed(t).Real(), uses: map[*expr.Node]int{}, derived: map[*expr.Node]*expr.Node{},
		kronSums: map[*expr.Node]bool{}, boxes: map[part]Box{}, shared: map[part]*expr.Node{}}
	c.survey(n)
	return c
}

func (c *Cutter) survey(n *expr.Node) {
	if c.uses[n]++; c.uses[n] > 1 {
		return
	}
	for _, a := range n.Args {
		c.survey(a)
	}
	switch n.Op {
	case expr.OpKron:
		c.kronSums[n] = true
	case expr.OpStored:
		c.kronSums[n] = !n.Stored.Kind.HasValues() // a multiple of the identity
	case expr.OpAdd, expr.OpScale, expr.OpFixedScale, expr.OpTranspose, expr.OpConj:
		c.kronSums[n] = !slices.ContainsFunc(n.Args, func(a *expr.Node) bool { return !c.kronSums[a] })
	}
}

// Cover returns boxes, from left to right, that hold all entries inside b and
// are narrow enough for Block.
func (c *Cutter) Cover(b Box) []Box { return c.cover(nil, c.root, b, Limits.Widest) }

// Block returns the part inside b as CSR. It is real if the expression is.
func (c *Cutter) Block(b Box) *store.Matrix {
	defer clear(c.shared)
	return c.block(c.root, b, c.precision).Stored
}

func (c *Cutter) block(n *expr.Node, b Box, precision promote.Type) *expr.Node {
	key := part{n, b, precision}
	if m := c.shared[key]; m != nil {
		return m
	}
	inside, t := zero(b), precision
	if !c.box(n, b).IsEmpty() {
		inside = c.inside(n, b, precision)
	}
	if n.Elem.IsComplex() {
		t = promote.Result(t, promote.NeutralComplex)
	}
	m := expr.Stored(plan.To(cpu.Device{}, inside, store.CSR, t))
	if c.uses[n] > 1 {
		c.shared[key] = m
	}
	return m
}

func zero(b Box) *expr.Node {
	return expr.Stored(&store.Matrix{Kind: store.Zero, Rows: b.Rows.Len(), Cols: b.Cols.Len()})
}

func slice(n *expr.Node, b Box) *expr.Node {
	if b == whole(n) {
		return n
	}
	return expr.Slice(n, b.Rows.Lo, b.Rows.Hi, b.Cols.Lo, b.Cols.Hi)
}

// inside returns an expression for the part of n inside b, over operands that are already cut.
func (c *Cutter) inside(n *expr.Node, b Box, precision promote.Type) *expr.Node {
	if c.kronSums[n] {
		return slice(n, b)
	}
	switch n.Op {
	case expr.OpStored:
		if m := c.leaf(n).Stored; m.Kind == store.COO && b != whole(n) {
			return expr.Stored(tripletsInside(m, b)) // the planner would sum them all first
		}
		return slice(c.leaf(n), b)
	case expr.OpAdd:
		return c.sum(n, b, precision)
	case expr.OpMul:
		return c.product(n, b, precision)
	case expr.OpTranspose:
		return expr.Transpose(c.block(n.Args[0], b.T(), precision))
	case expr.OpJoin:
		return c.join(n, b, precision)
	case expr.OpWindow:
		w := n.Layout.Window
		b = b.moved(w.R0, w.C0)
		m, offset := c.block(n.Args[0], b, precision), b.Cols.Lo-b.Rows.Lo
		if w.IsRectangle() {
			return m
		}
		// The clamps keep the differences from overflowing.
		return expr.Band(m, max(w.Lowest, offset-m.Rows)-offset, min(w.Highest, offset+m.Cols)-offset)
	case expr.OpSelect:
		return c.selection(n, b, precision)
	case expr.OpConvert:
		precision = elem.Computed(promote.Result(n.Elem, n.Args[0].Elem)).Real()
	}
	// All else works entry by entry.
	cut := *n
	cut.Rows, cut.Cols, cut.Args = b.Rows.Len(), b.Cols.Len(), nil
	for _, a := range n.Args {
		cut.Args = append(cut.Args, c.block(a, b, precision))
	}
	return &cut
}

// leaf returns a stored matrix on the host, downloading it at most once.
func (c *Cutter) leaf(n *expr.Node) *expr.Node {
	if c.derived[n] == nil {
		c.derived[n] = expr.Stored(cpu.Device{}.Load(n.Stored))
	}
	return c.derived[n]
}

func tripletsInside(m *store.Matrix, b Box) *store.Matrix {
	var rows, cols []int32
	var values []byte
	allCols, allValues, size := store.View[int32](m.Idx), store.View[byte](m.Val), elem.Size(m.Type)
	for e, i := range store.View[int32](m.Row) {
		if j := allCols[e]; b.Rows.Has(int(i)) && b.Cols.Has(int(j)) {
			rows, cols = append(rows, i-int32(b.Rows.Lo)), append(cols, j-int32(b.Cols.Lo))
			values = append(values, allValues[e*size:][:size]...)
		}
	}
	return &store.Matrix{Kind: store.COO, Type: m.Type, Rows: b.Rows.Len(), Cols: b.Cols.Len(), Len: len(rows),
		Row: store.Host(rows), Idx: store.Host(cols), Val: store.Host(values)}
}

// rest returns a product or a Kronecker product without its first factor.
func (c *Cutter) rest(n *expr.Node) *expr.Node {
	switch {
	case c.derived[n] != nil:
	case len(n.Args) == 2:
		c.derived[n] = n.Args[1]
	case n.Op == expr.OpKron:
		c.derived[n] = expr.Kron(n.Args[1:]...)
	default:
		c.derived[n] = expr.Mul(n.Args[1:]...)
	}
	return c.derived[n]
}

// sum keeps the Kronecker terms together, so that the planner forms them in one pass.
func (c *Cutter) sum(n *expr.Node, b Box, precision promote.Type) *expr.Node {
	var krons, terms []*expr.Node
	for _, a := range n.Args {
		if c.kronSums[a] {
			krons = append(krons, a)
		} else {
			terms = append(terms, c.block(a, b, precision))
		}
	}
	if len(krons) > 0 {
		terms = append(terms, slice(expr.Add("Add", krons...), b))
	}
	return expr.Add("Add", terms...)
}

// product forms only the rows of the right factor that the left one has columns for.
func (c *Cutter) product(n *expr.Node, b Box, precision promote.Type) *expr.Node {
	left := n.Args[0]
	if len(n.Args) == 1 {
		return c.block(left, b, precision)
	}
	right, sum := c.rest(n), zero(b)
	reached := c.box(right, Box{Range{0, right.Rows}, b.Cols}).Rows
	for _, piece := range c.cover(nil, left, Box{b.Rows, reached}, min(max(Limits.Inner, 2*b.Rows.Len()), Limits.Widest)) {
		if inner := c.box(right, Box{piece.Cols, b.Cols}).Rows; inner.Len() > 0 {
			term := expr.Mul(c.block(left, Box{b.Rows, inner}, precision), c.block(right, Box{inner, b.Cols}, precision))
			sum = expr.Stored(plan.Eval(cpu.Device{}, expr.Add("Mul", sum, term)))
		}
	}
	return sum
}

func (c *Cutter) join(n *expr.Node, b Box, precision promote.Type) *expr.Node {
	cut := &expr.Node{Op: expr.OpJoin, Rows: b.Rows.Len(), Cols: b.Cols.Len(), Elem: n.Elem, Layout: new(expr.Layout)}
	for i, a := range n.Args {
		top, left := n.Layout.Corners[i][0], n.Layout.Corners[i][1]
		if within := b.moved(-top, -left).meet(whole(a)); !within.IsEmpty() {
			cut.Args = append(cut.Args, c.block(a, within, precision))
			cut.Layout.Corners = append(cut.Layout.Corners, [2]int{within.Rows.Lo + top - b.Rows.Lo, within.Cols.Lo + left - b.Cols.Lo})
		}
	}
	return cut
}

// selection forms the smallest box of the operand that has the listed rows and columns.
func (c *Cutter) selection(n *expr.Node, b Box, precision promote.Type) *expr.Node {
	narrow, wide := n.Layout.Narrow, n.Layout.Wide
	rows, rowRange := listed(narrow.Rows, wide.Rows, b.Rows)
	cols, colRange := listed(narrow.Cols, wide.Cols, b.Cols)
	return expr.Select(c.block(n.Args[0], Box{rowRange, colRange}, precision), rows, cols)
}

// listed returns the range that some positions of a list span, and their indices
// within it. The indices are nil if the list is, and so takes all.
func listed(narrow []int32, wide []int, positions Range) (indices []int, span Range) {
	switch {
	case wide != nil:
		indices = slices.Clone(wide[positions.Lo:positions.Hi])
	case narrow != nil:
		for _, i := range narrow[positions.Lo:positions.Hi] {
			indices = append(indices, int(i))
		}
	default:
		return nil, positions
	}
	span = Range{slices.Min(indices), slices.Max(indices) + 1}
	for at := range indices {
		indices[at] -= span.Lo
	}
	return indices, span
}
