// Package mpi binds the few calls of Open MPI or MPICH that package dist needs.
// Its functions fail by fault.Raise.
//
// Calls that communicate do not block, and are made one at a time from whichever
// thread Go is on. They take only memory from Alloc. MPI keeps addresses between
// calls, and a network card keeps the pages behind them until it is told that
// they were freed, which Go's collector would not do.
package mpi

import (
	"errors"
	"runtime"
	"strings"
	"sync"
	"unsafe"

	"github.com/spargo-la/spargo/internal/dl"
	"github.com/spargo-la/spargo/internal/fault"
)

// The kinds of error. Package dist exports and documents them.
var (
	ErrNoMPI = errors.New("spargo: no usable MPI")
	ErrMPI   = errors.New("spargo: MPI failed")
)

// MostCores is the number of cores that Cores reports on.
const MostCores = 1024

// lib is the process's one library. Being global, its fields never move, so MPI may write to them.
var lib struct {
	sync.Mutex
	api
	file   *dl.Library
	path   string
	ended  bool // this package has finalised MPI
	caller dl.Caller
	users  int             // communicators that Open has returned
	finish chan chan int32 // asks for MPI_Finalize, if this package initialised MPI
	thread int             // the only one that may call, or 0

	out struct {
		number int32
		handle handle
		memory *byte
		status status
		text   [longestText]byte
	}
}

func address[T any](global *T) uintptr { return uintptr(unsafe.Pointer(global)) }

// call calls a function. The caller holds the lock.
func call(function uintptr, args ...uintptr) {
	if lib.thread != 0 && lib.thread != threadID() {
		fault.Raise(ErrMPI, "the program initialised MPI below MPI_THREAD_SERIALIZED, so only the goroutine that called Open may use it")
	}
	check(lib.caller.Call(function, args...))
}

func check(code int32) {
	if code != 0 {
		lib.caller.Call(lib.errorString.Addr, uintptr(code), address(&lib.out.text), address(&lib.out.number))
		fault.Raise(ErrMPI, "%s", dl.GoString(&lib.out.text[0]))
	}
}

// ask calls a function whose last argument receives an int.
func ask(function uintptr, args ...uintptr) int {
	var list [4]uintptr
	call(function, append(append(list[:0], args...), address(&lib.out.number))...)
	return int(lib.out.number)
}

// create calls a function whose last argument receives a handle.
func create(function uintptr, args ...uintptr) uintptr {
	var list [8]uintptr
	lib.out.handle = 0
	call(function, append(append(list[:0], args...), address(&lib.out.handle))...)
	return uintptr(lib.out.handle)
}

// Open returns a duplicate of the communicator with the given Fortran handle, or
// with nil of the world. It initialises MPI unless the program has.
func Open(fortran *int) *Comm {
	lib.Lock()
	defer lib.Unlock()
	if lib.users == 0 {
		start(fortran != nil)
	}
	defer func() {
		if lib.users == 0 {
			releaseThread()
		}
	}()
	parent := lib.world
	if fortran != nil {
		parent = fromFortran(*fortran)
	}
	c := newComm(create(lib.dup.Addr, parent))
	lib.users++
	return c
}

// fromFortran refuses the handles that are plainly wrong, for which MPI would end the job.
func fromFortran(number int) uintptr {
	comm := uintptr(number)
	if lib.family == openMPI {
		comm = lib.caller.CallPointer(lib.fromFortran.Addr, comm)
	}
	if comm == 0 || comm == lib.noComm {
		fault.Raise(fault.ErrData, "the Fortran handle %d is MPI_COMM_NULL or no communicator", number)
	}
	return comm
}

