package emulator

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"errors"
	"math/bits"
	"slices"
	"unsafe"

	"github.com/spargo-la/spargo/gpu/internal/driver"
)

const (
	// redZone is the bytes watched on each side of an allocation. It is also
	// their alignment.
	redZone = 256
	// chunk is the size of the mappings that small allocations share.
	chunk = 1 << 20
	// poison is NaN in every float type and far below zero in every signed
	// integer type. All ones would be -1, which kernels use as a marker.
	poison = 0xfffa_fffa_fffa_fffa
)

// heap holds a device's memory. It lies outside Go's heap, where a stray write
// would corrupt the test instead of failing it.
type heap struct {
	live   []*allocation    // by address
	idle   map[int][][]byte // free slots by size, longest idle first
	chunks [][]byte
	serial uint8
}

// An allocation lies in its slot between two red zones.
type allocation struct {
	ptr  driver.Ptr
	size int
	slot []byte
	mark [redZone]byte // what both red zones should hold
}

func (a *allocation) data() []byte { return a.slot[redZone:][:a.size] }

func (a *allocation) redZones() (before, after []byte) {
	return a.slot[:redZone], a.slot[redZone+a.size:][:redZone]
}

// check reports damage to the red zones and repairs it, to report it only once.
func (a *allocation) check() error {
	before, after := a.redZones()
	var side string
	switch {
	case !bytes.Equal(after, a.mark[:]):
		side = "past the end"
	case !bytes.Equal(before, a.mark[:]):
		side = "before the start"
	default:
		return nil
	}
	a.paintRedZones()
	return faultf("out-of-bounds write %s of the %d bytes at %#x", side, a.size, a.ptr)
}

func (a *allocation) paintRedZones() {
	before, after := a.redZones()
	copy(before, a.mark[:])
	copy(after, a.mark[:])
}

func (h *heap) alloc(size int) (driver.Ptr, error) {
	slot, err := h.takeSlot(size + 2*redZone)
	if err != nil {
		return 0, err
	}
	a := &allocation{ptr: driver.Ptr(uintptr(unsafe.Pointer(&slot[redZone]))), size: size, slot: slot}
	// The mark differs between allocations and starts with a signalling NaN in
	// each float type, so that y[n] = x[n] and y[n] += 1 both change it.
	h.serial++
	fill(a.mark[:], 0xfff5_fff5_ffa5_fd00|uint64(h.serial))
	a.paintRedZones()
	fill(a.data(), poison)
	i, _ := h.search(a.ptr)
	h.live = slices.Insert(h.live, i, a)
	return a.ptr, nil
}

// takeSlot returns at least size bytes. Small slots are reused as late as
// possible, so that a stale pointer keeps reading poison.
func (h *heap) takeSlot(size int) ([]byte, error) {
	if size > chunk {
		return mapMemory(size)
	}
	size = 1 << bits.Len(uint(size-1))
	if len(h.idle[size]) == 0 {
		memory, err := mapMemory(chunk)
		if err != nil {
			return nil, err
		}
		if h.idle == nil {
			h.idle = map[int][][]byte{}
		}
		h.chunks = append(h.chunks, memory)
		h.idle[size] = slices.Collect(slices.Chunk(memory, size))
	}
	slot := h.idle[size][0]
	h.idle[size] = h.idle[size][1:]
	return slot, nil
}

// free releases the allocation at p, even a damaged one, and returns its size.
func (h *heap) free(p driver.Ptr) (int, error) {
	i, ok := h.search(p)
	if !ok {
		return 0, faultf("%#x is already freed or was never allocated", p)
	}
	a := h.live[i]
	h.live = slices.Delete(h.live, i, i+1)
	damage := a.check()
	if len(a.slot) > chunk {
		return a.size, errors.Join(damage, unmapMemory(a.slot))
	}
	fill(a.data(), poison)
	h.idle[len(a.slot)] = append(h.idle[len(a.slot)], a.slot)
	return a.size, damage
}

func (h *heap) close() (err error) {
	for _, a := range h.live {
		if len(a.slot) > chunk {
			err = errors.Join(err, unmapMemory(a.slot))
		}
	}
	for _, memory := range h.chunks {
		err = errors.Join(err, unmapMemory(memory))
	}
	*h = heap{}
	return err
}

func (h *heap) search(p driver.Ptr) (int, bool) {
	return slices.BinarySearchFunc(h.live, p, func(a *allocation, p driver.Ptr) int { return cmp.Compare(a.ptr, p) })
}

// holding returns the allocation that p points into or just past, or nil.
func (h *heap) holding(p driver.Ptr) *allocation {
	i, exact := h.search(p)
	if !exact {
		i--
	}
	if i < 0 || p-h.live[i].ptr > driver.Ptr(h.live[i].size) {
		return nil
	}
	return h.live[i]
}

// bytes returns the size bytes at p, which must lie in one allocation unless
// there are none.
func (h *heap) bytes(p driver.Ptr, size int) ([]byte, error) {
	if size == 0 {
		return nil, nil
	}
	a := h.holding(p)
	if a == nil {
		return nil, faultf("%#x is not in a live allocation", p)
	}
	offset := int(p - a.ptr)
	if size < 0 || size > a.size-offset {
		return nil, faultf("%d bytes at offset %d do not fit an allocation of %d", size, offset, a.size)
	}
	return a.data()[offset:][:size], nil
}

// fill repeats word over b.
func fill(b []byte, word uint64) {
	var first [8]byte
	binary.LittleEndian.PutUint64(first[:], word)
	for n := copy(b, first[:]); n < len(b); {
		n += copy(b[n:], b[:n])
	}
}

// overlap reports whether two ranges share a byte.
func overlap(p driver.Ptr, pSize int, q driver.Ptr, qSize int) bool {
	return p < q+driver.Ptr(qSize) && q < p+driver.Ptr(pSize)
}
