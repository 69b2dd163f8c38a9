package expr

import (
	"fmt"

	"github.com/spargo-la/spargo/internal/store"
	"github.com/spargo-la/spargo/promote"
)

// Leaf makes the public type that embeds it a Matrix.
type Leaf struct{ n *Node }

// Dims returns the number of rows and columns.
func (l *Leaf) Dims() (rows, cols int) { return l.node().Dims() }

// Type returns the element type.
func (l *Leaf) Type() promote.Type { return l.node().Elem }

func (l *Leaf) node() *Node {
	if l.n == nil {
		return missing
	}
	return l.n
}

func (l *Leaf) hold(m *store.Matrix) { l.n = Stored(m) }

// Wrap returns the public matrix of type M that holds m, which is trusted.
func Wrap[M any, P interface {
	*M
	hold(*store.Matrix)
}](m *store.Matrix) P {
	p := P(new(M))
	p.hold(m)
	return p
}

// Held returns what a leaf holds. That is an empty matrix for the zero Leaf.
func Held(l *Leaf) *store.Matrix {
	if l.n == nil {
		return &store.Matrix{}
	}
	return l.n.Stored
}

// HeldAt is Held for an At method: it panics unless (i, j) is in range.
func HeldAt(l *Leaf, i, j int) *store.Matrix {
	m := Held(l)
	if i < 0 || i >= m.Rows || j < 0 || j >= m.Cols {
		panic(fmt.Sprintf("spargo: index (%d, %d) out of range for a %d×%d matrix", i, j, m.Rows, m.Cols))
	}
	return m
}
