package emulator

import (
	"bytes"
	"fmt"
	"sync"

	"github.com/spargo-la/spargo/gpu/internal/driver"
)

// The limits of real devices.
const (
	maxThreads  = 1024
	maxArgWords = 512
)

// request mirrors Request in native/scheduler.h.
type request struct {
	kernel                                   driver.Kernel
	blocks, threads, wave, reverse, argBytes int
	args                                     [maxArgWords]uint64
	failure                                  [256]byte
}

// launcher builds and loads the runtime, and returns its entry point.
var launcher = sync.OnceValues(func() (uintptr, error) {
	object, err := build(`#include "native/runtime.cpp"`, runtimeFlags)
	if err != nil {
		return 0, fmt.Errorf("emulator: building the runtime: %w", err)
	}
	handle, err := loadObject(object, true)
	if err != nil {
		return 0, fmt.Errorf("emulator: loading the runtime: %w", err)
	}
	return findSymbol(handle, "emu_launch")
})

// Launch runs a kernel to its end. An error names the kernel.
func (d *Device) Launch(handle driver.Kernel, blocks, threads int, args []uint64) error {
	return d.call("Launch", func() error {
		k, ok := d.kernels[handle]
		if !ok {
			return fault("the kernel is not from this device")
		}
		d.count(func(s *Stats) { s.Launches[k.name]++ })
		if err := d.run(handle, k.library, blocks, threads, args); err != nil {
			return faultf("kernel %s: %v", k.name, err)
		}
		return nil
	})
}

func (d *Device) run(handle driver.Kernel, lib *library, blocks, threads int, args []uint64) error {
	switch {
	case blocks < 1 || blocks > d.config.MaxBlocks:
		return faultf("%d blocks, not 1 to %d", blocks, d.config.MaxBlocks)
	case threads < 1 || threads > maxThreads:
		return faultf("%d threads in a block, not 1 to %d", threads, maxThreads)
	case len(args) > maxArgWords:
		return faultf("%d argument words, more than %d", len(args), maxArgWords)
	}
	entry, err := launcher()
	if err != nil {
		return err
	}
	r := d.request
	r.kernel, r.blocks, r.threads, r.wave = handle, blocks, threads, d.config.Wave
	r.argBytes = 8 * copy(r.args[:], args)
	if d.config.Reverse {
		r.reverse = 1
	}
	lib.running.Lock()
	callLauncher(entry, r)
	lib.running.Unlock()
	d.unchecked = true
	if failure, _, _ := bytes.Cut(r.failure[:], []byte{0}); len(failure) > 0 {
		return fault(failure)
	}
	return d.checkArguments(args)
}

// checkArguments checks the red zones of the allocations that a kernel was
// given, while it is still known which kernel to blame.
func (d *Device) checkArguments(args []uint64) error {
	for i, word := range args {
		if a := d.heap.holding(driver.Ptr(word)); a != nil {
			if err := a.check(); err != nil {
				return faultf("argument word %d: %v", i, err)
			}
		}
	}
	return nil
}
