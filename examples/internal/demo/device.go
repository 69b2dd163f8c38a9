package demo

import (
	"fmt"
	"slices"
	"unsafe"

	"github.com/pbnjay/memory"

	"github.com/spargo-la/spargo"
	"github.com/spargo-la/spargo/gpu"
	"github.com/spargo-la/spargo/promote"
	"github.com/spargo-la/spargo/solve"
)

// Device holds the few calls that differ between the CPU and a GPU, so that an
// example is written once. Its vectors are of type V, and hold values of type T.
type Device[T promote.Element, V any] struct {
	// Vector returns a vector of the values, which it may keep.
	Vector func(values []T) (V, error)
	// Values returns a copy of a vector's values.
	Values  func(v V) ([]T, error)
	Prepare func(m spargo.Matrix, strategy ...spargo.Strategy) (Operator[V], error)

	bytes float64
}

// Operator is a *spargo.Operator or a *gpu.Operator.
type Operator[V any] interface {
	solve.Operator[V]
	Update(m spargo.Matrix) error
}

// CPU returns the Device of slices.
func CPU[T promote.Element]() Device[T, []T] {
	return Device[T, []T]{
		Vector: func(values []T) ([]T, error) { return values, nil },
		Values: func(v []T) ([]T, error) { return slices.Clone(v), nil },
		Prepare: func(m spargo.Matrix, strategy ...spargo.Strategy) (Operator[[]T], error) {
			return spargo.Prepare[T](m, strategy...)
		},
		bytes: float64(memory.TotalMemory()),
	}
}

// GPU returns the Device of a GPU's vectors. What it makes is freed with dev.
func GPU[T promote.Element](dev *gpu.Device) Device[T, *gpu.Vector[T]] {
	return Device[T, *gpu.Vector[T]]{
		Vector: func(values []T) (*gpu.Vector[T], error) { return gpu.NewVector(dev, values) },
		Values: func(v *gpu.Vector[T]) ([]T, error) {
			values := make([]T, v.Len())
			return values, v.Read(values)
		},
		Prepare: func(m spargo.Matrix, strategy ...spargo.Strategy) (Operator[*gpu.Vector[T]], error) {
			return gpu.Prepare[T](dev, m, strategy...)
		},
		bytes: float64(dev.Info().Memory),
	}
}

// Holds returns spargo.ErrTooLarge unless the device's memory has room for that many
// vectors of that length. Go cannot recover from running out of it on the host.
func (d Device[T, V]) Holds(vectors int, length float64) error {
	const gib = 1 << 30
	var value T
	if need := float64(vectors) * length * float64(unsafe.Sizeof(value)); need > d.bytes {
		return fmt.Errorf("%w: this size needs about %.3g GiB, and the device has %.3g", spargo.ErrTooLarge, need/gib, d.bytes/gib)
	}
	return nil
}
