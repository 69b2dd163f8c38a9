package emulator

import (
	"errors"
	"fmt"

	"github.com/spargo-la/spargo/gpu/internal/driver"
)

// FailAlloc makes the n-th Alloc from now, counting from 1, and all after it
// give ErrOutOfMemory, until FailAlloc(0). Any goroutine may call it.
func (d *Device) FailAlloc(n int) { d.failAlloc.Store(int64(n)) }

// allocMustFail counts one Alloc towards the failure that FailAlloc set.
func (d *Device) allocMustFail() bool {
	for {
		n := d.failAlloc.Load()
		if n <= 1 || d.failAlloc.CompareAndSwap(n, n-1) {
			return n == 1
		}
	}
}

// Alloc returns poisoned memory between two red zones.
func (d *Device) Alloc(bytes int) (p driver.Ptr, err error) {
	err = d.call("Alloc", func() error {
		if bytes <= 0 {
			return faultf("asked for %d bytes", bytes)
		}
		if d.allocMustFail() {
			return fmt.Errorf("%w: planted by FailAlloc", driver.ErrOutOfMemory)
		}
		if free := d.config.Memory - d.stats.LiveBytes; bytes > free {
			return fmt.Errorf("%w: asked for %d bytes with %d free", driver.ErrOutOfMemory, bytes, free)
		}
		if p, err = d.heap.alloc(bytes); err != nil {
			return fmt.Errorf("%w: on the host: %w", driver.ErrOutOfMemory, err)
		}
		d.count(func(s *Stats) {
			s.Allocs++
			s.LiveAllocs++
			s.LiveBytes += bytes
			s.PeakBytes = max(s.PeakBytes, s.LiveBytes)
		})
		return nil
	})
	return p, err
}

// Free checks an allocation's red zones, poisons it and releases it.
func (d *Device) Free(p driver.Ptr) error {
	return d.call("Free", func() error {
		size, err := d.heap.free(p)
		if size > 0 {
			d.count(func(s *Stats) { s.LiveAllocs--; s.LiveBytes -= size })
		}
		return err
	})
}

// Trim is Sync: the device keeps no pool.
func (d *Device) Trim() error { return d.Sync() }

// Upload copies src into one allocation.
func (d *Device) Upload(dst driver.Ptr, src []byte) error {
	return d.call("Upload", func() error {
		to, err := d.heap.bytes(dst, len(src))
		if err != nil {
			return err
		}
		copy(to, src)
		d.count(func(s *Stats) { s.Uploads++; s.UploadBytes += len(src) })
		return nil
	})
}

// Download fills dst from one allocation and checks all red zones.
func (d *Device) Download(dst []byte, src driver.Ptr) error {
	return d.call("Download", func() error {
		from, err := d.heap.bytes(src, len(dst))
		if err != nil {
			return err
		}
		copy(dst, from)
		d.count(func(s *Stats) { s.Downloads++; s.DownloadBytes += len(dst) })
		return d.checkRedZones()
	})
}

// Copy copies between two ranges that do not overlap.
func (d *Device) Copy(dst, src driver.Ptr, bytes int) error {
	return d.call("Copy", func() error {
		to, dstErr := d.heap.bytes(dst, bytes)
		from, srcErr := d.heap.bytes(src, bytes)
		if err := errors.Join(dstErr, srcErr); err != nil {
			return err
		}
		if overlap(dst, bytes, src, bytes) {
			return fault("the ranges overlap")
		}
		copy(to, from)
		return nil
	})
}

// Clear zeroes a range of one allocation.
func (d *Device) Clear(dst driver.Ptr, bytes int) error {
	return d.call("Clear", func() error {
		to, err := d.heap.bytes(dst, bytes)
		clear(to)
		return err
	})
}

func (d *Device) checkRedZones() (err error) {
	if d.unchecked {
		d.unchecked = false
		for _, a := range d.heap.live {
			err = errors.Join(err, a.check())
		}
	}
	return err
}
