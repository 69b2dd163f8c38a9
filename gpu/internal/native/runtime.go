// Package native implements the driver interfaces once for both vendors.
//
// The CUDA driver and the HIP runtime, NVRTC and hipRTC, and the descriptors of
// cuSPARSE and rocSPARSE differ in little but names and constants. Packages
// cuda and rocm fill in the structs of functions declared here.
//
// In those signatures int is a 64-bit size, int32 is a C int or enum, and
// driver.Ptr is an address on the device.
package native

import (
	"fmt"
	"unsafe"

	"github.com/spargo-la/spargo/gpu/internal/driver"
	"github.com/spargo-la/spargo/internal/dl"
)

// Status is what a vendor's function returns. Zero is success.
type Status = int32

// Runtime is the part of the CUDA driver and the HIP runtime that is the same.
type Runtime struct {
	Init            func(flags uint32) Status
	Version         func(version *int32) Status
	DeviceCount     func(count *int32) Status
	Device          func(device *int32, index int32) Status
	DeviceName      func(name *byte, size, device int32) Status
	DeviceMemory    func(bytes *int, device int32) Status
	DeviceAttribute func(value *int32, attribute, device int32) Status

	CreateStream  func(stream *dl.Handle, flags int32) Status
	DestroyStream func(stream dl.Handle) Status
	SyncStream    dl.Fast[func(stream dl.Handle) Status]

	CreatePool       func(pool *dl.Handle, properties *PoolProperties) Status
	SetPoolAttribute func(pool dl.Handle, attribute int32, value *uint64) Status
	TrimPool         func(pool dl.Handle, keep int) Status
	DestroyPool      func(pool dl.Handle) Status
	PoolAlloc        dl.Fast[func(p *driver.Ptr, bytes int, pool, stream dl.Handle) Status]
	PoolFree         dl.Fast[func(p driver.Ptr, stream dl.Handle) Status]
	PlainAlloc       dl.Fast[func(p *driver.Ptr, bytes int) Status]
	PlainFree        dl.Fast[func(p driver.Ptr) Status]

	PinnedAlloc func(p *unsafe.Pointer, bytes int, flags uint32) Status
	PinnedFree  func(p unsafe.Pointer) Status

	Upload   func(dst driver.Ptr, src *byte, bytes int, stream dl.Handle) Status
	Download func(dst *byte, src driver.Ptr, bytes int, stream dl.Handle) Status
	Copy     func(dst, src driver.Ptr, bytes int, stream dl.Handle) Status
	Fill     func(dst driver.Ptr, value byte, bytes int, stream dl.Handle) Status

	LoadModule   func(module *dl.Handle, image *byte) Status
	UnloadModule func(module dl.Handle) Status
	FindKernel   func(kernel *dl.Handle, module dl.Handle, name string) Status
	Launch       dl.Fast[func(kernel dl.Handle, gridX, gridY, gridZ, blockX, blockY, blockZ, shared uint32,
		stream dl.Handle, params, extra *unsafe.Pointer) Status]

	OutOfMemory Status

	WaveAttribute, ProcessorsAttribute, MaxGridAttribute, PoolsAttribute int32

	NonBlockingStream                                int32
	PinnedAllocation, DeviceLocation, ReleaseAbove   int32
	LaunchBuffer, LaunchBufferSize, LaunchOptionsEnd int32

	// Explain returns the text of a failure, and forgets the failure if the
	// runtime would hold it against a later call.
	Explain func(Status) string
}

// PoolProperties is CUmemPoolProps and hipMemPoolProps.
type PoolProperties struct {
	Allocation   int32 `c:"allocType"`
	_            int32
	LocationType int32 `c:"location.type"`
	LocationID   int32 `c:"location.id"`
	_            [9]uint64
}

// Check turns the status of an action into an error.
func (r *Runtime) Check(action string, status Status) error {
	if status == 0 {
		return nil
	}
	return failure(status == r.OutOfMemory, action, r.Explain(status), status)
}

// Attribute returns one of a device's numbers.
func (r *Runtime) Attribute(device, attribute int32) (int, error) {
	var value int32
	err := r.Check("reading a device attribute", r.DeviceAttribute(&value, attribute, device))
	return int(value), err
}

func failure(outOfMemory bool, action, text string, status Status) error {
	kind := driver.ErrDevice
	if outOfMemory {
		kind = driver.ErrOutOfMemory
	}
	return fmt.Errorf("%w: %s: %s (status %d)", kind, action, text, status)
}
