package native

import (
	"runtime"
	"unsafe"

	"github.com/spargo-la/spargo/gpu/internal/driver"
	"github.com/spargo-la/spargo/internal/par"
)

// The runtime passes ordinary memory through pinned buffers on one core, at a
// fraction of the bus's speed. Large transfers use two stages of our own instead:
// all cores fill or empty one while the other is on the bus.
const (
	stageBytes  = 16 << 20
	leastStaged = 4 << 20
)

// staged reports whether a transfer goes through the stages, which it pins at the first.
func (d *Device) staged(bytes int) (bool, error) {
	if bytes < leastStaged || d.stages != nil {
		return bytes >= leastStaged, nil
	}
	err := d.api.Check("pinning host memory", d.api.PinnedAlloc(&d.stages, 2*stageBytes, 0))
	return err == nil, err
}

// pieces cuts a transfer into enough pieces for copying to overlap the bus.
type pieces struct {
	host   []byte
	stages unsafe.Pointer
	size   int
}

func (d *Device) pieces(host []byte) pieces {
	return pieces{host, d.stages, min(stageBytes, max(len(host)/8>>12<<12, leastStaged/4))}
}

// at returns the piece that starts at an offset, and its stage.
func (p pieces) at(offset int) (host, stage []byte) {
	host = p.host[offset:min(offset+p.size, len(p.host))]
	return host, unsafe.Slice((*byte)(unsafe.Add(p.stages, offset/p.size%2*stageBytes)), len(host))
}

func copyOnAllCores(dst, src []byte) {
	workers := par.Workers(len(src) / 16)
	par.Each(workers, func(w int) {
		lo, hi := par.Share(len(src), workers, w)
		copy(dst[lo:hi], src[lo:hi])
	})
}

func (d *Device) queueUpload(dst driver.Ptr, src []byte) error {
	defer runtime.KeepAlive(&src[0])
	return d.api.Check("uploading", d.api.Upload(dst, &src[0], len(src), d.stream))
}

func (d *Device) queueDownload(dst []byte, src driver.Ptr) error {
	return d.api.Check("downloading", d.api.Download(&dst[0], src, len(dst), d.stream))
}

// Upload copies src to the device.
func (d *Device) Upload(dst driver.Ptr, src []byte) error {
	staged, err := d.staged(len(src))
	switch {
	case err != nil || len(src) == 0:
		return err
	case !staged:
		if err := d.queueUpload(dst, src); err != nil || !d.context.LateUploads {
			return err
		}
		return d.Sync()
	}
	for p, offset := d.pieces(src), 0; offset < len(src); offset += p.size {
		host, stage := p.at(offset)
		copyOnAllCores(stage, host)
		if err := d.Sync(); err != nil { // which frees the other stage
			return err
		}
		if err := d.queueUpload(dst+driver.Ptr(offset), stage); err != nil {
			return err
		}
	}
	return d.Sync()
}

// Download waits for the device and fills dst.
func (d *Device) Download(dst []byte, src driver.Ptr) error {
	staged, err := d.staged(len(dst))
	if !staged {
		defer runtime.KeepAlive(unsafe.SliceData(dst))
		if err == nil && len(dst) > 0 {
			err = d.queueDownload(dst, src)
		}
		if err != nil {
			return err
		}
		return d.Sync()
	}
	var host, arrived []byte
	for p, offset := d.pieces(dst), 0; offset < len(dst); offset += p.size {
		next, stage := p.at(offset)
		if err := d.queueDownload(stage, src+driver.Ptr(offset)); err != nil {
			return err
		}
		copyOnAllCores(host, arrived)
		if err := d.Sync(); err != nil {
			return err
		}
		host, arrived = next, stage
	}
	copyOnAllCores(host, arrived)
	return nil
}
