package store

import (
	"strings"
	"unsafe"
)

// Array is a run of values or indices, on the host or on a device. Two Arrays
// are equal when they are the same memory.
type Array struct {
	data  unsafe.Pointer
	bytes int
	// Device is the device's own handle on the memory, and nil on the host.
	Device any
}

// Host returns the Array that shares s. T must hold no pointers.
func Host[T any](s []T) Array {
	var v T
	return Array{data: unsafe.Pointer(unsafe.SliceData(s)), bytes: len(s) * int(unsafe.Sizeof(v))}
}

// View returns a host Array as a slice. A complex array may be viewed as twice
// as many reals, and any array as bytes.
func View[T any](a Array) []T {
	var v T
	return unsafe.Slice((*T)(a.data), a.bytes/int(unsafe.Sizeof(v)))
}

// Overlaps reports whether a and b share memory.
func (a Array) Overlaps(b Array) bool {
	if a.Device != nil || b.Device != nil {
		return a.Device == b.Device
	}
	p, q := uintptr(a.data), uintptr(b.data)
	return a.bytes > 0 && b.bytes > 0 && p < q+uintptr(b.bytes) && q < p+uintptr(a.bytes)
}

// Make returns a zeroed host slice for a result.
func Make[T any](n int) []T {
	s := make([]T, n)
	preferHugePages(View[byte](Host(s)))
	return s
}

// Poison makes Unwritten fill its slices with ones. Tests set it, to expose a
// step that counts on zeros.
var Poison bool

// Unwritten is Make for a caller that writes every element. Clearing reused
// memory takes one core longer than most steps take in all.
func Unwritten[T any](n int) []T {
	var v T
	size := n * int(unsafe.Sizeof(v))
	if size == 0 || size < 1<<10 && !Poison {
		return make([]T, n)
	}
	// A Builder is the one allocator in the standard library that does not clear.
	var b strings.Builder
	b.Grow(size + 16)
	b.WriteByte(0)
	bytes := unsafe.Slice(unsafe.StringData(b.String()), size)
	preferHugePages(bytes)
	if Poison {
		for i := range bytes {
			bytes[i] = 0xff
		}
	}
	return View[T](Host(bytes))
}
