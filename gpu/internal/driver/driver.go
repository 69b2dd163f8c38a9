// Package driver is the interface that hides the GPU vendor. Nothing above it
// names one.
//
// A Device is used by one goroutine at a time, locked to its thread, after a
// call of Enter. Work is queued on one stream and runs in order.
package driver

import "errors"

// The kinds of error. Package gpu exports and documents them.
var (
	ErrNoDevice    = errors.New("spargo: no GPU")
	ErrLibrary     = errors.New("spargo: GPU library missing")
	ErrOutOfMemory = errors.New("spargo: out of device memory")
	ErrCompile     = errors.New("spargo: kernel does not compile")
	ErrDevice      = errors.New("spargo: device failure")
)

// Ptr is an address in device memory.
type Ptr uint64

// Info describes a device.
type Info struct {
	Vendor     string // "NVIDIA" or "AMD"
	Index      int    // among the vendor's devices
	Name       string
	Arch       string // the compiler's target, such as "sm_90" or "gfx942"
	Driver     string // name and version, such as "CUDA 13.0"
	Memory     int    // bytes
	Wave       int    // threads that run in step: 32 or 64
	Processors int
	MaxBlocks  int // the largest grid of 256-thread blocks that may be launched
}

// Platform is one vendor's driver.
type Platform interface {
	// Devices lists the vendor's devices. With no driver or no device the
	// error is ErrNoDevice.
	Devices() ([]Info, error)
	// Open opens a device. It finds the compiler and the sparse library but
	// loads neither; if one is missing the error is ErrLibrary.
	Open(index int) (Device, error)
}

// Device is an open GPU.
type Device interface {
	Info() Info
	// Enter makes the device current on the calling thread.
	Enter() error
	// Alloc takes bytes > 0 from the device's pool, aligned to 256 and not
	// cleared. After ErrOutOfMemory the device still works.
	Alloc(bytes int) (Ptr, error)
	// Free returns memory to the pool once the work queued so far is done.
	Free(p Ptr) error
	// Trim waits for the device and gives the pool's unused memory back to the system.
	Trim() error
	// Upload has finished reading src when it returns.
	Upload(dst Ptr, src []byte) error
	// Download waits for the work queued so far and fills dst.
	Download(dst []byte, src Ptr) error
	Copy(dst, src Ptr, bytes int) error
	Clear(dst Ptr, bytes int) error
	// Compiler returns the run-time compiler for this device's architecture.
	Compiler() Compiler
	// Load loads an image that Compiler made. It stays until Close.
	Load(image []byte) (Module, error)
	// Launch queues a kernel on a one-dimensional grid. args is the kernel's
	// parameter block: every parameter fills whole 8-byte words.
	Launch(k Kernel, blocks, threads int, args []uint64) error
	// Sync waits for the work queued so far.
	Sync() error
	// Sparse returns the vendor's sparse library, loading it at the first call.
	Sparse() (Sparse, error)
	// Close releases the pool, the modules and the library's handle.
	Close() error
}

// Compiler turns kernel source into an image for one architecture. It is safe
// for concurrent use and needs no device.
type Compiler interface {
	// ID differs between compilers, targets and options whose images differ.
	// It does not load the compiler.
	ID() string
	// Compile compiles self-contained C++17 without contracting a·b+c into a
	// fused operation. ErrCompile carries the compiler's log.
	Compile(name, source string) ([]byte, error)
}

// Module is a loaded image.
type Module interface {
	// Kernel finds an extern "C" kernel.
	Kernel(name string) (Kernel, error)
}

// Kernel is a handle that Launch takes.
type Kernel uintptr
