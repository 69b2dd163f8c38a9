package reference

import (
	"slices"

	"github.com/spargo-la/spargo/internal/store"
)

// fold combines values from left to right.
func fold(values []*Value, f func(a, b *Value) *Value) *Value {
	v := values[0]
	for _, next := range values[1:] {
		v = f(v, next)
	}
	return v
}

// commonKind is the kind of a sum, and of a product without a Zero.
func commonKind(a, b *Value) store.Kind {
	switch {
	case a.Kind == store.Dense || b.Kind == store.Dense:
		return store.Dense
	case a.Kind.IsSparse() || b.Kind.IsSparse():
		return store.CSR
	}
	return max(a.Kind, b.Kind) // Zero, Fill or Diag
}

func add(a, b *Value) *Value {
	c := newValue(commonKind(a, b), a.Rows, a.Cols, slices.Concat(a.Entries, b.Entries))
	c.Scalar = a.Scalar.plus(b.Scalar)
	return c
}

func mul(a, b *Value) *Value {
	if a.Kind == store.Zero || b.Kind == store.Zero {
		return newValue(store.Zero, a.Rows, b.Cols, nil)
	}
	entries, bRows, sums := make([]Entry, 0, a.Rows), b.byRow(), make([]Number, b.Cols)
	for i, row := range a.byRow() {
		var reached []int
		for _, x := range row {
			for _, y := range bRows[x.Col] {
				if sums[y.Col].terms == 0 {
					reached = append(reached, y.Col)
				}
				sums[y.Col] = sums[y.Col].plus(x.times(y.Number))
			}
		}
		slices.Sort(reached)
		for _, j := range reached {
			entries, sums[j] = append(entries, Entry{i, j, sums[j]}), Number{}
		}
	}
	c := newValue(commonKind(a, b), a.Rows, b.Cols, entries)
	c.Scalar = a.Scalar.times(b.Scalar)
	return c
}

// hadamardKind is the sparser of two kinds.
func hadamardKind(a, b store.Kind) store.Kind {
	switch {
	case a == store.Zero || b == store.Zero:
		return store.Zero
	case a == store.Fill && b == store.Fill:
		return store.Fill
	case a.IsDiagonal() || b.IsDiagonal():
		return store.Diag
	case a == store.Dense:
		return b
	case b == store.Dense:
		return a
	}
	return store.CSR
}

func hadamard(a, b *Value) *Value {
	var entries []Entry
	others := summed(b.Entries)
	for _, x := range summed(a.Entries) {
		if at, found := slices.BinarySearchFunc(others, x, byPosition); found {
			entries = append(entries, Entry{x.Row, x.Col, x.times(others[at].Number)})
		}
	}
	c := newValue(hadamardKind(a.Kind, b.Kind), a.Rows, a.Cols, entries)
	c.Scalar = a.Scalar.times(b.Scalar)
	return c
}

func (p arithmetic) kron(a, b *Value) *Value {
	rows, cols, kind := a.Rows*b.Rows, a.Cols*b.Cols, store.CSR
	switch {
	case a.Kind == store.Zero || b.Kind == store.Zero:
		return newValue(store.Zero, rows, cols, nil)
	case a.Kind == store.Fill && b.Kind == store.Fill:
		if p.isAtMost(a.Scalar, 0) || p.isAtMost(b.Scalar, 0) {
			return constant(rows, Exact(0))
		}
		return constant(rows, a.Scalar.times(b.Scalar))
	case a.Kind.IsDiagonal() && b.Kind.IsDiagonal():
		kind = store.Diag
	}
	a, b = p.sparse(a), p.sparse(b)
	entries, bRows := make([]Entry, 0, len(a.Entries)*len(b.Entries)), b.byRow()
	for _, aRow := range a.byRow() {
		for _, bRow := range bRows {
			for _, x := range aRow {
				for _, y := range bRow {
					entries = append(entries, Entry{x.Row*b.Rows + y.Row, x.Col*b.Cols + y.Col, x.times(y.Number)})
				}
			}
		}
	}
	return newValue(kind, rows, cols, entries)
}

// embed returns I⊗op⊗I.
func (p arithmetic) embed(dims []int, site int, op *Value) *Value {
	return p.kron(p.kron(identity(product(dims[:site])), op), identity(product(dims[site+1:])))
}

func identity(n int) *Value { return constant(n, Exact(1)) }

func product(sizes []int) int {
	p := 1
	for _, s := range sizes {
		p *= s
	}
	return p
}

// sparse returns v without its zeros, unless its kind is sparse.
func (p arithmetic) sparse(v *Value) *Value {
	if v.Kind.IsSparse() {
		return v
	}
	return p.above(v, 0, store.CSR)
}

// above returns the entries of v with |v| > tol, in a sparse kind.
func (p arithmetic) above(v *Value, tol float64, kind store.Kind) *Value {
	return newValue(kind, v.Rows, v.Cols, slices.DeleteFunc(slices.Clone(summed(v.Entries)), func(e Entry) bool { return p.isAtMost(e.Number, tol) }))
}

func (p arithmetic) prune(v *Value, tol float64) *Value {
	switch {
	case v.Kind.IsSparse():
		return p.above(v, tol, v.Kind)
	case v.Kind.HasValues():
		return p.above(v, tol, store.CSR)
	case p.isAtMost(v.Scalar, tol):
		return newValue(store.Zero, v.Rows, v.Cols, nil)
	}
	return v
}

func transpose(v *Value) *Value {
	c := *v
	c.Rows, c.Cols, c.Entries = v.Cols, v.Rows, slices.Clone(v.Entries)
	for i, e := range c.Entries {
		c.Entries[i].Row, c.Entries[i].Col = e.Col, e.Row
	}
	if !v.triplets {
		c.Entries = sorted(c.Entries)
	}
	return &c
}

func scale(s complex128, v *Value) *Value { return v.mapped(Exact(s).times) }

func conj(v *Value) *Value {
	return v.mapped(func(n Number) Number {
		n.V = complex(real(n.V), -imag(n.V))
		return n
	})
}
