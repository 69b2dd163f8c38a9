package conformance

import (
	"github.com/spargo-la/spargo/fill"
	"github.com/spargo-la/spargo/internal/reference"
	"github.com/spargo-la/spargo/internal/store"
	"github.com/spargo-la/spargo/promote"
)

// pattern says where a sparse matrix has its entries.
type pattern int

const (
	scattered pattern = iota // up to half the cells, but only a few in each row of a large matrix
	longRow                  // one full row among nearly empty ones
	emptyRows                // two rows at most have entries
	noEntries
)

var sparseKinds = []store.Kind{store.CSR, store.CSC, store.COO}

// positions returns a pattern in any order, with some positions twice.
func (s source) positions(p pattern, rows, cols int) (entries []reference.Entry) {
	if rows == 0 || cols == 0 {
		return nil
	}
	scatter := func(n int, row func() int) {
		for range n {
			entries = append(entries, reference.Entry{Row: row(), Col: s.IntN(cols)})
		}
	}
	anyRow := func() int { return s.IntN(rows) }
	switch p {
	case scattered:
		scatter(1+s.IntN(min(rows*cols, 2*(rows+cols)+200)), anyRow)
	case longRow:
		i := anyRow()
		for j := range cols {
			entries = append(entries, reference.Entry{Row: i, Col: j})
		}
		scatter(s.IntN(8), anyRow)
	case emptyRows:
		used := [...]int{anyRow(), anyRow()}
		scatter(1+s.IntN(cols), func() int { return used[s.IntN(2)] })
	}
	s.Shuffle(len(entries), func(i, j int) { entries[i], entries[j] = entries[j], entries[i] })
	return entries
}

// sparse returns a leaf with new values at the positions of entries.
func (s source) sparse(kind store.Kind, t promote.Type, rows, cols int, entries []reference.Entry) *reference.Expr {
	return s.revalued(reference.New(kind, t, rows, cols, entries))
}

// revalued returns a leaf with new values, over the same index arrays.
func (s source) revalued(leaf *reference.Expr) *reference.Expr {
	return leaf.WithValues(func() complex128 { return s.value(leaf.Type, len(leaf.Value.Entries)) })
}

// leaf returns a stored matrix. A fill of a neutral type is the identity.
func (s source) leaf(kind store.Kind, t promote.Type, rows, cols int, p pattern) *reference.Expr {
	switch {
	case kind == store.Zero:
		return reference.Leaf(fill.Zero(rows, cols))
	case kind == store.Fill && t == promote.Neutral:
		return reference.Leaf(fill.Identity(rows))
	case kind == store.Fill:
		return reference.Fill(t, rows, s.value(t, 1))
	case kind.IsSparse():
		return s.sparse(kind, t, rows, cols, s.positions(p, rows, cols))
	}
	return s.revalued(reference.New(kind, t, rows, cols, nil))
}

// block returns k vectors of type t.
func (s source) block(t promote.Type, rows, k int) *reference.Expr {
	return reference.Block(t, rows, k, s.cells(t, rows*k))
}
