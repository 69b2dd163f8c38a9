package dist

import (
	"context"
	"io/fs"
	"os"
	"runtime"

	"github.com/spargo-la/spargo"
	"github.com/spargo-la/spargo/dist/internal/mpi"
	"github.com/spargo-la/spargo/dist/internal/team"
	"github.com/spargo-la/spargo/gpu"
	"github.com/spargo-la/spargo/internal/fault"
	"github.com/spargo-la/spargo/internal/par"
)

// The kinds of error, for errors.Is, besides those of packages spargo and gpu.
var (
	// ErrNoMPI means that there is no MPI library, or none that belongs to the
	// launcher. The text says what to install.
	ErrNoMPI = mpi.ErrNoMPI
	// ErrMPI means that a call of MPI failed, or may not be made from this thread.
	ErrMPI = mpi.ErrMPI
	// ErrOtherRank marks an error that another rank met. The error also has that
	// one's text, and its kind if it is Spargo's or a context's.
	ErrOtherRank = team.ErrOtherRank
)

// sharedKinds is the kinds that an error keeps on its way to other ranks.
var sharedKinds = []error{
	spargo.ErrShape, spargo.ErrType, spargo.ErrData, spargo.ErrAlias, spargo.ErrTooLarge, spargo.ErrSingular, spargo.ErrClosed,
	gpu.ErrNoDevice, gpu.ErrLibrary, gpu.ErrOutOfMemory, gpu.ErrCompile, gpu.ErrDevice, gpu.ErrOtherDevice,
	ErrMPI, context.Canceled, context.DeadlineExceeded, fs.ErrNotExist,
}

// Comm is a group of ranks, with a communicator of its own. It and all that is
// made from it serve one goroutine at a time.
type Comm struct {
	team       *team.Team
	host       team.Host
	library    string
	setThreads bool
}

// Open returns all ranks of the job, which is one rank without a launcher. It
// initialises MPI, unless the program has.
//
// Ranks on one host divide its cores until Close, unless spargo.SetThreads or
// $GOMAXPROCS has set a number of threads.
func Open() (*Comm, error) { return open(nil) }

// Join is Open for the ranks of a communicator that the program already has.
// The handle is what MPI_Comm_c2f returns, which is an int in every MPI.
func Join(fortranHandle int) (*Comm, error) { return open(&fortranHandle) }

func open(fortranHandle *int) (_ *Comm, err error) {
	defer fault.Catch(&err)
	c := &Comm{team: team.New(mpi.Open(fortranHandle), sharedKinds...), library: mpi.Version()}
	fault.Check(c.do(func() { c.host = c.team.Host() }))
	c.shareCores()
	return c, nil
}

func (c *Comm) shareCores() {
	if os.Getenv("GOMAXPROCS") != "" || c.host.Size == 1 {
		return
	}
	threads := int(c.host.Cores + 1e-9)                           // which is a sum of rounded fractions
	if quota := runtime.GOMAXPROCS(0); quota < runtime.NumCPU() { // a container's, for all of its ranks
		threads = min(threads, quota/c.host.Size)
	}
	previous := par.SetThreads(max(threads, 1))
	if c.setThreads = previous == 0; !c.setThreads {
		par.SetThreads(previous)
	}
}

// do runs steps that fail by fault.Raise, so that all ranks learn of a failure.
func (c *Comm) do(steps func()) error {
	if c == nil || c.team == nil {
		return fault.New(fault.ErrData, "a Comm, or an object that needs one, is nil or was not made by its constructor")
	}
	return c.team.Do(steps)
}

// agree is do for steps that must have succeeded on all ranks when it returns.
func (c *Comm) agree(steps func()) error {
	return c.do(func() {
		steps()
		c.team.Sum()
	})
}

// Rank returns this rank's number, from 0.
func (c *Comm) Rank() int { return c.team.Rank }

// Size returns the number of ranks.
func (c *Comm) Size() int { return c.team.Size }

// Library returns the name and version of the MPI in use.
func (c *Comm) Library() string { return c.library }

// Threads returns the most cores that a call uses on this rank.
func (c *Comm) Threads() int { return par.Threads() }

// Range returns the rows from lo up to hi that this rank owns when n are spread evenly.
func (c *Comm) Range(n int) (lo, hi int) { return par.Share(n, c.Size(), c.Rank()) }

// Agree returns nil if err is nil on every rank, and otherwise an error on every
// rank. It is collective, and so also a barrier.
func (c *Comm) Agree(err error) error {
	return c.agree(func() {
		c.team.Forget() // or the ranks that pass an error on would not take part
		fault.Check(err)
	})
}

// Sum replaces values by their sums over the ranks. It is collective, and each
// rank gives equally many.
func (c *Comm) Sum(values []float64) error {
	return c.do(func() {
		needSame(c, "Sum: the number of values", len(values))
		c.team.Sum(values...)
	})
}

// OpenGPU opens a GPU for each rank. The ranks of a host take its GPUs in turn,
// and share them if there are too few. It is collective. The caller closes the device.
func (c *Comm) OpenGPU(options ...gpu.Option) (dev *gpu.Device, err error) {
	err = c.agree(func() {
		index := c.host.Rank % len(fault.Must(gpu.Devices(options...)))
		dev = fault.Must(gpu.Open(append([]gpu.Option{gpu.WithIndex(index)}, options...)...))
	})
	if err != nil {
		_ = dev.Close() // the first error is the one to report
		return nil, err
	}
	return dev, nil
}

// Traffic counts what a rank has handed to MPI.
type Traffic struct {
	Messages int // sent to another rank
	Bytes    int // in those messages
	Sums     int // over all ranks
}

// Traffic returns this rank's counts since Open.
func (c *Comm) Traffic() Traffic { return Traffic(c.team.Traffic) }

// Close waits for all ranks to close. Any that goes on to another collective call
// gets spargo.ErrClosed from it, so a rank may return early without hanging the job.
//
// Closing the last Comm finalises MPI if Open initialised it, and a process
// cannot start MPI again. Later calls of Close do nothing.
func (c *Comm) Close() error {
	if c == nil || c.team == nil {
		return nil
	}
	if c.setThreads {
		par.SetThreads(0)
		c.setThreads = false
	}
	return c.team.Close()
}
