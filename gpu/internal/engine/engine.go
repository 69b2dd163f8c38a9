// Package engine runs the planner's steps on a GPU of either vendor: it owns
// device memory, chooses and launches kernels, and guards the vendor's routines.
package engine

import (
	"errors"
	"math"
	"runtime"
	"sync"
	"sync/atomic"

	"github.com/spargo-la/spargo/gpu/internal/driver"
	"github.com/spargo-la/spargo/gpu/internal/kernels"
	"github.com/spargo-la/spargo/internal/fault"
)

// ErrOtherDevice is the error for operands on different devices.
var ErrOtherDevice = errors.New("spargo: operand on another device")

// Config holds a device's settings. The zero value is the default.
type Config struct {
	MemoryLimit int    // the most bytes in one matrix; by default the device's memory
	CacheDir    string // for compiled kernels
	Vendor      bool   // use the vendor's routine wherever it has one

	// Tests set these to reach, with small inputs, what large ones reach.
	NarrowLimit   int  // the most entries that get 32-bit offsets
	MaxBlocks     int  // the largest grid
	CacheBytes    int  // about what the device's last cache holds
	VendorTerms   int  // the most multiplications in one call of the vendor's product
	NoSpareBlocks bool // return every block to the driver, so that its checks see all misuse
}

// Device is an open GPU. Calls from many goroutines take turns.
type Device struct {
	mu      sync.Mutex
	closed  atomic.Bool
	drv     driver.Device
	info    driver.Info
	config  Config
	memory  *memory
	cache   kernels.Cache
	modules map[kernels.Module]driver.Module
	kernels map[kernel]driver.Kernel
	trusted map[vendorUse]bool
	call    Call
	cleanup runtime.Cleanup
}

// Open takes over a driver's device, and closes it if it computes wrongly.
func Open(drv driver.Device, config Config) (*Device, error) {
	info := drv.Info()
	orDefault := func(setting *int, value int) {
		if *setting <= 0 {
			*setting = value
		}
	}
	orDefault(&config.MemoryLimit, info.Memory)
	orDefault(&config.NarrowLimit, math.MaxInt32)
	orDefault(&config.MaxBlocks, info.MaxBlocks)
	orDefault(&config.CacheBytes, 32<<20)
	d := &Device{
		drv: drv, info: info, config: config, memory: newMemory(drv, !config.NoSpareBlocks), cache: kernels.OpenCache(config.CacheDir),
		modules: map[kernels.Module]driver.Module{}, kernels: map[kernel]driver.Kernel{}, trusted: map[vendorUse]bool{},
	}
	d.cleanup = runtime.AddCleanup(d, func(m *memory) { _ = m.close() }, d.memory) // nobody is left to tell
	if err := d.Do((*Call).selfCheck); err != nil {
		return nil, errors.Join(err, d.Close())
	}
	return d, nil
}

// Info describes the device.
func (d *Device) Info() driver.Info { return d.info }

var errDeviceClosed = fault.New(fault.ErrClosed, "the device is closed")

// Do runs work on the device and returns what it raises. Memory that work
// allocates is freed afterwards, unless it was given to a Holding.
func (d *Device) Do(work func(c *Call)) (err error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.closed.Load() {
		return errDeviceClosed
	}
	runtime.LockOSThread() // the current device belongs to the thread
	defer runtime.UnlockOSThread()
	defer fault.Catch(&err)
	fault.Check(d.drv.Enter())
	c := &d.call
	c.Device, c.vendor = d, d.config.Vendor
	defer c.end()
	work(c)
	return nil
}

// Close waits for queued work and frees everything on the device. Later calls do nothing.
func (d *Device) Close() error {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.closed.Swap(true) {
		return nil
	}
	d.cleanup.Stop()
	return d.memory.close()
}
