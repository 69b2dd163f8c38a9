// Package cpu runs the planner's steps on the host's cores. Every step gives
// the same bits whatever the number of threads.
package cpu

import (
	"math"
	"sync/atomic"

	"github.com/pbnjay/memory"

	"github.com/spargo-la/spargo/internal/elem"
	"github.com/spargo-la/spargo/internal/fault"
	"github.com/spargo-la/spargo/internal/step"
	"github.com/spargo-la/spargo/internal/store"
	"github.com/spargo-la/spargo/promote"
)

// Device is the host. The collector frees its memory.
type Device struct{}

var (
	machineMemory = int(memory.TotalMemory())
	userLimit     atomic.Int64
)

// SetLimit sets the most bytes that a result may take, and returns the limit
// before. Zero or less restores the default, the machine's memory.
func SetLimit(bytes int) (previous int) {
	previous = Device{}.Limit()
	userLimit.Store(int64(bytes))
	return previous
}

// Limit returns the most bytes that a result may take.
func (Device) Limit() int {
	switch limit := int(userLimit.Load()); {
	case limit > 0:
		return limit
	case machineMemory > 0:
		return machineMemory
	default:
		return math.MaxInt
	}
}

// Load downloads m if it is on a GPU.
func (Device) Load(m *store.Matrix) *store.Matrix {
	if m.Owner != nil {
		return fault.Must(m.Owner.Download())
	}
	return m
}

// Fetch is Load.
func (d Device) Fetch(m *store.Matrix) *store.Matrix { return d.Load(m) }

// NewValues returns a matrix with the pattern of like and unwritten values of type t.
func (d Device) NewValues(like *store.Matrix, t promote.Type) *store.Matrix {
	m := like.Clone()
	m.Type = t
	m.CheckSize(d.Limit())
	m.Val = newValues(t, m.Len).Array
	return m
}

// Empty returns a CSR matrix with no entries.
func (Device) Empty(rows, cols int, t promote.Type) *store.Matrix {
	m := newCSR(rows, cols, t)
	clear(store.View[int](m.Ptr))
	return m
}

// Kernels returns the steps on type t.
func (Device) Kernels(t promote.Type) step.Kernels { return kernelsOf(t) }

// HalfMoves returns the steps that move float16 values.
func (Device) HalfMoves() step.Moving { return mover[uint16]{} }

// Mark does nothing.
func (Device) Mark() int { return 0 }

// Release does nothing.
func (Device) Release(int, *store.Matrix) {}

// Pin does nothing.
func (Device) Pin(*store.Matrix) {}

// kernels are the steps on one type.
type kernels[T elem.Number] struct{ mover[T] }

// mover is those of them that do no arithmetic, and so take float16 too. No exported
// generic function may name it: its caller would compile the steps again, and
// inline none of their helpers.
type mover[T comparable] struct{}

// typed adds the inner loops that a step on one type borrows from another.
type typed interface {
	step.Kernels
	axpbyArrays(y store.Array, alpha complex128, x store.Array, beta complex128)
	setArray(y store.Array, c complex128)
}

func kernelsOf(t promote.Type) typed {
	switch t {
	case promote.Float32:
		return kernels[float32]{}
	case promote.Float64:
		return kernels[float64]{}
	case promote.Complex64:
		return kernels[complex64]{}
	case promote.Complex128:
		return kernels[complex128]{}
	}
	panic("spargo: no arithmetic in " + t.String())
}

// arrays returns the arrays of a compressed matrix.
func (mover[T]) arrays(m *store.Matrix) (ptr []int, idx []int32, val []T) {
	return store.View[int](m.Ptr), store.View[int32](m.Idx), store.View[T](m.Val)
}
