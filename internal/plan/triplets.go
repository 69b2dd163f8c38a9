package plan

import (
	"slices"

	"github.com/spargo-la/spargo/internal/expr"
	"github.com/spargo-la/spargo/internal/step"
	"github.com/spargo-la/spargo/internal/store"
	"github.com/spargo-la/spargo/promote"
)

// formFromTriplets is form for few entries, which the host lists and sorts. A
// step for each tiny Kronecker product would cost more than its work.
func (l *layout) formFromTriplets(sums [][]term, shape cut) *store.Matrix {
	n := 0
	for _, t := range slices.Concat(sums...) {
		n += l.count(t)
	}
	m := &store.Matrix{Kind: store.COO, Type: promote.Complex128, Rows: len(sums) * shape.rows, Cols: shape.cols, Len: n}
	m.CheckSize(l.host.dev.Limit())
	all := triplets{store.Unwritten[int32](n), store.Unwritten[int32](n), store.Unwritten[complex128](n)}
	m.Row, m.Idx, m.Val = store.Host(all.rows), store.Host(all.cols), store.Host(all.values)
	for i, terms := range sums {
		for _, t := range terms {
			all = all.after(l.list(all, i, t))
		}
	}
	if m = l.host.csr(l.host.convert(m, l.t), l.t, step.KeepZeros); !l.host.isFinite(m) {
		return nil
	}
	return l.dev.Load(m)
}

// count returns the number of entries in a term.
func (l *layout) count(t term) int {
	if l.values[t.scale].absent {
		return 0
	}
	n := 1
	for _, f := range t.factors {
		if f.node == nil {
			n = store.Times(n, f.rows)
		} else {
			n = store.Times(n, l.value(f.node).Len)
		}
	}
	return n
}

// value returns an atom on the host.
func (l *layout) value(n *expr.Node) *store.Matrix {
	if l.atoms[n] == nil {
		l.host.survey(n)
		m := l.host.csr(l.host.eval(n, want{precision: l.precision}), l.t, step.KeepZeros)
		put(&l.atoms, n, l.host.convert(m, promote.Complex128))
	}
	return l.atoms[n]
}

type triplets struct {
	rows, cols []int32
	values     []complex128
}

func (t triplets) after(n int) triplets { return triplets{t.rows[n:], t.cols[n:], t.values[n:]} }

// list writes the entries of a term, as the given block of a stack, and
// returns their number.
func (l *layout) list(to triplets, block int, t term) int {
	if l.count(t) == 0 {
		return 0
	}
	n := 1
	to.rows[0], to.cols[0], to.values[0] = int32(block), 0, l.values[t.scale].value
	for _, f := range t.factors {
		if f.node == nil {
			n = to.timesIdentity(n, f.rows)
		} else {
			n = to.times(n, l.value(f.node))
		}
	}
	return n
}

// times replaces the first n triplets by their Kronecker product with a CSR
// matrix that has entries. It goes from the back, so as to work in place.
func (t triplets) times(n int, m *store.Matrix) int {
	ptr, idx, val := store.View[int](m.Ptr), store.View[int32](m.Idx), store.View[complex128](m.Val)
	for e := n - 1; e >= 0; e-- {
		top, left, v, out := t.rows[e]*int32(m.Rows), t.cols[e]*int32(m.Cols), t.values[e], e*m.Len
		for i := range m.Rows {
			for p := ptr[i]; p < ptr[i+1]; p++ {
				t.rows[out+p], t.cols[out+p], t.values[out+p] = top+int32(i), left+idx[p], v*val[p]
			}
		}
	}
	return n * m.Len
}

func (t triplets) timesIdentity(n, order int) int {
	for e := n - 1; e >= 0; e-- {
		top, left, v, out := t.rows[e]*int32(order), t.cols[e]*int32(order), t.values[e], e*order
		for i := range order {
			t.rows[out+i], t.cols[out+i], t.values[out+i] = top+int32(i), left+int32(i), v
		}
	}
	return n * order
}
