package dist_test

import (
	"errors"
	"runtime"
	"strings"
	"testing"

	"github.com/spargo-la/spargo"
	"github.com/spargo-la/spargo/dist"
	"github.com/spargo-la/spargo/fill"
	"github.com/spargo-la/spargo/gpu"
	"github.com/spargo-la/spargo/internal/disttest"
	"github.com/spargo-la/spargo/internal/mpitest"
)

func open(t *testing.T) *dist.Comm {
	comm, err := dist.Open()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := errors.Join(comm.Close(), comm.Close()); err != nil {
			t.Error(err)
		}
	})
	return comm
}

func TestCPU(t *testing.T) {
	mpitest.OnRanks(t, []int{1, 3}, func(t *testing.T) { disttest.Run(t, open(t), nil, false) })
}

// The vector's pages are never touched, but for the few that the product reads.
func TestColumnsPast32Bits(t *testing.T) {
	mpitest.OnRanks(t, []int{3}, func(t *testing.T) {
		const cols = 1<<31 + 1<<20
		comm, picked := open(t), []int{cols - 1, 1 << 31, 5}
		rank := comm.Rank()
		fromTriplets, err := dist.FromTriplets(comm, 3, cols, []int{2 - rank}, []int{picked[2-rank]}, []float32{1})
		if err != nil {
			t.Fatal(err)
		}
		var rows []spargo.Matrix
		for _, j := range picked {
			rows = append(rows, spargo.Slice(fill.Identity(cols), j, j+1, 0, cols))
		}
		fromExpression, err := dist.Prepare[float32](comm, spargo.VStack(rows...))
		if err != nil {
			t.Fatal(err)
		}
		y, x, err := fromExpression.MakeVectors()
		if err != nil {
			t.Fatal(err)
		}
		for row, j := range picked {
			if lo, hi := x.Range(); lo <= j && j < hi {
				x.Local()[j-lo] = float32(10 + row)
			}
		}
		err = errors.Join(fromTriplets.MulVec(y, x), fromExpression.MulVecAdd(y, 100, x, 1))
		if got, want := y.Local()[0], float32(101*(10+rank)); err != nil || got != want {
			t.Errorf("got %v and error %v, want %v", got, err, want)
		}
	})
}

func TestCard(t *testing.T) {
	if _, err := gpu.Devices(); errors.Is(err, gpu.ErrNoDevice) {
		t.Skip("this test needs a GPU, and there is none")
	}
	mpitest.OnRanks(t, []int{2}, func(t *testing.T) {
		comm := open(t)
		dev, err := comm.OpenGPU()
		if err != nil {
			t.Fatal(err)
		}
		defer dev.Close()
		disttest.Run(t, comm, dev, true)
	})
}

func TestJoinTakesTheGivenRanks(t *testing.T) {
	mpitest.OnRanks(t, []int{2}, func(t *testing.T) {
		self := 0x44000001 // MPI_COMM_SELF in MPICH
		if strings.Contains(open(t).Library(), "Open MPI") {
			self = 1
		}
		alone, err := dist.Join(self)
		if err != nil {
			t.Fatal(err)
		}
		ranks := []float64{1}
		if err := errors.Join(alone.Sum(ranks), alone.Close()); err != nil || ranks[0] != 1 {
			t.Errorf("counted %v ranks, with error %v", ranks[0], err)
		}
	})
}

func TestComm(t *testing.T) {
	t.Setenv("GOMAXPROCS", "")
	mpitest.OnRanks(t, []int{2}, func(t *testing.T) {
		comm := open(t)
		if got, want := comm.Threads(), max(1, runtime.GOMAXPROCS(0)/2); got != want {
			t.Errorf("%d threads, want %d", got, want)
		}
		ranks := []float64{1, float64(comm.Rank())}
		if err := comm.Sum(ranks); err != nil || ranks[0] != 2 || ranks[1] != 1 {
			t.Errorf("the sums are %v, with error %v", ranks, err)
		}
		// The failure of one rank's GPU leaves all ranks able to go on without.
		if dev, err := comm.OpenGPU(gpu.WithIndex(99 * comm.Rank())); dev != nil || !errors.Is(err, gpu.ErrNoDevice) {
			t.Errorf("OpenGPU gave %v", err)
		}

		previous := spargo.SetThreads(7)
		second := open(t)
		if got := spargo.SetThreads(previous); got != 7 {
			t.Errorf("Open changed the user's 7 threads to %d", got)
		}
		v, err := dist.MakeVector[float64](second, 4)
		if err != nil {
			t.Fatal(err)
		}
		if comm.Rank() == 0 {
			return // as a program does when it cannot read its input
		}
		if _, err := v.Gather(0); !errors.Is(err, spargo.ErrClosed) || !errors.Is(err, dist.ErrOtherRank) {
			t.Errorf("after rank 0 has left: got %v", err)
		}
	})
}
