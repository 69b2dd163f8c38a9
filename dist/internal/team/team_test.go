package team

import (
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/spargo-la/spargo/dist/internal/mpi"
	"github.com/spargo-la/spargo/internal/fault"
	"github.com/spargo-la/spargo/internal/mpitest"
)

func TestTeam(t *testing.T) {
	mpitest.OnRanks(t, []int{4}, func(t *testing.T) {
		team := New(mpi.Open(nil), io.EOF, fault.ErrClosed)
		defer team.Close()
		for _, test := range []func(*testing.T, *Team){testSums, testCutMessages, testHost, testFailures, testLeavingEarly} {
			if test(t, team); t.Failed() {
				return
			}
		}
	})
}

func succeed(t *testing.T, team *Team, steps func()) {
	t.Helper()
	if err := team.Do(steps); err != nil {
		t.Fatal(err)
	}
}

func testSums(t *testing.T, team *Team) {
	for _, n := range []int{0, 1, headValues - 1, headValues, 5000} {
		values := make([]float64, n)
		for i := range values {
			values[i] = float64(i * (team.Rank + 1))
		}
		succeed(t, team, func() { team.Sum(values...) })
		for i, v := range values {
			if v != float64(i*team.Size*(team.Size+1)/2) {
				t.Fatalf("sum %d of %d is %v", i, n, v)
			}
		}
	}
}

func message(from, to, n int) []byte {
	data := make([]byte, n)
	for i := range data {
		data[i] = byte(7*from + 31*to + i%251)
	}
	return data
}

// shift sends n bytes to the next rank, and reports whether the right ones came from the one before.
func shift(team *Team, n int) bool {
	from, to := (team.Rank+team.Size-1)%team.Size, (team.Rank+1)%team.Size
	in, out := team.Buffers(n, n)
	copy(out, message(team.Rank, to, n))
	team.Start(in, []Route{{from, n}}, out, []Route{{to, n}})
	team.Finish()
	return slices.Equal(in, message(from, team.Rank, n))
}

func testCutMessages(t *testing.T, team *Team) {
	limits := Limits
	defer func() { Limits = limits }()
	Limits.Message, Limits.Piece = 100, 250
	length := func(from, to int) int { return (from*3 + to) % 5 * 250 / (1 + to%2) }
	succeed(t, team, func() {
		if before := team.Traffic; !shift(team, 1001) || team.Traffic != (Traffic{before.Messages + 11, before.Bytes + 1001, before.Sums}) {
			t.Errorf("a long exchange went wrong: the traffic went from %v to %v", before, team.Traffic)
		}
		var out [][]byte
		for to := range team.Size {
			out = append(out, message(team.Rank, to, length(team.Rank, to)))
		}
		for from, got := range Deliver(team, out) {
			if !slices.Equal(got, message(from, team.Rank, length(from, team.Rank))) {
				t.Errorf("the wrong bytes came from rank %d", from)
			}
		}
	})
}

func testHost(t *testing.T, team *Team) {
	succeed(t, team, func() {
		want := Host{team.Rank, team.Size, float64(runtime.NumCPU()) / float64(team.Size)}
		if got := team.Host(); got != want {
			t.Errorf("got %+v, want %+v", got, want)
		}
	})
}

// testFailures has some ranks fail at random points of a run of steps, with messages
// of which some go at once and some wait for their receiver.
func testFailures(t *testing.T, team *Team) {
	random := rand.New(rand.NewPCG(1, 2)) // the same on all ranks
	for round := range 24 {
		failAt := slices.Repeat([]int{-1}, team.Size)
		for range 1 + round%3 {
			failAt[random.IntN(team.Size)] = random.IntN(6)
		}
		bytes := []int{8, 1 << 19}[round%2]
		steps := []func(){
			func() { shift(team, bytes) },
			func() { shift(team, bytes) },
			func() { team.Sum(make([]float64, 100)...) },
			func() { shift(team, 3*bytes) },
			func() { Deliver(team, slices.Repeat([][]byte{make([]byte, bytes)}, team.Size)) },
			func() { team.Sum() },
		}
		err := team.Do(func() {
			for at, step := range steps {
				if at == failAt[team.Rank] {
					fault.Check(fmt.Errorf("round %d: %w", round, io.EOF))
				}
				step()
			}
		})
		if !errors.Is(err, io.EOF) || !strings.Contains(err.Error(), fmt.Sprintf(": round %d: EOF", round)) || failAt[team.Rank] < 0 && !errors.Is(err, ErrOtherRank) {
			t.Errorf("round %d, failing at %v: got %v", round, failAt, err)
		}
		succeed(t, team, func() {
			if !shift(team, 1000) {
				t.Errorf("round %d left a message behind", round)
			}
			team.Sum()
		})
	}
}

func testLeavingEarly(t *testing.T, team *Team) {
	// Rank 2 waits for a slow rank 1 while rank 0 is closing, and must not give up.
	if team.Rank == 1 {
		time.Sleep(100 * time.Millisecond)
	}
	succeed(t, team, func() { shift(team, 8) })
	for try := 0; team.Rank != 0 && try < 2; try++ {
		if err := team.Do(func() { shift(team, 1<<19); team.Sum() }); !errors.Is(err, fault.ErrClosed) || !strings.HasPrefix(err.Error(), "rank 0:") {
			t.Errorf("after rank 0 has left: got %v", err)
		}
	}
	if err := errors.Join(team.Close(), team.Close()); err != nil {
		t.Error(err)
	}
	if err := team.Do(func() {}); !errors.Is(err, fault.ErrClosed) {
		t.Errorf("after Close: got %v", err)
	}
}

func Example() {
	team := New(mpi.Open(nil))
	defer team.Close()
	ranks := []float64{1}
	err := team.Do(func() { team.Sum(ranks...) })
	fmt.Println(ranks, err)
}