func start(mustJoin bool) {
	defer keepSignals()()
	launcher := findLauncher()
	if lib.path == "" {
		load(launcher.library())
	}
	switch {
	case lib.ended || ask(lib.finalized.Addr) != 0:
		fault.Raise(fault.ErrClosed, "MPI has been finalised, and a process cannot start it twice")
	case ask(lib.initialized.Addr) != 0 && lib.finish == nil:
		join()
		return
	case mustJoin:
		fault.Raise(fault.ErrData, "a communicator was given, but the program has not initialised MPI")
	case lib.finish == nil:
		initialise()
	}
	if ask(lib.queryThread.Addr) < threadSerialized {
		fault.Raise(ErrNoMPI, "%s was built without MPI_THREAD_SERIALIZED", lib.path)
	}
	if ranks := ask(lib.size.Addr, lib.world); ranks < launcher.ranks {
		fault.Raise(ErrNoMPI, "the launcher started %d ranks, but %s sees %d, so it is not the launcher's library: set %s to the path of that one",
			launcher.ranks, lib.path, ranks, libraryVariable)
	}
}

func load(path string) {
	library, err := dl.Open(path)
	if err == nil {
		err = lib.bind(library)
	}
	if err != nil {
		fault.Raise(ErrNoMPI, "%s is unusable: %v; install %s or %s", path, err, openMPI.install, mpich.install)
	}
	lib.file, lib.path = library, path
}

// initialise starts MPI on a thread of its own, because the same thread must finalise it.
func initialise() {
	started, finish := make(chan int32), make(chan chan int32)
	go func() {
		runtime.LockOSThread()
		defer runtime.UnlockOSThread()
		started <- lib.caller.Call(lib.initThread.Addr, 0, 0, threadSerialized, address(&lib.out.number))
		finished := <-finish
		finished <- lib.caller.Call(lib.finalize.Addr)
	}()
	if code := <-started; code != 0 {
		fault.Raise(ErrMPI, "MPI_Init_thread of %s gave code %d", lib.path, code)
	}
	lib.finish = finish
}

// join keeps the goroutine on its thread if no other may call MPI.
func join() {
	if ask(lib.queryThread.Addr) >= threadSerialized {
		return
	}
	runtime.LockOSThread()
	if ask(lib.isThreadMain.Addr) == 0 {
		runtime.UnlockOSThread()
		fault.Raise(ErrMPI, "the program initialised MPI below MPI_THREAD_SERIALIZED, so Open must be called on the thread that did")
	}
	lib.thread = threadID()
}

func releaseThread() {
	if lib.thread != 0 {
		lib.thread = 0
		runtime.UnlockOSThread()
	}
}

// Close frees a communicator that Open returned. The last one finalises MPI, if Open initialised it.
func (c *Comm) Close() {
	c.Free()
	lib.Lock()
	defer lib.Unlock()
	if lib.users--; lib.users > 0 {
		return
	}
	if releaseThread(); lib.finish != nil {
		finalise()
	}
}

func finalise() {
	defer keepSignals()()
	finished := make(chan int32)
	lib.finish <- finished
	lib.ended = true
	if code := <-finished; code != 0 {
		fault.Raise(ErrMPI, "MPI_Finalize gave code %d", code)
	}
	// MPICH takes leave of its launcher in an exit handler. Without that, the first
	// rank to exit looks to have crashed, and the others are killed.
	if lib.family == mpich {
		fault.Check(lib.file.Unload())
	}
}

// Version returns the name and version of the library that Open loaded.
func Version() string {
	lib.Lock()
	defer lib.Unlock()
	ask(lib.version.Addr, address(&lib.out.text))
	line, _, _ := strings.Cut(dl.GoString(&lib.out.text[0]), "\n")
	line, _, _ = strings.Cut(line, ",")
	return strings.Join(strings.Fields(strings.Replace(line, "Version:", "", 1)), " ")
}

// Alloc returns unwritten memory that calls may use, until Free.
func Alloc(bytes int) []byte {
	lib.Lock()
	defer lib.Unlock()
	call(lib.allocMem.Addr, uintptr(max(bytes, 1)), lib.noInfo, address(&lib.out.memory))
	return unsafe.Slice(lib.out.memory, max(bytes, 1))[:bytes]
}

// Free frees what Alloc returned, or does nothing for nil.
func Free(memory []byte) {
	if memory != nil {
		lib.Lock()
		defer lib.Unlock()
		call(lib.freeMem.Addr, base(memory))
	}
}
