package reference

import (
	"fmt"
	"slices"

	"github.com/x448/float16"

	"github.com/spargo-la/spargo"
	"github.com/spargo-la/spargo/coo"
	"github.com/spargo-la/spargo/csc"
	"github.com/spargo-la/spargo/csr"
	"github.com/spargo-la/spargo/dense"
	"github.com/spargo-la/spargo/diag"
	"github.com/spargo-la/spargo/fill"
	"github.com/spargo-la/spargo/internal/elem"
	"github.com/spargo-la/spargo/internal/store"
	"github.com/spargo-la/spargo/promote"
)

// Types lists the types that values are stored in.
var Types = []promote.Type{promote.Float64, promote.Complex128, promote.Float32, promote.Complex64, promote.Float16}

// typed is Spargo's generic API for one element type.
type typed[T promote.Element] struct{}

var byType = map[promote.Type]interface {
	make(kind store.Kind, rows, cols int, entries []Entry) (spargo.Matrix, error)
	block(rows, cols int, cells []complex128) (spargo.Matrix, error)
	withValues(m spargo.Matrix, next func() complex128) (spargo.Matrix, error)
	read(m spargo.Matrix, v *Value) error
	to(m spargo.Matrix, kind store.Kind) (spargo.Matrix, error)
}{
	promote.Float16:    typed[float16.Float16]{},
	promote.Float32:    typed[float32]{},
	promote.Float64:    typed[float64]{},
	promote.Complex64:  typed[complex64]{},
	promote.Complex128: typed[complex128]{},
}

func mustLeaf(m spargo.Matrix, err error) *Expr {
	if err != nil {
		panic(err)
	}
	return Leaf(m)
}

// New returns a leaf of a kind with arrays, with its entries rounded to type t.
// Only COO keeps their order and duplicates.
func New(kind store.Kind, t promote.Type, rows, cols int, entries []Entry) *Expr {
	return mustLeaf(byType[t].make(kind, rows, cols, entries))
}

// FromCells is New for row-major cells. Kinds that can leave out zeros do.
func FromCells(kind store.Kind, t promote.Type, rows, cols int, cells []complex128) *Expr {
	entries := make([]Entry, 0, len(cells))
	for c, v := range cells {
		if v != 0 {
			entries = append(entries, Entry{c / cols, c % cols, Exact(v)})
		}
	}
	return New(kind, t, rows, cols, entries)
}

// Block returns the dense leaf of row-major cells, rounded to type t.
func Block(t promote.Type, rows, cols int, cells []complex128) *Expr {
	return mustLeaf(byType[t].block(rows, cols, cells))
}

// Fill returns the leaf with c, rounded to type t, along its diagonal.
func Fill(t promote.Type, n int, c complex128) *Expr {
	return New(store.Fill, t, n, n, []Entry{{Number: Exact(c)}})
}

// WithValues returns a leaf like this one with values from next. A sparse one
// shares its index arrays, and a neutral one stays as it is.
func (e *Expr) WithValues(next func() complex128) *Expr {
	switch v := e.Value; {
	case elem.IsNeutral(v.Type) || v.Kind == store.Zero:
		return e
	case v.Kind == store.Fill:
		return Fill(v.Type, v.Rows, next())
	case v.Kind.IsSparse():
		return mustLeaf(byType[v.Type].withValues(e.Stored, next))
	default:
		return New(v.Kind, v.Type, v.Rows, v.Cols, v.mapped(func(Number) Number { return Exact(next()) }).Entries)
	}
}

// CallTo calls the function of Spargo's that To mirrors.
func CallTo(m spargo.Matrix, kind store.Kind, t promote.Type) (spargo.Matrix, error) {
	return byType[t].to(m, kind)
}

// Read returns a copy of what a stored host matrix holds, or an error if its
// arrays break the rules.
func Read(m spargo.Matrix) (*Value, error) {
	rows, cols := m.Dims()
	v := &Value{Rows: rows, Cols: cols, Type: m.Type()}
	f, isFill := m.(*fill.Matrix)
	if !isFill {
		return v, byType[elem.Stored(v.Type)].read(m, v)
	}
	if !f.IsZero() {
		v = constant(rows, Exact(f.Value()))
		v.Type = m.Type()
	}
	return v, nil
}

func (typed[T]) make(kind store.Kind, rows, cols int, entries []Entry) (spargo.Matrix, error) {
	switch kind {
	case store.Fill:
		return fill.Diag(rows, elem.Narrow[T](entries[0].V)), nil
	case store.CSC:
		entries = summed(transpose(&Value{Entries: entries, triplets: true}).Entries)
	case store.CSR, store.Dense, store.Diag:
		entries = newValue(kind, rows, cols, entries).Entries
	}
	i, j, v := make([]int32, len(entries)), make([]int32, len(entries)), make([]T, len(entries))
	for n, e := range entries {
		i[n], j[n], v[n] = int32(e.Row), int32(e.Col), elem.Narrow[T](e.V)
	}
	switch kind {
	case store.Diag:
		return diag.New(v), nil
	case store.Dense:
		return dense.New(rows, cols, v)
	case store.COO:
		return coo.New(rows, cols, i, j, v)
	case store.CSR:
		return csr.New(rows, cols, offsets(rows, i), j, v)
	default:
		return csc.New(rows, cols, offsets(cols, i), j, v)
	}
}

