// Package team makes ranks act as one: they sum, exchange and, above all, fail together.
//
// Every collective step starts with the same short sum, whose first value counts
// the ranks that are stopping. A rank that fails or closes enters that sum, so it
// meets the others whatever step they are at. Exchanges between neighbours have
// no sum; a stopping rank that is kept waiting sends a notice, which calls the
// others out of them. All then settle their messages and share the error.
//
// Methods fail by fault.Raise, and are called inside Do.
package team

import (
	"time"

	"github.com/spargo-la/spargo/dist/internal/mpi"
	"github.com/spargo-la/spargo/internal/store"
)

// headValues is the length of the short sum.
const headValues = 32

const (
	dataTag = iota
	noticeTag
)

// Team is the ranks of one communicator. It serves one goroutine at a time.
type Team struct {
	Rank, Size int
	Traffic    Traffic

	comm    *mpi.Comm
	kinds   []error
	failure error // the last that the ranks have shared, until the next step

	head, notice []byte // MPI's memory, as are the two below
	buffer       growing
	scratch      growing // for settling, while calls may still hold the buffer

	pending   []mpi.Request
	peers     []peer
	exchanges int // since the last sum
	served    int // the most exchanges that all stopping ranks take part in
}

// Traffic counts what a rank has handed to MPI.
type Traffic struct {
	Messages, Bytes int // sent to other ranks, one to one
	Sums            int // calls of MPI_Iallreduce
}

// New returns the team of a communicator, and takes it over. Errors that pass
// between ranks keep the given kinds.
func New(comm *mpi.Comm, kinds ...error) *Team {
	t := &Team{Rank: comm.Rank, Size: comm.Size, comm: comm, kinds: kinds, peers: make([]peer, comm.Size)}
	t.head, t.notice, t.served = mpi.Alloc(8*headValues), mpi.Alloc(2*noticeBytes), allExchanges
	return t
}

// growing is memory from MPI that is reused.
type growing struct{ memory []byte }

func (g *growing) take(bytes int) []byte {
	if g.memory == nil || bytes > len(g.memory) {
		larger := mpi.Alloc(bytes)
		mpi.Free(g.memory)
		g.memory = larger
	}
	return g.memory[:bytes]
}

// View returns a slice as one of another type.
func View[To, From any](s []From) []To { return store.View[To](store.Host(s)) }

// Sum replaces values by their sums over the ranks. With no values, it only
// makes sure that no rank has failed.
func (t *Team) Sum(values ...float64) {
	head := View[float64](t.head)
	clear(head)
	n := copy(head[1:], values)
	if t.sumHead(nil); head[0] > 0 {
		t.raise(t.settle(nil))
	}
	copy(values, head[1:])
	if rest := values[n:]; len(rest) > 0 {
		sums := View[float64](t.buffer.take(8 * len(rest)))
		copy(sums, rest)
		t.Traffic.Sums++
		wait(t.comm.Sum(sums), nil)
		copy(rest, sums)
	}
}

func (t *Team) sumHead(late func()) {
	t.Traffic.Sums++
	t.failure, t.exchanges = nil, 0
	wait(t.comm.Sum(View[float64](t.head)), late)
}

// AllToAll sends element r of out to rank r, and returns what each rank sent here.
// T holds no pointers.
func AllToAll[T any](t *Team, out []T) []T {
	in := make([]T, t.Size)
	t.Sum()
	t.allToAll(View[byte](in), View[byte](out))
	return in
}

func (t *Team) allToAll(in, out []byte) {
	both := t.scratch.take(2 * len(out))
	copy(both, out)
	wait(t.comm.AllToAll(both[len(out):], both[:len(out)]), nil)
	copy(in, both[len(out):])
}

// Collect returns every rank's value.
func Collect[T any](t *Team, mine T) []T {
	out := make([]T, t.Size)
	for r := range out {
		out[r] = mine
	}
	return AllToAll(t, out)
}

func wait(r mpi.Request, late func()) { poll(r.Test, late) }

// poll returns when done does, and calls late now and then if that takes long.
// MPI's own waits spin, which stalls ranks that share a core, and hear no notice.
func poll(done func() bool, late func()) {
	const spin, patience, nap = 20 * time.Microsecond, 10 * time.Millisecond, 50 * time.Microsecond
	for start := time.Now(); !done(); {
		switch waited := time.Since(start); {
		case waited > patience:
			if late != nil {
				late()
			}
			mpi.Nap(nap)
		case waited > spin:
			mpi.Yield()
		}
	}
}
