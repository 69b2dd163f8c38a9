package expr

import (
	"fmt"
	"strings"

	"github.com/spargo-la/spargo/internal/store"
	"github.com/spargo-la/spargo/promote"
)

// operations says how each operation prints. A new one needs a line here.
var operations = [...]struct {
	name   string
	detail func(n *Node) string // may be nil
}{
	OpAdd:        {name: "Add"},
	OpMul:        {name: "Mul"},
	OpKron:       {name: "Kron"},
	OpScale:      {"Scale", func(n *Node) string { return " by " + formatScalar(n.Scalar) }},
	OpFixedScale: {name: "Negate"},
	OpTranspose:  {name: "Transpose"},
	OpConj:       {name: "Conj"},
	OpConvert:    {name: "Convert"},
	OpPrune:      {"Prune", func(n *Node) string { return " at " + formatScalar(n.Scalar) }},
	OpHadamard:   {name: "Hadamard"},
	OpReal:       {name: "Real"},
	OpImag:       {name: "Imag"},
	OpJoin:       {name: "Join"},
	OpWindow:     {"Window", windowDetail},
	OpSelect:     {name: "Select"},
}

func formatScalar(s complex128) string {
	if imag(s) == 0 {
		return store.FormatValue(s, promote.Neutral)
	}
	return store.FormatValue(s, promote.NeutralComplex)
}

func windowDetail(n *Node) string {
	w := n.Layout.Window
	if w.IsRectangle() {
		return fmt.Sprintf(" [%d:%d, %d:%d]", w.R0, w.R1, w.C0, w.C1)
	}
	return fmt.Sprintf(" of diagonals %d to %d", max(w.Lowest, 1-n.Rows), min(w.Highest, n.Cols-1))
}

// String gives the shape, type and kind, and the values to six digits: all of a
// small matrix, in a grid with a dot for each absent entry, and the first and
// last few of a larger one.
func (l *Leaf) String() string { return l.node().String() }

// String gives an expression's error, or the top of its tree. It computes nothing.
func (n *Node) String() string {
	switch {
	case n.Err != nil:
		return "invalid matrix: " + n.Err.Error()
	case n.Op == OpStored && n.Stored.Owner == nil:
		return n.Stored.Print()
	}
	return strings.Join(n.outline(nil, 0), "\n")
}

// These bound an outline, since shared nodes can make a tree of any size.
const (
	outlineLines = 32
	outlineDepth = 6
	outlineArgs  = 8
)

// outline appends a line for n, and below it those of its operands.
func (n *Node) outline(lines []string, depth int) []string {
	indent := strings.Repeat("  ", depth)
	lines = append(lines, indent+n.headline())
	for i, a := range n.Args {
		if len(lines) >= outlineLines || depth == outlineDepth || i == outlineArgs {
			return append(lines, fmt.Sprintf("%s  … %d more", indent, len(n.Args)-i))
		}
		lines = a.outline(lines, depth+1)
	}
	return lines
}

func (n *Node) headline() string {
	switch {
	case n.Op == OpStored && n.Stored.Owner != nil:
		return n.Stored.String() + " on a GPU"
	case n.Op == OpStored:
		return n.Stored.String()
	}
	op := operations[n.Op]
	line := fmt.Sprintf("%d×%d %v %s", n.Rows, n.Cols, n.Elem, op.name)
	if op.detail != nil {
		line += op.detail(n)
	}
	return line
}
