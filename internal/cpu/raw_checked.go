//go:build race || purego

package cpu

// raw is the twin of the unchecked slice, which panics where that would stray.
type raw[T any] []T

func rawOf[T any](s []T) raw[T] { return s }

func (r raw[T]) at(i int) *T { return &r[i] }

func (r raw[T]) four(i int) *[4]T { return (*[4]T)(r[i:]) }
