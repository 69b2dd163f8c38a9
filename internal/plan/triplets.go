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
func (l *layout) formFromTriplets(sums [][]term, shape cut, needed []interval) *store.Matrix {
	m := &store.Matrix{Kind: store.COO, Type: promote.Complex128, Rows: len(sums) * shape.rows, Cols: shape.cols}
	m.Len = int(min(l.count(sums)*shareOf(needed, shape.rows), 1<<62))
	m.CheckSize(l.host.dev.Limit())
	list := &triplets{rows: make([]int32, 0, m.Len), cols: make([]int32, 0, m.Len), values: make([]complex128, 0, m.Len)}
	for i, terms := range sums {
		for _, t := range terms {
			list.factors, list.atoms = t.factors, list.atoms[:0]
			for _, f := range t.factors {
				list.atoms = append(list.atoms, l.value(f.node))
			}
			for _, r := range needed {
				if c := l.values[t.scale]; !c.absent {
					list.needed = interval{i*shape.rows + r.lo, i*shape.rows + r.hi}
					list.add(0, i*shape.rows, shape.rows, 0, c.value)
				}
			}
		}
	}
	m.Len, m.Row, m.Idx, m.Val = len(list.values), store.Host(list.rows), store.Host(list.cols), store.Host(list.values)
	if m = l.host.csr(l.host.convert(m, l.t), l.t, step.KeepZeros); !l.host.isFinite(m) {
		return nil
	}
	return l.dev.Load(m)
}

// count returns the entries of all terms, which may be far more than was estimated.
func (l *layout) count(sums [][]term) (total float64) {
	for _, t := range slices.Concat(sums...) {
		entries := 1.0
		for _, f := range t.factors {
			if f.node != nil {
				f.entries = float64(l.value(f.node).Len)
			}
			entries *= f.entries
		}
		total += entries
	}
	return total
}

// value returns an atom on the host, or nil for an identity.
func (l *layout) value(n *expr.Node) *store.Matrix {
	if n != nil && l.atoms[n] == nil {
		l.host.survey(n)
		m := l.host.csr(l.host.eval(n, want{precision: l.precision}), l.t, step.KeepZeros)
		put(&l.atoms, n, l.host.convert(m, promote.Complex128))
	}
	return l.atoms[n]
}

// triplets lists the entries that terms have in some rows.
type triplets struct {
	rows, cols []int32
	values     []complex128

	factors []factor // of the term in hand
	atoms   []*store.Matrix
	needed  interval
}

// add lists a block that is v times the factors from the given one on. It has
// height rows from top, and is in the given column of blocks.
func (t *triplets) add(at, top, height, col int, v complex128) {
	if at == len(t.factors) {
		t.rows, t.cols, t.values = append(t.rows, int32(top)), append(t.cols, int32(col)), append(t.values, v)
		return
	}
	f, m, i := &t.factors[at], t.atoms[at], 0
	if height /= f.rows; top < t.needed.lo {
		i = (t.needed.lo - top) / height
	}
	for ; i < f.rows && top+i*height < t.needed.hi; i++ {
		if m == nil {
			t.add(at+1, top+i*height, height, col*f.cols+i, v)
			continue
		}
		ptr, idx, val := store.View[int](m.Ptr), store.View[int32](m.Idx), store.View[complex128](m.Val)
		for p := ptr[i]; p < ptr[i+1]; p++ {
			t.add(at+1, top+i*height, height, col*f.cols+int(idx[p]), v*val[p])
		}
	}
}