func (typed[T]) block(rows, cols int, cells []complex128) (spargo.Matrix, error) {
	return dense.New(rows, cols, Narrow[T](cells))
}

// Narrow returns values rounded to T.
func Narrow[T promote.Element](values []complex128) []T {
	v := make([]T, len(values))
	for i, c := range values {
		v[i] = elem.Narrow[T](c)
	}
	return v
}

func offsets(lines int, sorted []int32) []int {
	ptr := make([]int, lines+1)
	for line := range ptr {
		ptr[line], _ = slices.BinarySearch(sorted, int32(line))
	}
	return ptr
}

func (typed[T]) withValues(m spargo.Matrix, next func() complex128) (spargo.Matrix, error) {
	v := make([]T, m.(interface{ NNZ() int }).NNZ())
	for i := range v {
		v[i] = elem.Narrow[T](next())
	}
	switch m := m.(type) {
	case *coo.Matrix[T]:
		return m.WithValues(v)
	case *csr.Matrix[T]:
		return m.WithValues(v)
	default:
		return m.(*csc.Matrix[T]).WithValues(v)
	}
}

func (typed[T]) to(m spargo.Matrix, kind store.Kind) (spargo.Matrix, error) {
	switch kind {
	case store.Dense:
		return spargo.ToDense[T](m)
	case store.COO:
		return spargo.ToCOO[T](m)
	case store.CSR:
		return spargo.ToCSR[T](m)
	default:
		return spargo.ToCSC[T](m)
	}
}

func (typed[T]) read(m spargo.Matrix, v *Value) error {
	var values []T
	var length int
	var position func(e int) (i, j int)
	switch m := m.(type) {
	case *diag.Matrix[T]:
		v.Kind, values, length = store.Diag, m.Raw(), v.Rows
		position = func(e int) (int, int) { return e, e }
	case *dense.Matrix[T]:
		v.Kind, values, length = store.Dense, m.Raw(), v.Rows*v.Cols
		position = func(e int) (int, int) { return e / v.Cols, e % v.Cols }
	case *coo.Matrix[T]:
		i, j, val := m.Raw()
		v.Kind, v.triplets, values, length = store.COO, true, val, min(len(i), len(j))
		position = func(e int) (int, int) { return int(i[e]), int(j[e]) }
	case *csr.Matrix[T]:
		ptr, idx, val := m.Raw()
		rows, err := expand(v.Rows, ptr, idx)
		if err != nil {
			return err
		}
		v.Kind, values, length = store.CSR, val, len(idx)
		position = func(e int) (int, int) { return rows[e], int(idx[e]) }
	case *csc.Matrix[T]:
		ptr, idx, val := m.Raw()
		cols, err := expand(v.Cols, ptr, idx)
		if err != nil {
			return err
		}
		v.Kind, values, length = store.CSC, val, len(idx)
		position = func(e int) (int, int) { return int(idx[e]), cols[e] }
	default:
		return fmt.Errorf("a %T is not a stored %v matrix on the host", m, v.Type)
	}
	if len(values) != length {
		return fmt.Errorf("a %v has %d values for %d positions", v, len(values), length)
	}
	v.Entries = make([]Entry, length)
	for e, value := range values {
		i, j := position(e)
		if i < 0 || i >= v.Rows || j < 0 || j >= v.Cols {
			return fmt.Errorf("entry %d is at (%d, %d), outside a %d×%d matrix", e, i, j, v.Rows, v.Cols)
		}
		v.Entries[e] = Entry{i, j, Exact(elem.Widen(value))}
	}
	if v.Kind == store.CSC {
		v.Entries = sorted(v.Entries)
	}
	return nil
}

// expand returns the row of each CSR entry, or the column of each CSC entry.
func expand(lines int, ptr []int, idx []int32) ([]int, error) {
	if len(ptr) != lines+1 || ptr[0] != 0 || ptr[lines] != len(idx) || !slices.IsSorted(ptr) {
		return nil, fmt.Errorf("bad offsets for %d lines and %d entries: %v…", lines, len(idx), ptr[:min(len(ptr), 20)])
	}
	of := make([]int, len(idx))
	for line := range lines {
		for e := ptr[line]; e < ptr[line+1]; e++ {
			if of[e] = line; e > ptr[line] && idx[e-1] >= idx[e] {
				return nil, fmt.Errorf("line %d has index %d after %d", line, idx[e], idx[e-1])
			}
		}
	}
	return of, nil
}
