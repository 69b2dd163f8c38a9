package main

import (
	"github.com/spargo-la/spargo"
	"github.com/spargo-la/spargo/gpu"
	"github.com/spargo-la/spargo/solve"
)

// place is the CPU or a GPU, where vectors of Ts are Vs.
type place[T float64 | complex128, V any] struct {
	name    string
	prepare func(spargo.Matrix) (solve.Operator[V], error)
	vector  func(length int) (V, error)
	write   func(V, []T) error
	read    func(V, []T) error
}

func host[T float64 | complex128]() place[T, []T] {
	return place[T, []T]{
		name:    "CPU",
		prepare: func(m spargo.Matrix) (solve.Operator[[]T], error) { return spargo.Prepare[T](m) },
		vector:  func(length int) ([]T, error) { return make([]T, length), nil },
		write:   func(v, from []T) error { copy(v, from); return nil },
		read:    func(v, to []T) error { copy(to, v); return nil },
	}
}

func device[T float64 | complex128](dev *gpu.Device) place[T, *gpu.Vector[T]] {
	return place[T, *gpu.Vector[T]]{
		name:    dev.Info().Name,
		prepare: func(m spargo.Matrix) (solve.Operator[*gpu.Vector[T]], error) { return gpu.Prepare[T](dev, m) },
		vector:  func(length int) (*gpu.Vector[T], error) { return gpu.MakeVector[T](dev, length) },
		write:   (*gpu.Vector[T]).Write,
		read:    (*gpu.Vector[T]).Read,
	}
}
