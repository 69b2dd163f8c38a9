package engine

import (
	"errors"
	"fmt"
	"math/bits"
	"runtime"
	"weak"

	"github.com/spargo-la/spargo/gpu/internal/driver"
)

// buffer is a block of device memory that arrays share.
type buffer struct {
	ptr   driver.Ptr
	bytes int
	refs  int
	wide  bool // it holds 64-bit offsets, not 32-bit ones
	// sorted marks the offsets of a product that took a sort, as MulValues then must too.
	sorted bool
	apart  []rowApart // the rows that slices with these heads leave out
}

// claim is the memory of one Holding. It outlives a Holding that is forgotten.
type claim struct {
	holder  weak.Pointer[Holding]
	buffers []*buffer
	solvers []driver.Solver
}

// memory accounts for a device's buffers. It never points at the Device, so
// that it can clean up after one that was forgotten.
type memory struct {
	drv       driver.Device
	claims    map[*claim]struct{}
	inUse     int
	collectAt int // inUse at which forgotten Holdings are looked for
	// spare keeps small blocks by size class: the driver's pool costs as much
	// as a launch. One stream orders all work, so reuse is safe at once.
	spare      [][]driver.Ptr
	spareBytes int
	freeErr    error // the first failure to free, reported when the call ends
}

const (
	smallestClass = 9  // 512 bytes
	largestClass  = 20 // 1 MiB
	mostSpare     = 64 << 20
	collectSlack  = 1 << 30
)

func newMemory(drv driver.Device, keepSpare bool) *memory {
	m := &memory{drv: drv, claims: map[*claim]struct{}{}, collectAt: collectSlack}
	if keepSpare {
		m.spare = make([][]driver.Ptr, largestClass+1)
	}
	return m
}

func sizeClass(bytes int) int { return max(smallestClass, bits.Len(uint(bytes-1))) }

// alloc returns a buffer with one reference. An empty one has no memory.
func (m *memory) alloc(bytes int) (*buffer, error) {
	b := &buffer{bytes: bytes, refs: 1}
	if bytes == 0 {
		return b, nil
	}
	if class := sizeClass(bytes); class < len(m.spare) {
		b.bytes = 1 << class
		if last := len(m.spare[class]) - 1; last >= 0 {
			b.ptr, m.spare[class] = m.spare[class][last], m.spare[class][:last]
			m.spareBytes -= b.bytes
		}
	}
	if b.ptr == 0 {
		var err error
		if b.ptr, err = m.drv.Alloc(b.bytes); errors.Is(err, driver.ErrOutOfMemory) {
			m.collect()
			m.dropSpare()
			b.ptr, err = m.drv.Alloc(b.bytes)
		}
		if err != nil {
			return nil, fmt.Errorf("%w (allocating %d bytes with %d in use)", err, bytes, m.inUse)
		}
	}
	m.inUse += b.bytes
	return b, nil
}

func (m *memory) release(b *buffer) {
	if b.refs--; b.refs > 0 || b.bytes == 0 {
		return
	}
	m.inUse -= b.bytes
	if class := sizeClass(b.bytes); class < len(m.spare) && m.spareBytes < mostSpare {
		m.spare[class] = append(m.spare[class], b.ptr)
		m.spareBytes += b.bytes
		return
	}
	m.note(m.drv.Free(b.ptr))
}

func (m *memory) note(err error) {
	if m.freeErr == nil {
		m.freeErr = err
	}
}

func (m *memory) takeErr() (err error) {
	err, m.freeErr = m.freeErr, nil
	return err
}

func (m *memory) dropSpare() {
	for class, blocks := range m.spare {
		for _, p := range blocks {
			m.note(m.drv.Free(p))
		}
		m.spare[class] = nil
	}
	m.spareBytes = 0
}

func (m *memory) drop(c *claim) {
	delete(m.claims, c)
	for _, s := range c.solvers {
		m.note(s.Close())
	}
	for _, b := range c.buffers {
		m.release(b)
	}
}

// collect frees what forgotten Holdings claim. Go's collector cannot feel
// device memory, so it is run by hand: when the device is full, and whenever
// its use has doubled.
func (m *memory) collect() {
	runtime.GC()
	for c := range m.claims {
		if c.holder.Value() == nil {
			m.drop(c)
		}
	}
	m.collectAt = 2*m.inUse + collectSlack
}

func (m *memory) close() error {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	if err := m.drv.Enter(); err != nil {
		return errors.Join(err, m.drv.Close())
	}
	for c := range m.claims {
		m.drop(c)
	}
	m.dropSpare()
	return errors.Join(m.takeErr(), m.drv.Close())
}
