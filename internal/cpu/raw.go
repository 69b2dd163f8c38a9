//go:build !race && !purego

package cpu

import "unsafe"

// raw is a slice without its length, for inner loops whose indices come from
// validated matrices. It takes one register, not three, and checks nothing.
// The race and purego builds have a twin that checks every index.
type raw[T any] struct{ first unsafe.Pointer }

func rawOf[T any](s []T) raw[T] { return raw[T]{unsafe.Pointer(unsafe.SliceData(s))} }

func (r raw[T]) at(i int) *T { return (*T)(unsafe.Add(r.first, i*int(unsafe.Sizeof(*(*T)(nil))))) }

func (r raw[T]) four(i int) *[4]T { return (*[4]T)(unsafe.Pointer(r.at(i))) }
