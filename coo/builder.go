package coo

import (
	"slices"

	"github.com/spargo-la/spargo/internal/fault"
	"github.com/spargo-la/spargo/internal/store"
	"github.com/spargo-la/spargo/promote"
)

// Builder collects triplets one at a time. It serves one goroutine.
type Builder[T promote.Element] struct {
	rows, cols int
	i, j       []int32
	v          []T
	err        error
}

// NewBuilder returns a builder for a rows×cols matrix.
func NewBuilder[T promote.Element](rows, cols int) *Builder[T] {
	return &Builder[T]{rows: rows, cols: cols, err: store.CheckDims(rows, cols)}
}

// Grow makes room for n more triplets.
func (b *Builder[T]) Grow(n int) {
	b.i, b.j, b.v = slices.Grow(b.i, n), slices.Grow(b.j, n), slices.Grow(b.v, n)
}

// Add appends a triplet. Matrix reports the first one that is out of range.
func (b *Builder[T]) Add(i, j int, v T) {
	if uint(i) >= uint(b.rows) || uint(j) >= uint(b.cols) {
		if b.err == nil {
			b.err = fault.New(fault.ErrData, "triplet %d is at (%d, %d), outside a %d×%d matrix", len(b.v), i, j, b.rows, b.cols)
		}
		return
	}
	if len(b.v) == cap(b.v) {
		b.Grow(len(b.v)) // append alone grows large slices by a quarter, copying each value five times
	}
	b.i, b.j, b.v = append(b.i, int32(i)), append(b.j, int32(j)), append(b.v, v)
}

// Matrix returns the triplets added so far, without copying them. Later calls
// of Add do not change the result.
func (b *Builder[T]) Matrix() (*Matrix[T], error) {
	if b.err != nil {
		return nil, b.err
	}
	return wrap(b.rows, b.cols, b.i, b.j, b.v), nil
}
