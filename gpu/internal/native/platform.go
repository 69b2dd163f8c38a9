package native

import (
	"errors"
	"fmt"
	"runtime"
	"sync"

	"github.com/spargo-la/spargo/gpu/internal/driver"
	"github.com/spargo-la/spargo/internal/dl"
)

// Vendor is a loaded runtime and the steps in which the vendors differ.
type Vendor interface {
	// Runtime returns the bound functions.
	Runtime() *Runtime
	// Describe fills in Vendor, Arch and Driver, and may lower MaxBlocks.
	Describe(device int32, info *driver.Info) error
	// Libraries finds the compiler and the sparse library and loads neither.
	Libraries(info driver.Info) (driver.Compiler, SparseLoader, error)
	// Attach claims a device.
	Attach(device int32) (Context, error)
}

// Context is a claim on a device.
type Context struct {
	Enter   func() Status // makes the device current on the calling thread
	Release func() Status // nil if there is nothing to release
	// LateUploads is set if a queued copy may read host memory after the call.
	LateUploads bool
}

// SparseLoader loads a sparse library for a device.
type SparseLoader func(d *Device) (Sparse, error)

type platform struct {
	name string
	load func() (Vendor, error)
}

// NewPlatform returns the platform of the named vendor. It calls load once,
// when it is first used; a failure means that there is no device.
func NewPlatform(name string, load func() (Vendor, error)) driver.Platform {
	return &platform{name, sync.OnceValues(load)}
}

// start initialises the runtime and counts its devices.
func (p *platform) start() (Vendor, int, error) {
	none := func(why any) (Vendor, int, error) {
		return nil, 0, fmt.Errorf("%w: %s: %v", driver.ErrNoDevice, p.name, why)
	}
	if !dl.Supported {
		return none("not supported on " + runtime.GOOS + "/" + runtime.GOARCH)
	}
	v, err := p.load()
	if err != nil {
		return none(err)
	}
	r := v.Runtime()
	var count int32
	status := r.Init(0)
	if status == 0 {
		status = r.DeviceCount(&count)
	}
	switch {
	case status != 0:
		return none(fmt.Sprintf("the driver does not start: %s (status %d)", r.Explain(status), status))
	case count == 0:
		return none("the driver sees no device")
	}
	return v, int(count), nil
}

func (p *platform) Devices() ([]driver.Info, error) {
	v, count, err := p.start()
	if err != nil {
		return nil, err
	}
	infos := make([]driver.Info, count)
	for index := range infos {
		if _, infos[index], err = describe(v, index); err != nil {
			return nil, err
		}
	}
	return infos, nil
}

func (p *platform) Open(index int) (driver.Device, error) {
	v, count, err := p.start()
	if err != nil {
		return nil, err
	}
	if index < 0 || index >= count {
		return nil, fmt.Errorf("%w: %s: there is no device %d among %d", driver.ErrNoDevice, p.name, index, count)
	}
	id, info, err := describe(v, index)
	if err != nil {
		return nil, err
	}
	d := &Device{api: v.Runtime(), info: info}
	if d.compiler, d.loadSparse, err = v.Libraries(info); err != nil {
		return nil, err
	}
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	if d.context, err = v.Attach(id); err != nil {
		return nil, err
	}
	if err := d.start(id); err != nil {
		return nil, errors.Join(err, d.Close())
	}
	return d, nil
}

func describe(v Vendor, index int) (id int32, info driver.Info, err error) {
	r := v.Runtime()
	if err := r.Check("finding the device", r.Device(&id, int32(index))); err != nil {
		return 0, info, err
	}
	var name [256]byte
	var errs [5]error
	errs[0] = r.Check("reading the device's name", r.DeviceName(&name[0], int32(len(name)-1), id))
	errs[1] = r.Check("reading the device's memory", r.DeviceMemory(&info.Memory, id))
	info.Wave, errs[2] = r.Attribute(id, r.WaveAttribute)
	info.Processors, errs[3] = r.Attribute(id, r.ProcessorsAttribute)
	info.MaxBlocks, errs[4] = r.Attribute(id, r.MaxGridAttribute)
	if err := errors.Join(errs[:]...); err != nil {
		return 0, info, err
	}
	info.Index, info.Name = index, dl.GoString(&name[0])
	err = v.Describe(id, &info)
	return id, info, err
}
