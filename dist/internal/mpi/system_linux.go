package mpi

import (
	"time"
	"unsafe"

	"golang.org/x/sys/unix"
)

func threadID() int { return unix.Gettid() }

// keepSignals returns a function that puts back the signal handlers of now.
// Open MPI, UCX and PSM install their own, under which a nil dereference would
// end the process in place of a panic, and os/signal would hear nothing.
func keepSignals() (restore func()) {
	type action struct{ handler, flags, restorer, mask uint64 }
	swap := func(signal int, next, previous *action) {
		// It fails only for the signals that cannot have a handler.
		_, _, _ = unix.RawSyscall6(unix.SYS_RT_SIGACTION, uintptr(signal), uintptr(unsafe.Pointer(next)), uintptr(unsafe.Pointer(previous)), 8, 0, 0)
	}
	var actions [32]action // the C library owns the next ones
	for signal := 1; signal < len(actions); signal++ {
		swap(signal, nil, &actions[signal])
	}
	return func() {
		for signal := 1; signal < len(actions); signal++ {
			swap(signal, &actions[signal], nil)
		}
	}
}

// Yield offers the core to other processes.
func Yield() { _, _, _ = unix.RawSyscall(unix.SYS_SCHED_YIELD, 0, 0, 0) }

// Nap sleeps for about d, which time.Sleep would round up to a millisecond.
func Nap(d time.Duration) {
	span := unix.NsecToTimespec(int64(d))
	_ = unix.Nanosleep(&span, nil) // a signal only shortens it
}

// Cores reports for each core of the host whether this process may run on it.
func Cores() (allowed [MostCores]bool) {
	var set unix.CPUSet
	_ = unix.SchedGetaffinity(0, &set) // a host with more cores gives none
	for core := range allowed {
		allowed[core] = set.IsSet(core)
	}
	return allowed
}
