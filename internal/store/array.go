package store

import "unsafe"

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
