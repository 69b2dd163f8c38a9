// Package gpu evaluates and applies Spargo's expressions on an NVIDIA or AMD
// GPU. It needs no cgo: the driver, the run-time compiler and the vendor's
// sparse library are loaded when first needed. The AMD back end and Windows
// have never run on hardware.
//
// The rules of package spargo hold here too, and results have the same pattern
// as on the CPU. Work asked of a GPU runs there or returns an error; nothing
// falls back to the CPU. To bring a result to the host, pass it to spargo.Eval
// or spargo.ToCSR.
//
// Kernels are compiled when first used and kept on disk, so a program's first run
// takes seconds longer. For code that must also run on the CPU, see package device.
//
// Calls are ordered but asynchronous, so a failure may surface only at the next
// read or [Device.Sync]. A Device is safe for many goroutines; an [Operator]
// serves one at a time.
//
// Everything on a device has an idempotent Close, after which using it is
// spargo.ErrClosed. Results and operators keep alive what they need, and
// expressions do not. What is forgotten is reclaimed, but later than by Close.
package gpu
