package native

import (
	"errors"
	"fmt"
	"math"
	"unsafe"

	"github.com/spargo-la/spargo/gpu/internal/driver"
)

// createPool gives the device a pool of its own, so that the settings of other
// users of the default pool stay as they are.
func (d *Device) createPool(id int32) error {
	supported, err := d.api.Attribute(id, d.api.PoolsAttribute)
	if err != nil || supported == 0 {
		return err
	}
	properties := PoolProperties{Allocation: d.api.PinnedAllocation, LocationType: d.api.DeviceLocation, LocationID: id}
	if err := d.api.Check("creating a memory pool", d.api.CreatePool(&d.pool, &properties)); err != nil {
		return err
	}
	// By default a pool gives everything back at each wait, and is never warm.
	var never uint64 = math.MaxUint64
	return d.api.Check("setting up the memory pool", d.api.SetPoolAttribute(d.pool, d.api.ReleaseAbove, &never))
}

// Trim gives the pool's unused memory back to the system.
func (d *Device) Trim() error {
	if err := d.Sync(); err != nil || d.pool == 0 {
		return err
	}
	return d.api.Check("trimming the memory pool", d.api.TrimPool(d.pool, 0))
}

// withRoom runs try, and if memory runs out, once more with the pool emptied.
func (d *Device) withRoom(try func() error) error {
	err := try()
	if d.pool == 0 || !errors.Is(err, driver.ErrOutOfMemory) {
		return err
	}
	if err := d.Trim(); err != nil {
		return err
	}
	return try()
}

// Alloc takes device memory.
func (d *Device) Alloc(bytes int) (driver.Ptr, error) {
	if bytes > d.info.Memory {
		return 0, fmt.Errorf("%w: %d bytes wanted, and the device has %d", driver.ErrOutOfMemory, bytes, d.info.Memory)
	}
	result := uintptr(unsafe.Pointer(&d.allocated))
	err := d.withRoom(func() error {
		if d.pool == 0 {
			return d.api.Check("allocating", d.caller.Call(d.api.PlainAlloc.Addr, result, uintptr(bytes)))
		}
		return d.api.Check("allocating",
			d.caller.Call(d.api.PoolAlloc.Addr, result, uintptr(bytes), uintptr(d.pool), uintptr(d.stream)))
	})
	if err != nil {
		return 0, fmt.Errorf("%w: %d bytes wanted", err, bytes)
	}
	return d.allocated, nil
}

// Free returns device memory once the work queued so far is done.
func (d *Device) Free(p driver.Ptr) error {
	if d.pool == 0 {
		return errors.Join(d.Sync(), d.api.Check("freeing", d.caller.Call(d.api.PlainFree.Addr, uintptr(p))))
	}
	return d.api.Check("freeing", d.caller.Call(d.api.PoolFree.Addr, uintptr(p), uintptr(d.stream)))
}

// Copy queues a copy within the device.
func (d *Device) Copy(dst, src driver.Ptr, bytes int) error {
	if bytes == 0 {
		return nil
	}
	return d.api.Check("copying", d.api.Copy(dst, src, bytes, d.stream))
}

// Clear queues the zeroing of device memory.
func (d *Device) Clear(dst driver.Ptr, bytes int) error {
	if bytes == 0 {
		return nil
	}
	return d.api.Check("clearing", d.api.Fill(dst, 0, bytes, d.stream))
}
