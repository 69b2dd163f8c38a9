package reference

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/spargo-la/spargo/internal/store"
	"github.com/spargo-la/spargo/promote"
)

// Entry is one stored value and its position.
type Entry struct {
	Row, Col int
	Number
}

// Value is a matrix of any kind as the list of what it stores: every cell if it
// is dense, and the whole diagonal if it is a diagonal or a fill.
type Value struct {
	Kind       store.Kind
	Type       promote.Type
	Rows, Cols int
	Entries    []Entry // row by row and unique, unless triplets is set
	Scalar     Number  // of a fill, which has one even if it is 0×0

	triplets bool       // the entries have a COO operand's order and duplicates
	computed arithmetic // of a result
}

// String describes the matrix, with its entries if there are few.
func (v *Value) String() string {
	s := fmt.Sprintf("%d×%d %v %v {", v.Rows, v.Cols, v.Type, v.Kind)
	if len(v.Entries) > 24 {
		return s + fmt.Sprintf("%d entries}", len(v.Entries))
	}
	for _, e := range v.Entries {
		if imag(e.V) == 0 {
			s += fmt.Sprintf(" %d,%d:%v", e.Row, e.Col, real(e.V))
		} else {
			s += fmt.Sprintf(" %d,%d:%v", e.Row, e.Col, e.V)
		}
	}
	return s + " }"
}

// Cells returns every cell, row by row.
func (v *Value) Cells() []complex128 {
	cells := make([]complex128, v.Rows*v.Cols)
	for _, e := range summed(v.Entries) {
		cells[e.Row*v.Cols+e.Col] = e.V
	}
	return cells
}

func (v *Value) isFinite() bool {
	return !slices.ContainsFunc(v.Entries, func(e Entry) bool { return !isFinite(e.V) })
}

func byPosition(a, b Entry) int {
	if a.Row != b.Row {
		return cmp.Compare(a.Row, b.Row)
	}
	return cmp.Compare(a.Col, b.Col)
}

// sorted returns a copy of entries row by row, with duplicates in their order.
func sorted(entries []Entry) []Entry {
	order := make([]int, len(entries)) // entries are slow to move
	for i := range order {
		order[i] = i
	}
	slices.SortFunc(order, func(a, b int) int {
		return cmp.Or(entries[a].Row-entries[b].Row, entries[a].Col-entries[b].Col, a-b)
	})
	result := make([]Entry, len(entries))
	for i, from := range order {
		result[i] = entries[from]
	}
	return result
}

// summed returns entries row by row, with duplicates summed in their order. It
// may return its argument, which it does not change.
func summed(entries []Entry) []Entry {
	rising := 1
	for rising < len(entries) && byPosition(entries[rising-1], entries[rising]) < 0 {
		rising++
	}
	if rising >= len(entries) {
		return entries
	}
	entries = sorted(entries)
	unique := entries[:0]
	for _, e := range entries {
		if last := len(unique) - 1; last >= 0 && byPosition(unique[last], e) == 0 {
			unique[last].Number = unique[last].plus(e.Number)
		} else {
			unique = append(unique, e)
		}
	}
	return unique
}

// byRow returns the entries of each row, sorted and unique.
func (v *Value) byRow() [][]Entry {
	rows, entries := make([][]Entry, v.Rows), summed(v.Entries)
	for first, end := 0, 0; first < len(entries); first = end {
		for end < len(entries) && entries[end].Row == entries[first].Row {
			end++
		}
		rows[entries[first].Row] = entries[first:end]
	}
	return rows
}

// newValue returns the matrix of a kind that holds entries, and zeros in the
// other cells that the kind stores.
func newValue(kind store.Kind, rows, cols int, entries []Entry) *Value {
	v := &Value{Kind: kind, Rows: rows, Cols: cols}
	cell := func(i, j int) int { return i*cols + j }
	switch zero := Exact(0); {
	case kind == store.Dense:
		v.Entries = make([]Entry, rows*cols)
		for c := range v.Entries {
			v.Entries[c] = Entry{c / cols, c % cols, zero}
		}
	case kind.IsDiagonal():
		cell = func(i, _ int) int { return i }
		v.Entries = constant(rows, zero).Entries
	default:
		v.Entries = summed(entries)
		return v
	}
	for _, e := range summed(entries) {
		v.Entries[cell(e.Row, e.Col)] = e
	}
	return v
}

// constant returns the fill of order n.
func constant(n int, c Number) *Value {
	v := &Value{Kind: store.Fill, Rows: n, Cols: n, Entries: make([]Entry, n), Scalar: c}
	for i := range n {
		v.Entries[i] = Entry{i, i, c}
	}
	return v
}

// mapped returns v with f applied to each value.
func (v *Value) mapped(f func(Number) Number) *Value {
	c := *v
	c.Entries = slices.Clone(v.Entries)
	for i, e := range c.Entries {
		c.Entries[i].Number = f(e.Number)
	}
	if v.Kind == store.Fill {
		c.Scalar = f(v.Scalar)
	}
	return &c
}
