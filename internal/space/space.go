// Package space is the vector space that iterative methods are written over,
// once for host slices, GPU vectors and vectors spread over MPI ranks.
//
// A Space does not compute when asked. It gathers neighbouring operations into
// passes, which read each vector once, and keeps their scalars on the device. The
// host waits only in Records.
//
// Methods fail by fault.Raise. With a Group, a rank that fails tells the others
// first, so that none is left waiting.
package space

import (
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"slices"

	"github.com/spargo-la/spargo/internal/fault"
	"github.com/spargo-la/spargo/internal/step"
	"github.com/spargo-la/spargo/promote"
)

// Space computes with vectors of one type on one device. It serves one goroutine.
type Space struct {
	open   func() (Device, error)
	device Device
	group  Group // nil in a single process
	owned  []io.Closer
	work   []*Vector // the first inUse are taken
	inUse  int

	pass     step.Pass
	product  any                // an operator that the device applies as part of the pass
	swept    *Vector            // what the last statement's vectors were made like
	sums     int                // in the pass
	later    []step.Instruction // scratch for sumOverRanks
	made     int                // scalars so far
	passFrom int                // scalars before this pass
	recorded int                // records that are still on the device
	records  []complex128
}

// Open returns the space of a user's vector, and the vector in it.
func Open(like any) (*Space, *Vector) {
	h := handleOf(like)
	s := open(h.open, h.part.Group)
	return s, s.Adopt(like)
}

// Another returns a space of the same vectors, which is closed on its own.
func (s *Space) Another() *Space { return open(s.open, s.group) }

func open(device func() (Device, error), group Group) *Space {
	s := &Space{open: device, device: fault.Must(device()), group: group}
	s.pass.Type = s.device.Type()
	return s
}

// Type returns the type of the vectors' values.
func (s *Space) Type() promote.Type { return s.pass.Type }

// Epsilon returns the distance from 1 to the next value of that type.
func (s *Space) Epsilon() float64 {
	if s.Type().Real() == promote.Float32 {
		return 0x1p-23
	}
	return 0x1p-52
}

// ReadingIsFree reports whether Records waits for no device and no other rank.
func (s *Space) ReadingIsFree() bool { return s.group == nil && !s.device.Queues() }

// Own makes Close close c.
func (s *Space) Own(c io.Closer) { s.owned = append(s.owned, c) }

// Close frees all that the space has made. Work that is still pending is dropped.
func (s *Space) Close() error {
	errs := []error{s.device.Close()}
	for _, c := range s.owned {
		errs = append(errs, c.Close())
	}
	s.owned, s.work, s.inUse = nil, nil, 0
	return errors.Join(errs...)
}

// Check raises err, if it is not nil, on all ranks.
func (s *Space) Check(err error) {
	if err != nil && s.group != nil {
		err = s.group.Sum(nil, err)
	}
	fault.Check(err)
}

// sum replaces values with their sums over the ranks.
func (s *Space) sum(values []complex128) {
	if s.group != nil {
		fault.Check(s.group.Sum(values, nil))
	}
}

// Alone runs work as if this rank were the only one. What it raises on any rank
// is raised on all.
func (s *Space) Alone(work func()) {
	s.Flush()
	group := s.group
	s.group = nil
	err := func() (err error) {
		defer fault.Catch(&err)
		work()
		s.Flush()
		return nil
	}()
	s.dropPass()
	s.group = group
	s.Check(err)
	s.sum(nil)
}

// Any reports whether the condition holds on any rank.
func (s *Space) Any(condition bool) bool {
	if s.group == nil {
		return condition
	}
	votes := []complex128{0}
	if condition {
		votes[0] = 1
	}
	s.Flush()
	s.sum(votes)
	return votes[0] != 0
}

// Same reports whether the values print alike on all ranks.
func (s *Space) Same(values ...any) bool {
	if s.group == nil {
		return true
	}
	own := float64(crc32.ChecksumIEEE(fmt.Appendln(nil, values...)))
	totals := []complex128{complex(own, 1)}
	s.Flush()
	s.sum(totals)
	return !s.Any(real(totals[0]) != own*imag(totals[0]))
}

// Records waits for the work so far, and returns what was recorded since the last
// call. The slice is valid until the next operation.
func (s *Space) Records() []complex128 {
	s.Flush()
	s.fetch()
	s.sum(nil) // no rank may act on records that it failed to read
	records := s.records
	s.records = s.records[:0]
	return records
}

// Value waits for a scalar. There must be no unread records.
func (s *Space) Value(v Scalar) complex128 {
	s.Record(v)
	return s.Records()[0]
}

// fetch moves the device's records to the host.
func (s *Space) fetch() {
	had, n := len(s.records), s.recorded
	s.records, s.recorded = slices.Grow(s.records, n)[:had+n], 0
	if n > 0 {
		s.Check(s.device.Records(s.records[had:]))
	}
}
