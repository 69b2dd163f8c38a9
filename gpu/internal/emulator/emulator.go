// Package emulator is a [driver.Device] for tests. It runs real kernel source
// on the host: g++ builds the source against a stand-in for HIP, and each GPU
// thread is a fiber. It needs Linux on amd64 or arm64.
//
// It is stricter than a GPU. Fresh, freed and __shared__ memory is poisoned.
// These are [driver.ErrDevice], from the call that finds them:
//
//   - a write just outside an allocation, an illegal or misaligned address, or
//     an index outside an array of fixed size;
//   - a wave operation that part of the wave does not reach, or threads that
//     wait at different barriers;
//   - arguments that do not match the kernel's parameters;
//   - a bad pointer or range in a call, a call without Enter, or two at once.
//
// Unlike a GPU, the device goes on working after each of them.
//
// Kernels are declared at the start of a line as "KERNEL name(". They use only
// the x dimension and have no mutable globals. A thread that spins until
// another one writes hangs, as threads switch only at barriers and wave
// operations. For the same reason a missing fence or atomic goes unnoticed.
package emulator

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"sync"
	"sync/atomic"

	"github.com/spargo-la/spargo/gpu/internal/driver"
)

// The reasons why Open fails on a machine.
var (
	ErrUnsupported = errors.New("emulator: needs Linux on amd64 or arm64")
	ErrNoCompiler  = errors.New("emulator: g++ is not installed")
)

// Config describes the device to emulate. The zero value is valid.
type Config struct {
	Wave      int  // 32, the default, or 64
	Reverse   bool // run blocks and threads in descending order
	MaxBlocks int  // larger launches are errors; the default is 65535
	Memory    int  // capacity in bytes; the default is 1 GiB

	// Rewrite, if set, changes each source before it is compiled, so that a
	// test can plant a fault.
	Rewrite func(source string) string
}

// Stats counts what a device has been asked to do.
type Stats struct {
	LiveAllocs, LiveBytes    int // not freed; Close leaves them, so leaks still show
	PeakBytes                int
	Allocs                   int // successful ones
	Uploads, UploadBytes     int
	Downloads, DownloadBytes int
	Compiles, Loads          int
	VendorCalls              int            // routines of the sparse stand-in
	Launches                 map[string]int // by kernel name
	Faults                   int            // ErrDevice results, even if the caller dropped them
}

// Device is an emulated GPU. Its work is done by the time a call returns.
type Device struct {
	config   Config
	compiler *compiler

	thread    atomic.Int64 // where Enter was last called
	busy      atomic.Bool
	closed    atomic.Bool
	failAlloc atomic.Int64 // counts down to 1, where Alloc fails; 0 is off

	heap      heap
	unchecked bool // a kernel has run since all red zones were last checked
	kernels   map[driver.Kernel]kernel
	request   *request

	statsLock sync.Mutex
	stats     Stats
}

var _ driver.Device = (*Device)(nil)

// Open returns a new device. On a machine that cannot run one the error is
// ErrUnsupported or ErrNoCompiler.
func Open(config Config) (*Device, error) {
	config.Wave = cmp.Or(config.Wave, 32)
	config.MaxBlocks = cmp.Or(config.MaxBlocks, 65535)
	config.Memory = cmp.Or(config.Memory, 1<<30)
	if config.Wave != 32 && config.Wave != 64 || config.MaxBlocks < 0 || config.Memory < 0 {
		return nil, fmt.Errorf("emulator: bad configuration %+v", config)
	}
	if !supported {
		return nil, ErrUnsupported
	}
	d := &Device{
		config:  config,
		kernels: map[driver.Kernel]kernel{},
		request: new(request),
		stats:   Stats{Launches: map[string]int{}},
	}
	var err error
	if d.compiler, err = newCompiler(d); err != nil {
		return nil, err
	}
	if _, err := launcher(); err != nil {
		return nil, err
	}
	return d, nil
}

// Info describes the device. It needs no Enter.
func (d *Device) Info() driver.Info {
	return driver.Info{
		Vendor:     "emulator",
		Name:       fmt.Sprintf("emulated GPU with waves of %d", d.config.Wave),
		Arch:       "host",
		Driver:     "emulator",
		Memory:     d.config.Memory,
		Wave:       d.config.Wave,
		Processors: 2,
		MaxBlocks:  d.config.MaxBlocks,
	}
}

// Stats returns the counts so far. Any goroutine may call it at any time.
func (d *Device) Stats() Stats {
	d.statsLock.Lock()
	defer d.statsLock.Unlock()
	s := d.stats
	s.Launches = maps.Clone(s.Launches)
	return s
}

func (d *Device) count(update func(*Stats)) {
	d.statsLock.Lock()
	defer d.statsLock.Unlock()
	update(&d.stats)
}

// entered maps each thread to the device that is current on it.
var entered sync.Map

// Enter makes the device current on the calling thread, and on no other.
func (d *Device) Enter() error {
	return d.exclusively("Enter", func() error {
		thread := threadID()
		d.thread.Store(thread)
		entered.Store(thread, d)
		return nil
	})
}

// Sync checks the red zones; there is never work to wait for.
func (d *Device) Sync() error { return d.call("Sync", d.checkRedZones) }

// Close checks the red zones and releases all memory. Closing again does nothing.
func (d *Device) Close() error {
	if d.closed.Load() {
		return nil
	}
	return d.call("Close", func() error {
		d.closed.Store(true)
		return errors.Join(d.checkRedZones(), d.heap.close())
	})
}

// call runs work if the device is current on this thread and otherwise idle.
func (d *Device) call(name string, work func() error) error {
	return d.exclusively(name, func() error {
		thread := threadID()
		if current, _ := entered.Load(thread); current != d || d.thread.Load() != thread {
			return fault("called without Enter on this thread")
		}
		return work()
	})
}

// exclusively runs work if no other call is in progress, and reports its faults.
func (d *Device) exclusively(name string, work func() error) error {
	if !d.busy.CompareAndSwap(false, true) {
		return d.report(name, fault("called during another call"))
	}
	defer d.busy.Store(false)
	if d.closed.Load() {
		return d.report(name, fault("called after Close"))
	}
	return d.report(name, work())
}

// A fault is a mistake by the device's user or by a kernel.
type fault string

func faultf(format string, args ...any) error { return fault(fmt.Sprintf(format, args...)) }

func (f fault) Error() string { return string(f) }

// report counts a fault and makes it an ErrDevice. Other errors pass through.
func (d *Device) report(name string, err error) error {
	if _, ok := errors.AsType[fault](err); !ok {
		return err
	}
	d.count(func(s *Stats) { s.Faults++ })
	return fmt.Errorf("%w: emulator: %s: %w", driver.ErrDevice, name, err)
}
