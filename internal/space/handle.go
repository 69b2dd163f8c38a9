package space

import (
	"reflect"

	"github.com/spargo-la/spargo/internal/fault"
)

// Handle makes the public vector type that embeds it usable in a Space.
type Handle struct {
	open  func() (Device, error)
	local any // nil if that is the vector itself
	part  Part
}

// Part places one rank's values in a vector that is spread over a Group.
type Part struct {
	Group        Group
	First, Total int
	// Wrap returns the user's vector, spread alike, that has the given local values.
	Wrap func(local any) any
}

// Group is the ranks that share vectors.
type Group interface {
	// Sum replaces values, of which there may be none, with their sums over all
	// ranks, the same bits on each. If any rank passes a failure, all get an error,
	// from whichever sum or product they are in.
	Sum(values []complex128, failure error) error
}

// OnDevice returns the Handle of a vector on a device.
func OnDevice(open func() (Device, error)) Handle { return Handle{open: open} }

// Spread returns the Handle of a vector of which this rank has local, which is a
// slice or a vector on a device.
func Spread(local any, part Part) Handle {
	return Handle{open: func() (Device, error) { return handleOf(local).open() }, local: local, part: part}
}

func (h *Handle) handle() *Handle { return h }

var (
	onFloat32    = OnDevice(openHost[float32])
	onFloat64    = OnDevice(openHost[float64])
	onComplex64  = OnDevice(openHost[complex64])
	onComplex128 = OnDevice(openHost[complex128])
)

func handleOf(vector any) *Handle {
	switch v := vector.(type) {
	case []float32:
		return &onFloat32
	case []float64:
		return &onFloat64
	case []complex64:
		return &onComplex64
	case []complex128:
		return &onComplex128
	case interface{ handle() *Handle }:
		if p := reflect.ValueOf(v); p.Kind() == reflect.Pointer && p.IsNil() || v.handle().open == nil {
			fault.Raise(fault.ErrData, "a vector is nil or was not made by its constructor")
		}
		return v.handle()
	}
	fault.Check(Unsupported(vector))
	return nil
}

// Unsupported returns the error for a value that no Space holds.
func Unsupported(vector any) error {
	return fault.New(fault.ErrType, "%T is not a slice, GPU vector or distributed vector of float32, float64, complex64 or complex128", vector)
}
