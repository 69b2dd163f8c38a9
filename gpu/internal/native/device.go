package native

import (
	"cmp"
	"fmt"
	"runtime"
	"unsafe"

	"github.com/spargo-la/spargo/gpu/internal/driver"
	"github.com/spargo-la/spargo/internal/dl"
)

// maxArgs is how many words of parameters every device accepts.
const maxArgs = 512

// Device implements driver.Device, which documents its methods.
type Device struct {
	api        *Runtime
	info       driver.Info
	context    Context
	compiler   driver.Compiler
	loadSparse SparseLoader

	stream  dl.Handle
	pool    dl.Handle      // zero if the device has no pools
	stages  unsafe.Pointer // pinned memory for large transfers, or nil
	modules []*module
	sparse  Sparse
	closed  bool

	// Fast calls pass the addresses of these fields. A Device is on the heap,
	// where nothing moves, so such a call allocates nothing.
	caller        dl.Caller
	allocated     driver.Ptr
	args          [maxArgs]uint64
	argBytes      uintptr
	launchOptions [5]uintptr
}

func (d *Device) start(id int32) error {
	d.launchOptions = [...]uintptr{
		uintptr(d.api.LaunchBuffer), uintptr(unsafe.Pointer(&d.args)),
		uintptr(d.api.LaunchBufferSize), uintptr(unsafe.Pointer(&d.argBytes)),
		uintptr(d.api.LaunchOptionsEnd),
	}
	if err := d.Enter(); err != nil {
		return err
	}
	if err := d.api.Check("creating a stream", d.api.CreateStream(&d.stream, d.api.NonBlockingStream)); err != nil {
		return err
	}
	return d.createPool(id)
}

// Info describes the device.
func (d *Device) Info() driver.Info { return d.info }

// Compiler returns the compiler for the device.
func (d *Device) Compiler() driver.Compiler { return d.compiler }

// Enter makes the device current on the calling thread.
func (d *Device) Enter() error {
	return d.api.Check("selecting the device", d.context.Enter())
}

// Sync waits for the work queued so far.
func (d *Device) Sync() error {
	return d.api.Check("waiting for the device", d.caller.Call(d.api.SyncStream.Addr, uintptr(d.stream)))
}

// Load loads a compiled image.
func (d *Device) Load(image []byte) (driver.Module, error) {
	if len(image) == 0 {
		return nil, fmt.Errorf("%w: loading kernels: the image is empty", driver.ErrDevice)
	}
	// The loader takes no length, and reads an image of text up to a NUL.
	terminated := dl.CString(string(image))
	m := &module{api: d.api, image: terminated}
	err := d.withRoom(func() error {
		return d.api.Check("loading kernels", d.api.LoadModule(&m.handle, terminated))
	})
	if err != nil {
		return nil, err
	}
	d.modules = append(d.modules, m)
	return m, nil
}

type module struct {
	api    *Runtime
	handle dl.Handle
	image  *byte // HIP may read it again when it loads a kernel
}

func (m *module) Kernel(name string) (driver.Kernel, error) {
	var kernel dl.Handle
	err := m.api.Check("finding kernel "+name, m.api.FindKernel(&kernel, m.handle, name))
	return driver.Kernel(kernel), err
}

// Launch queues a kernel.
func (d *Device) Launch(k driver.Kernel, blocks, threads int, args []uint64) error {
	// The runtime would cut a large grid down to 32 bits in silence.
	if blocks < 1 || blocks > d.info.MaxBlocks || len(args) > maxArgs {
		return fmt.Errorf("%w: cannot launch %d blocks with %d words of parameters", driver.ErrDevice, blocks, len(args))
	}
	var options uintptr
	if len(args) > 0 {
		d.argBytes = 8 * uintptr(copy(d.args[:], args))
		options = uintptr(unsafe.Pointer(&d.launchOptions))
	}
	return d.withRoom(func() error {
		return d.api.Check("launching a kernel", d.caller.Call(d.api.Launch.Addr,
			uintptr(k), uintptr(blocks), 1, 1, uintptr(threads), 1, 1, 0, uintptr(d.stream), 0, options))
	})
}

// Sparse returns the sparse library, loading it at the first call.
func (d *Device) Sparse() (driver.Sparse, error) {
	if d.sparse != nil {
		return d.sparse, nil
	}
	sparse, err := d.loadSparse(d)
	if err != nil {
		return nil, err
	}
	d.sparse = sparse
	return sparse, nil
}

// Close waits for the device and releases it, even after a failure. Memory
// that has not been freed stays taken while the process uses the device.
func (d *Device) Close() error {
	if d.closed {
		return nil
	}
	d.closed = true
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	errs := []error{d.Enter(), d.Sync()}
	release := func(what string, status Status) {
		errs = append(errs, d.api.Check("releasing "+what, status))
	}
	if d.sparse != nil {
		errs = append(errs, d.sparse.Close())
	}
	for _, m := range d.modules {
		release("kernels", d.api.UnloadModule(m.handle))
	}
	if d.stages != nil {
		release("pinned memory", d.api.PinnedFree(d.stages))
	}
	if d.pool != 0 {
		release("the memory pool", d.api.DestroyPool(d.pool))
	}
	if d.stream != 0 {
		release("the stream", d.api.DestroyStream(d.stream))
	}
	if d.context.Release != nil {
		release("the device", d.context.Release())
	}
	// After a fault every call repeats it, so the first error says it all.
	return cmp.Or(errs...)
}
