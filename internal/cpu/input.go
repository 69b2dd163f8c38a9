package cpu

import (
	"slices"
	"sync/atomic"

	"github.com/spargo-la/spargo/internal/elem"
	"github.com/spargo-la/spargo/internal/fault"
	"github.com/spargo-la/spargo/internal/par"
	"github.com/spargo-la/spargo/internal/step"
	"github.com/spargo-la/spargo/internal/store"
	"github.com/spargo-la/spargo/promote"
)

// NewCompressed validates a user's CSR or CSC arrays. It borrows them if the
// indices are sorted and unique, and otherwise returns a copy that is.
func NewCompressed[T promote.Element](kind store.Kind, rows, cols int, ptr []int, idx []int32, v []T) (m *store.Matrix, err error) {
	defer fault.Catch(&err)
	fault.Check(store.CheckDims(rows, cols))
	m = &store.Matrix{Kind: store.CSR, Type: promote.Of[T](), Rows: rows, Cols: cols, Len: len(v),
		Ptr: store.Host(ptr), Idx: store.Host(idx), Val: store.Host(v)}
	line, index := "row", "column"
	if kind == store.CSC {
		m.Rows, m.Cols, line, index = cols, rows, index, line
	}
	switch {
	case len(ptr) != m.Rows+1:
		fault.Raise(fault.ErrData, "%d %ss need %d offsets, not %d", m.Rows, line, m.Rows+1, len(ptr))
	case len(idx) != len(v):
		fault.Raise(fault.ErrData, "%d indices but %d values", len(idx), len(v))
	case ptr[0] != 0 || ptr[m.Rows] != len(v):
		fault.Raise(fault.ErrData, "offsets run from %d to %d, but must run from 0 to the %d entries", ptr[0], ptr[m.Rows], len(v))
	}
	for i, end := range ptr[1:] {
		if end < ptr[i] {
			fault.Raise(fault.ErrData, "%s %d starts at offset %d but ends at %d", line, i, ptr[i], end)
		}
	}
	if !isCanonical(ptr, idx, m.Cols) {
		fault.Check(CheckIndices(index, idx, m.Cols))
		k := kernelsOf(elem.Computed(m.Type))
		m = converted(k.Assemble(k.Expand(converted(m, elem.Computed(m.Type)))), m.Type)
	}
	if kind == store.CSC {
		m = m.T()
	}
	return m, nil
}

func converted(m *store.Matrix, t promote.Type) *store.Matrix {
	if m.Type == t {
		return m
	}
	c := Device{}.NewValues(m, t)
	Device{}.Convert(c, m, step.Whole)
	return c
}

// isCanonical reports whether each row's indices rise strictly within [0, cols).
func isCanonical(ptr []int, idx []int32, cols int) bool {
	var broken atomic.Bool
	par.Rows(ptr, func(lo, hi int) {
		for i := lo; i < hi; i++ {
			last := int32(-1)
			for _, j := range idx[ptr[i]:ptr[i+1]] {
				if j <= last || int(j) >= cols {
					broken.Store(true)
					return
				}
				last = j
			}
		}
	})
	return !broken.Load()
}

// CheckIndices returns an error that names the first index outside [0, n).
func CheckIndices(name string, idx []int32, n int) error {
	if e := slices.IndexFunc(idx, func(j int32) bool { return j < 0 || int(j) >= n }); e >= 0 {
		return fault.New(fault.ErrData, "entry %d has %s %d, outside the %d %[2]ss", e, name, idx[e], n)
	}
	return nil
}

// WithValues returns a matrix with m's pattern that borrows v.
func WithValues[T promote.Element](m *store.Matrix, v []T) (*store.Matrix, error) {
	if len(v) != m.Len {
		return nil, fault.New(fault.ErrData, "WithValues: %d values for %d entries", len(v), m.Len)
	}
	c := m.Clone()
	c.Val = store.Host(v)
	return c, nil
}

// At returns the entry of a compressed matrix in the given row of CSR or column
// of CSC, or zero.
func At[T promote.Element](m *store.Matrix, line, index int) (v T) {
	ptr := store.View[int](m.Ptr)
	if e, found := slices.BinarySearch(store.View[int32](m.Idx)[ptr[line]:ptr[line+1]], int32(index)); found {
		v = store.View[T](m.Val)[ptr[line]+e]
	}
	return v
}
