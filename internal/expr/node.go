// Package expr holds expression nodes. Building one checks shapes and promotes
// types; it computes nothing and cannot fail, because a bad node carries its
// error to the call that does the work.
package expr

import (
	"reflect"

	"github.com/spargo-la/spargo/internal/fault"
	"github.com/spargo-la/spargo/internal/store"
	"github.com/spargo-la/spargo/promote"
)

// Matrix is a stored matrix or an expression. Only Spargo's types implement it.
type Matrix interface {
	// Dims returns the shape. It is 0×0 for an expression with an error.
	Dims() (rows, cols int)
	// Type returns the promoted element type.
	Type() promote.Type

	node() *Node
}

// Op is what a node does with its arguments.
type Op uint8

// The operations.
const (
	OpStored Op = iota
	OpAdd
	OpMul
	OpKron
	OpScale
	OpFixedScale // a factor of the library's own, which no Update changes
	OpTranspose
	OpConj
	OpConvert
	OpPrune
	OpHadamard
	OpReal
	OpImag
	OpJoin
	OpWindow
	OpSelect
)

// Node is an immutable node of an expression.
type Node struct {
	Op         Op
	Rows, Cols int
	Elem       promote.Type
	Regrouped  bool // an OpKron of the planner's, which must not hide an Inf or a NaN from it
	Args       []*Node
	Scalar     complex128    // the factor of OpScale, the tolerance of OpPrune
	Stored     *store.Matrix // of OpStored
	Layout     *Layout       // of OpJoin, OpWindow and OpSelect
	Err        error         // the first error in this expression
}

// Dims returns the shape.
func (n *Node) Dims() (rows, cols int) { return n.Rows, n.Cols }

// Type returns the promoted element type.
func (n *Node) Type() promote.Type { return n.Elem }

func (n *Node) node() *Node { return n }

var missing = &Node{Err: fault.New(fault.ErrData, "a matrix is nil or was not made by its constructor")}

// Of returns m's node.
func Of(m Matrix) *Node {
	if v := reflect.ValueOf(m); m == nil || v.Kind() == reflect.Pointer && v.IsNil() {
		return missing
	}
	return m.node()
}

// All returns the nodes of ms in a new slice.
func All(ms []Matrix) []*Node {
	nodes := make([]*Node, len(ms))
	for i, m := range ms {
		nodes[i] = Of(m)
	}
	return nodes
}

// Stored returns the node of a stored matrix.
func Stored(m *store.Matrix) *Node {
	n := &Node{Rows: m.Rows, Cols: m.Cols, Elem: m.Type, Stored: m}
	if m.Kind.HasValues() {
		n.Err = store.CheckDims(m.Rows, m.Cols)
	}
	return n
}

// newNode starts a node with its first argument's shape, the promoted type and
// the first error among its arguments.
func newNode(op Op, args ...*Node) *Node {
	n := &Node{Op: op, Args: args}
	for _, a := range args {
		n.Elem = promote.Result(n.Elem, a.Elem)
		if n.Err == nil {
			n.Err = a.Err
		}
	}
	if n.Err == nil && len(args) > 0 {
		n.Rows, n.Cols = args[0].Dims()
	}
	return n
}

// fail gives a node under construction an error, unless it has one.
func (n *Node) fail(kind error, format string, args ...any) *Node {
	if n.Err == nil {
		n.Rows, n.Cols, n.Err = 0, 0, fault.New(kind, format, args...)
	}
	return n
}
