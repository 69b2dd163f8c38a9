package team

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/spargo-la/spargo/dist/internal/mpi"
	"github.com/spargo-la/spargo/internal/fault"
)

// ErrOtherRank marks an error that another rank met. Package dist exports it.
var ErrOtherRank = errors.New("spargo: another rank failed")

var errClosing = fault.New(fault.ErrClosed, "it has closed its Comm, while other ranks still use theirs")

const (
	allExchanges = math.MaxInt
	noticeBytes  = 16   // the sender's rank, and the exchanges that it takes part in
	longestText  = 4096 // of an error that passes between ranks
)

// peer is the account of messages with one rank, since the ranks last settled.
type peer struct {
	sent, awaited   int
	notified, heard bool
}

// report is what a rank tells another when they settle.
type report struct {
	peer
	failed, closing bool
	kinds           uint64 // a bit for each of the team's kinds that its error has
}

// Do runs steps. If they raise an error on any rank, all ranks get one, from the
// steps that they are in or else from their next.
func (t *Team) Do(steps func()) error {
	if t.comm == nil {
		return fault.New(fault.ErrClosed, "the Comm is closed")
	}
	err := catch(steps)
	if err == nil || t.failure != nil && errors.Is(err, t.failure) {
		return err
	}
	if broken := catch(func() { t.raise(t.stop(err)) }); !errors.Is(broken, err) {
		return errors.Join(err, broken)
	}
	return t.failure
}

// Forget makes the error that the ranks last shared count as a new one. Until
// then, or the next step, Do passes it on without asking the others.
func (t *Team) Forget() { t.failure = nil }

func catch(steps func()) (err error) {
	defer fault.Catch(&err)
	steps()
	return nil
}

func (t *Team) raise(shared error) {
	t.failure = shared
	fault.Check(shared)
}

// Close waits until every rank closes, and frees the communicator. Until then,
// it fails each step of the others.
func (t *Team) Close() (err error) {
	if t.comm == nil {
		return nil
	}
	defer fault.Catch(&err)
	for t.stop(errClosing) != nil {
	}
	for _, memory := range [][]byte{t.head, t.notice, t.buffer.memory, t.scratch.memory} {
		mpi.Free(memory)
	}
	comm := t.comm
	t.comm = nil
	comm.Close()
	return nil
}

// stop brings all ranks to a halt, and returns the error that they share.
func (t *Team) stop(cause error) error {
	notice := View[int](t.notice[:noticeBytes])
	notice[0], notice[1] = t.Rank, -1
	if errors.Is(cause, errClosing) { // slower ranks may finish what this one has
		notice[1] = t.exchanges
	}
	head := View[float64](t.head)
	clear(head)
	head[0] = 1
	t.sumHead(func() {
		for r := range t.peers {
			if p := &t.peers[r]; r != t.Rank && !p.notified {
				t.pending, p.notified = append(t.pending, t.comm.Send(t.notice[:noticeBytes], r, noticeTag)), true
			}
		}
	})
	return t.settle(cause)
}

// listen leaves an exchange that a stopping rank will not take part in.
func (t *Team) listen() {
	if _, found := t.comm.Probe(mpi.AnySource, noticeTag); found {
		t.hear(mpi.AnySource)
	}
	if t.exchanges > t.served {
		t.Sum() // which fails
	}
}

func (t *Team) hear(from int) {
	wait(t.comm.Receive(t.notice[noticeBytes:], from, noticeTag), nil)
	notice := View[int](t.notice[noticeBytes:])
	t.peers[notice[0]].heard, t.served = true, min(t.served, notice[1])
}

// settle ends all pending calls, and returns the error for this rank: its own
// cause if it has one, else that of another. It is nil if all are closing.
func (t *Team) settle(cause error) error {
	mine := report{closing: errors.Is(cause, errClosing)}
	mine.failed = cause != nil && !mine.closing
	for bit, kind := range t.kinds {
		if errors.Is(cause, kind) {
			mine.kinds |= 1 << bit
		}
	}
	out, reports := make([]report, t.Size), make([]report, t.Size)
	for r := range out {
		out[r] = mine
		out[r].peer = t.peers[r]
	}
	t.allToAll(View[byte](reports), View[byte](out))
	t.balance(reports)

	culprit := slices.IndexFunc(reports, func(r report) bool { return r.failed })
	if culprit < 0 {
		if !slices.ContainsFunc(reports, func(r report) bool { return !r.closing }) {
			return nil
		}
		culprit = slices.IndexFunc(reports, func(r report) bool { return r.closing })
	}
	text := t.scratch.take(longestText)
	if clear(text); culprit == t.Rank {
		copy(text, cause.Error())
	}
	wait(t.comm.Broadcast(text, culprit), nil)
	if cause != nil {
		return fmt.Errorf("rank %d: %w", t.Rank, cause)
	}
	err := &remoteError{fmt.Sprintf("rank %d: %s", culprit, strings.TrimRight(string(text), "\x00")), []error{ErrOtherRank}}
	for bit, kind := range t.kinds {
		if reports[culprit].kinds&(1<<bit) != 0 {
			err.kinds = append(err.kinds, kind)
		}
	}
	return err
}

// balance gives each pending call its other half: an empty message for one that
// waits in vain, and a receiver for a message that has none.
func (t *Team) balance(reports []report) {
	for r, theirs := range reports {
		for t.peers[r].sent < theirs.awaited {
			t.send(t.head[:0], r)
		}
	}
	for r, theirs := range reports {
		for range theirs.sent - t.peers[r].awaited {
			bytes, found := 0, false
			poll(func() bool { bytes, found = t.comm.Probe(r, dataTag); return found }, nil)
			wait(t.comm.Receive(t.scratch.take(bytes), r, dataTag), nil)
		}
		if theirs.notified && !t.peers[r].heard {
			t.hear(r)
		}
	}
	poll(t.progress, nil)
	clear(t.peers)
	t.served = allExchanges
}

// remoteError is another rank's error.
type remoteError struct {
	text  string
	kinds []error
}

func (e *remoteError) Error() string   { return e.text }
func (e *remoteError) Unwrap() []error { return e.kinds }
