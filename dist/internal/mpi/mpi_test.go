package mpi

import (
	"errors"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/spargo-la/spargo/internal/dl"
	"github.com/spargo-la/spargo/internal/fault"
	"github.com/spargo-la/spargo/internal/mpitest"
	"github.com/spargo-la/spargo/internal/store"
)

func try(steps func()) (err error) {
	defer fault.Catch(&err)
	steps()
	return nil
}

func expect(t *testing.T, err, kind error, text string) {
	t.Helper()
	if !errors.Is(err, kind) || !strings.Contains(err.Error(), text) {
		t.Errorf("got %v, want %v with %q", err, kind, text)
	}
}

// count returns the number of ranks, by a sum.
func count(c *Comm) int {
	memory := Alloc(8)
	defer Free(memory)
	values := store.View[float64](store.Host(memory))
	values[0] = 1
	for r := c.Sum(values); !r.Test(); Yield() {
	}
	return int(values[0])
}

func TestLifeOfAJob(t *testing.T) {
	mpitest.OnRanks(t, []int{2}, func(t *testing.T) {
		interrupts := make(chan os.Signal, 1)
		signal.Notify(interrupts, os.Interrupt)
		world := 0
		expect(t, try(func() { Open(&world) }), fault.ErrData, "has not initialised MPI")
		c, second := Open(nil), Open(nil)
		if prefix := findLauncher().prefix; prefix == "" || !strings.HasPrefix(dl.Resolve(lib.path), prefix) {
			t.Errorf("%s is not the library of the launcher in %q", lib.path, prefix)
		}
		second.Close()

		counted := make(chan int)
		for range 3 { // each on a thread that then ends
			go func() {
				runtime.LockOSThread()
				counted <- count(c)
			}()
			if n := <-counted; n != 2 {
				t.Errorf("counted %d ranks with %s", n, Version())
			}
		}
		expect(t, try(func() { c.Send(nil, 7, 0) }), ErrMPI, "rank")

		func() {
			defer func() { _ = recover() }()
			var missing *Comm
			t.Error("a nil dereference gave", missing.Rank)
		}()
		if self, err := os.FindProcess(os.Getpid()); err != nil || self.Signal(os.Interrupt) != nil {
			t.Fatal("cannot signal this process")
		}
		select {
		case <-interrupts:
		case <-time.After(30 * time.Second):
			t.Error("os/signal missed an interrupt")
		}

		c.Close()
		expect(t, try(func() { Open(nil) }), fault.ErrClosed, "twice")
		time.Sleep(time.Duration(c.Rank) * 100 * time.Millisecond) // the other rank's exit must not end this one
	})
}

func TestJoin(t *testing.T) {
	if !mpitest.IsRank() {
		mpitest.EachLauncher(t, func(t *testing.T, launcher string) {
			for _, level := range []string{"1", "3"} { // MPI_THREAD_FUNNELED and MPI_THREAD_MULTIPLE
				mpitest.Pass(t, launcher, 2, "LEVEL="+level)
			}
		})
		return
	}
	// The test plays a program with an MPI of its own.
	runtime.LockOSThread()
	level, _ := strconv.Atoi(os.Getenv("LEVEL"))
	var host api
	var caller dl.Caller
	restore := keepSignals()
	library := fault.Must(dl.Open(findLauncher().library()))
	fault.Check(host.bind(library))
	check(caller.Call(host.initThread.Addr, 0, 0, uintptr(level), address(&lib.out.number)))
	restore()
	t.Setenv(libraryVariable, "the loaded library comes first")

	elsewhere := func(steps func()) error {
		result := make(chan error)
		go func() { result <- try(steps) }()
		return <-result
	}
	self, null := 1, 2 // the Fortran handles of MPI_COMM_SELF and MPI_COMM_NULL
	if host.family == mpich {
		self, null = 0x44000001, 0x04000000
	}
	expect(t, try(func() { Open(&null) }), fault.ErrData, "MPI_COMM_NULL")
	for ranks, handle := range []*int{&self, nil} {
		c := Open(handle)
		if n := count(c); n != ranks+1 {
			t.Errorf("counted %d ranks, want %d", n, ranks+1)
		}
		if err := elsewhere(func() { count(c) }); level < threadSerialized {
			expect(t, err, ErrMPI, "only the goroutine that called Open")
		} else if err != nil {
			t.Error(err)
		}
		c.Close()
	}
	if level < threadSerialized {
		expect(t, elsewhere(func() { Open(nil) }), ErrMPI, "on the thread that did")
	}
	if ask(host.finalized.Addr) != 0 {
		t.Fatal("Close finalised the program's MPI")
	}
	check(caller.Call(host.finalize.Addr))
	if host.family == mpich { // in place of C's exit
		fault.Check(errors.Join(library.Unload(), lib.file.Unload()))
	}
}

func TestTheOtherLibraryIsRefused(t *testing.T) {
	if mpitest.IsRank() {
		t.Log("Open gave", try(func() { Open(nil) }))
		t.Fail() // which prints that, and ends a job that cannot finalise
		return
	}
	mpitest.EachLauncher(t, func(t *testing.T, launcher string) {
		other := mpich
		if strings.Contains(dl.Resolve(launcher), "hydra") {
			other = openMPI
		}
		found := dl.Search{}.Find(other.files...)
		if len(found) == 0 {
			t.Skip("this machine has no", other.name)
		}
		// Some pairs end in MPI_Init, and the others must not pass for jobs of one rank.
		if output, err := mpitest.Launch(t, launcher, 2, libraryVariable+"="+found[0]); err == nil ||
			strings.Contains(output, "Open gave") && !strings.Contains(output, "the launcher started 2 ranks") {
			t.Errorf("%v\n%s", err, output)
		}
	})
}

func TestWithoutMPI(t *testing.T) {
	absent := &family{name: "MPICH", install: mpich.install, files: []string{"libspargo-absent.so"}}
	t.Setenv(libraryVariable, "")
	expect(t, try(func() { launcher{family: absent}.library() }), ErrNoMPI, "apt install mpich")
	for _, path := range []string{filepath.Join(t.TempDir(), "libmpi.so"), "libc.so.6"} {
		t.Setenv(libraryVariable, path)
		expect(t, try(func() { Open(nil) }), ErrNoMPI, "apt install openmpi-bin")
	}
}

func Example() {
	err := try(func() {
		c := Open(nil)
		defer c.Close()
		fmt.Println("rank", c.Rank, "of", c.Size, "with", Version())
	})
	fmt.Println(err)
}
