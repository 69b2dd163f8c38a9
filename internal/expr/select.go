package expr

import (
	"slices"
	"sync/atomic"

	"github.com/spargo-la/spargo/internal/fault"
	"github.com/spargo-la/spargo/internal/par"
	"github.com/spargo-la/spargo/internal/store"
)

// Lists is the rows and columns that a node selects. A nil list takes all.
type Lists[I int | int32] struct{ Rows, Cols []I }

// Select returns the given rows and columns of a. It copies the lists. Nil takes all.
func Select(a *Node, rows, cols []int) *Node {
	n := newNode(OpSelect, a)
	if n.Layout = new(Layout); max(a.Rows, a.Cols) > store.MaxDim {
		n.Layout.Wide = Lists[int]{copyList[int](n, "row", rows, a.Rows), copyList[int](n, "column", cols, a.Cols)}
	} else {
		n.Layout.Narrow = Lists[int32]{copyList[int32](n, "row", rows, a.Rows), copyList[int32](n, "column", cols, a.Cols)}
	}
	return n.withShape(count(rows, a.Rows), count(cols, a.Cols))
}

func count(list []int, all int) int {
	if list == nil {
		return all
	}
	return len(list)
}

// copyList checks and narrows a list of n's as it copies it, since a pass over a
// long list takes a GPU's host longer than the selection takes the GPU.
func copyList[I int | int32](n *Node, name string, list []int, all int) []I {
	if takesAll(list, all) {
		return nil
	}
	isOutside := func(i int) bool { return uint(i) >= uint(all) }
	copied := store.Unwritten[I](len(list))
	var bad atomic.Bool
	par.For(len(list), 1, func(lo, hi int) {
		if isOutside(int(narrow(copied[lo:hi], list[lo:hi]))) && lo < hi {
			bad.Store(true)
		}
	})
	if bad.Load() {
		at, a := slices.IndexFunc(list, isOutside), n.Args[0]
		n.fail(fault.ErrShape, "Select: %s %d, at position %d, is not within the %d×%d operand", name, list[at], at, a.Rows, a.Cols)
	}
	return copied
}

// narrow copies indices and returns the largest, with negative ones above all others.
func narrow[I int | int32](to []I, from []int) (largest uint) {
	to = to[:len(from)]
	for position, i := range from {
		to[position], largest = I(i), max(largest, uint(i))
	}
	return largest
}

func takesAll(list []int, all int) bool {
	if count(list, all) != all {
		return false
	}
	for position, i := range list {
		if i != position {
			return false
		}
	}
	return true
}
