package plan

import (
	"reflect"
	"slices"

	"github.com/spargo-la/spargo/internal/expr"
)

// comparison tells whether two expressions are the same operations on the same
// operands. It remembers its answers, because expressions share nodes.
type comparison map[[2]*expr.Node]bool

func (c comparison) equal(a, b *expr.Node) bool {
	switch {
	case a == b:
		return true
	case a.Op != b.Op || a.Elem != b.Elem || a.Scalar != b.Scalar || a.Rows != b.Rows || a.Cols != b.Cols || !reflect.DeepEqual(a.Layout, b.Layout):
		return false
	case a.Op == expr.OpStored: // arrays wrapped anew may have been refilled
		return !a.Stored.Kind.HasValues() && *a.Stored == *b.Stored
	}
	pair := [2]*expr.Node{a, b}
	same, known := c[pair]
	if !known {
		same = slices.EqualFunc(a.Args, b.Args, c.equal)
		c[pair] = same
	}
	return same
}
