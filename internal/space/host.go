package space

import (
	"math/bits"
	"sync"

	"github.com/spargo-la/spargo"
	"github.com/spargo-la/spargo/internal/cpu"
	"github.com/spargo-la/spargo/internal/elem"
	"github.com/spargo-la/spargo/internal/expr"
	"github.com/spargo-la/spargo/internal/fault"
	"github.com/spargo-la/spargo/internal/step"
	"github.com/spargo-la/spargo/internal/store"
	"github.com/spargo-la/spargo/promote"
)

// host is the Device of slices.
type host[T elem.Number] struct {
	machine cpu.Machine
	work    []*[]byte
}

func openHost[T elem.Number]() (Device, error) { return new(host[T]), nil }

func (*host[T]) Type() promote.Type  { return promote.Of[T]() }
func (*host[T]) Queues() bool        { return false }
func (*host[T]) Fuses(any, int) bool { return false }

// spare keeps work vectors between calls, by the bit length of their size. A loop of
// short solves would otherwise spend its time on fresh pages and collections.
var spare [bits.UintSize + 1]sync.Pool

func (h *host[T]) New(n int) (any, error) {
	size := n * elem.Size(h.Type())
	memory, _ := spare[bits.Len(uint(size))].Get().(*[]byte)
	if memory == nil || len(*memory) < size {
		memory = new(store.View[byte](store.Host(store.Unwritten[T](n))))
	} else if store.Poison {
		copy(*memory, store.View[byte](store.Host(store.Unwritten[T](n))))
	}
	h.work = append(h.work, memory)
	return store.View[T](store.Host((*memory)[:size])), nil
}

func (h *host[T]) Close() error {
	for _, memory := range h.work {
		spare[bits.Len(uint(len(*memory)))].Put(memory)
	}
	h.work = nil
	return nil
}

func (*host[T]) Describe(vector any) (step.Vector, int, error) {
	v, ok := vector.([]T)
	if !ok {
		return step.Vector{}, 0, fault.New(fault.ErrType, "a %T is used with a %T", vector, v)
	}
	return step.Vector{Values: store.Host(v)}, len(v), nil
}

func (*host[T]) Read(vector any, host store.Array) error {
	copy(store.View[T](host), vector.([]T))
	return nil
}

func (*host[T]) Write(vector any, host store.Array) error {
	copy(vector.([]T), store.View[T](host))
	return nil
}

func (h *host[T]) Run(p *step.Pass, _ any) error {
	h.machine.Run(p)
	return nil
}

func (h *host[T]) Records(dst []complex128) error {
	copy(dst, h.machine.Records)
	return nil
}

func (*host[T]) Diagonal(m expr.Matrix) (any, error) { return spargo.Diagonal[T](m, 0) }

func (*host[T]) Prepare(m expr.Matrix) (func(any, complex128, any, complex128) error, error) {
	op, err := spargo.Prepare[T](m)
	return func(y any, alpha complex128, x any, beta complex128) error {
		return op.MulVecAdd(y.([]T), elem.Narrow[T](alpha), x.([]T), elem.Narrow[T](beta))
	}, err
}

func (*host[T]) Triangular(m expr.Matrix) (func(x, b any) error, error) {
	t, err := spargo.PrepareTriangular[T](m)
	return func(x, b any) error { return t.Solve(x.([]T), b.([]T)) }, err
}

func (*host[T]) Compute(steps func(step.Device) []*store.Matrix) (results []expr.Matrix, err error) {
	defer fault.Catch(&err)
	for _, m := range steps(cpu.Device{}) {
		results = append(results, expr.Stored(m))
	}
	return results, nil
}
