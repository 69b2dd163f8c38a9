package rows

import (
	"slices"

	"github.com/spargo-la/spargo/internal/expr"
	"github.com/spargo-la/spargo/internal/store"
)

// Range is the indices from Lo up to Hi.
type Range struct{ Lo, Hi int }

// Len returns the number of indices.
func (r Range) Len() int { return max(r.Hi-r.Lo, 0) }

// Has reports whether i is one of the indices.
func (r Range) Has(i int) bool { return r.Lo <= i && i < r.Hi }

func (r Range) meet(o Range) Range { return Range{max(r.Lo, o.Lo), min(r.Hi, o.Hi)} }
func (r Range) hull(o Range) Range { return Range{min(r.Lo, o.Lo), max(r.Hi, o.Hi)} }

// Box is a rectangle of cells.
type Box struct{ Rows, Cols Range }

func whole(n *expr.Node) Box { return Box{Range{0, n.Rows}, Range{0, n.Cols}} }

// IsEmpty reports whether b has no cells.
func (b Box) IsEmpty() bool { return b.Rows.Len() == 0 || b.Cols.Len() == 0 }

// T returns the same cells of the transpose.
func (b Box) T() Box { return Box{b.Cols, b.Rows} }

func (b Box) meet(o Box) Box { return Box{b.Rows.meet(o.Rows), b.Cols.meet(o.Cols)} }

func (b Box) moved(down, right int) Box {
	return Box{Range{b.Rows.Lo + down, b.Rows.Hi + down}, Range{b.Cols.Lo + right, b.Cols.Hi + right}}
}

func (b Box) hull(o Box) Box {
	switch {
	case o.IsEmpty():
		return b
	case b.IsEmpty():
		return o
	}
	return Box{b.Rows.hull(o.Rows), b.Cols.hull(o.Cols)}
}

// cover appends boxes of at most the given width that hold n's entries inside b.
func (c *Cutter) cover(boxes []Box, n *expr.Node, b Box, width int) []Box {
	switch b = c.box(n, b); {
	case b.IsEmpty():
		return boxes
	case b.Cols.Len() <= width:
		return append(boxes, b)
	}
	middle := b.Cols.Lo + b.Cols.Len()/2
	boxes = c.cover(boxes, n, Box{b.Rows, Range{b.Cols.Lo, middle}}, width)
	return c.cover(boxes, n, Box{b.Rows, Range{middle, b.Cols.Hi}}, width)
}

// box returns a box within b that holds all of n's entries there. It computes no values.
func (c *Cutter) box(n *expr.Node, b Box) Box {
	if b = b.meet(whole(n)); b.IsEmpty() {
		return Box{}
	}
	key := part{node: n, box: b}
	found, known := c.boxes[key]
	if !known {
		if found = c.findBox(n, b); found.IsEmpty() {
			found = Box{}
		}
		c.boxes[key] = found
	}
	return found
}

func (c *Cutter) findBox(n *expr.Node, b Box) (found Box) {
	switch {
	case n.Op == expr.OpStored:
		return storedBox(c.leaf(n).Stored, b)
	case n.Op == expr.OpTranspose:
		return c.box(n.Args[0], b.T()).T()
	case n.Op == expr.OpHadamard:
		return c.box(n.Args[1], c.box(n.Args[0], b))
	case n.Op == expr.OpWindow:
		w := n.Layout.Window
		return c.box(n.Args[0], b.moved(w.R0, w.C0)).moved(-w.R0, -w.C0)
	case n.Op == expr.OpSelect:
		return b
	case n.Op == expr.OpKron && len(n.Args) > 1:
		return c.kronBox(n.Args[0], c.rest(n), b)
	case n.Op == expr.OpMul && len(n.Args) > 1:
		left := n.Args[0]
		right := c.box(c.rest(n), Box{c.box(left, Box{b.Rows, Range{0, left.Cols}}).Cols, b.Cols})
		return Box{c.box(left, Box{b.Rows, right.Rows}).Rows, right.Cols}
	}
	for i, a := range n.Args {
		var corner [2]int
		if n.Op == expr.OpJoin {
			corner = n.Layout.Corners[i]
		}
		found = found.hull(c.box(a, b.moved(-corner[0], -corner[1])).moved(corner[0], corner[1]))
	}
	return found
}

// kronBox cuts b into at most nine boxes that are each a box of left times one of right.
func (c *Cutter) kronBox(left, right *expr.Node, b Box) (found Box) {
	spread := func(outer, inner Range, size int) Range {
		return Range{outer.Lo*size + inner.Lo, (outer.Hi-1)*size + inner.Hi}
	}
	for _, rows := range factored(b.Rows, right.Rows) {
		for _, cols := range factored(b.Cols, right.Cols) {
			outer := c.box(left, Box{rows[0], cols[0]})
			if outer.IsEmpty() {
				continue
			}
			if inner := c.box(right, Box{rows[1], cols[1]}); !inner.IsEmpty() {
				found = found.hull(Box{spread(outer.Rows, inner.Rows, right.Rows), spread(outer.Cols, inner.Cols, right.Cols)})
			}
		}
	}
	return found
}

// factored returns r as runs of blocks of the given size, each with the range inside them.
func factored(r Range, size int) [][2]Range {
	first, last := r.Lo/size, (r.Hi-1)/size
	start, end := r.Lo-first*size, r.Hi-last*size
	if first == last {
		return [][2]Range{{{first, first + 1}, {start, end}}}
	}
	return [][2]Range{{{first, first + 1}, {start, size}}, {{first + 1, last}, {0, size}}, {{last, last + 1}, {0, end}}}
}

func storedBox(m *store.Matrix, b Box) (found Box) {
	idx := store.View[int32](m.Idx)
	switch m.Kind {
	case store.Fill, store.Diag:
		return Box{b.Rows.meet(b.Cols), b.Rows.meet(b.Cols)}
	case store.Dense:
		return b
	case store.CSC:
		return storedBox(m.T(), b.T()).T()
	case store.COO:
		for e, i := range store.View[int32](m.Row) {
			found = found.hull(b.meet(Box{Range{int(i), int(i) + 1}, Range{int(idx[e]), int(idx[e]) + 1}}))
		}
	case store.CSR:
		ptr := store.View[int](m.Ptr)
		for i := b.Rows.Lo; i < b.Rows.Hi; i++ {
			row := idx[ptr[i]:ptr[i+1]]
			first, _ := slices.BinarySearch(row, int32(b.Cols.Lo))
			if end, _ := slices.BinarySearch(row, int32(b.Cols.Hi)); first < end {
				found = found.hull(Box{Range{i, i + 1}, Range{int(row[first]), int(row[end-1]) + 1}})
			}
		}
	}
	return found
}
