package mpi

import "unsafe"

// AnySource stands for every rank, in Receive and Probe.
const AnySource = -1

// Comm is a communicator whose errors are returned. Its calls take under 2³¹ bytes.
type Comm struct {
	Rank, Size int
	handle     uintptr
}

// Request is a call in progress.
type Request uintptr

func newComm(handle uintptr) *Comm {
	call(lib.setErrhandler.Addr, handle, lib.errorsReturn)
	return &Comm{ask(lib.rank.Addr, handle), ask(lib.size.Addr, handle), handle}
}

// Host returns the ranks that share memory with this one. It is collective, and blocks.
func (c *Comm) Host() *Comm {
	lib.Lock()
	defer lib.Unlock()
	return newComm(create(lib.splitType.Addr, c.handle, lib.sharedMemory, uintptr(c.Rank), lib.noInfo))
}

// Free frees a communicator that Host returned.
func (c *Comm) Free() {
	lib.Lock()
	defer lib.Unlock()
	lib.out.handle = handle(c.handle)
	call(lib.free.Addr, address(&lib.out.handle))
}

func base[T any](memory []T) uintptr { return uintptr(unsafe.Pointer(unsafe.SliceData(memory))) }

func source(rank int) uintptr {
	if rank == AnySource {
		return lib.anySource
	}
	return uintptr(rank)
}

func request(function uintptr, args ...uintptr) Request {
	lib.Lock()
	defer lib.Unlock()
	return Request(create(function, args...))
}

// Send starts to send a message.
func (c *Comm) Send(data []byte, to, tag int) Request {
	return request(lib.isend.Addr, base(data), uintptr(len(data)), lib.byte, uintptr(to), uintptr(tag), c.handle)
}

// Receive starts to receive a message that is no longer than data.
func (c *Comm) Receive(data []byte, from, tag int) Request {
	return request(lib.irecv.Addr, base(data), uintptr(len(data)), lib.byte, source(from), uintptr(tag), c.handle)
}

// Sum starts to replace values by their sums over the ranks.
func (c *Comm) Sum(values []float64) Request {
	return request(lib.iallreduce.Addr, lib.inPlace, base(values), uintptr(len(values)), lib.double, lib.sum, c.handle)
}

// AllToAll starts to send each rank an equal part of out, and to fill in from theirs.
func (c *Comm) AllToAll(in, out []byte) Request {
	part := uintptr(len(out) / c.Size)
	return request(lib.ialltoall.Addr, base(out), part, lib.byte, base(in), part, lib.byte, c.handle)
}

// Broadcast starts to copy the root's data to every rank.
func (c *Comm) Broadcast(data []byte, root int) Request {
	return request(lib.ibcast.Addr, base(data), uintptr(len(data)), lib.byte, uintptr(root), c.handle)
}

// Probe returns the length of the next message that no Receive is waiting for, if one has come.
func (c *Comm) Probe(from, tag int) (bytes int, found bool) {
	lib.Lock()
	defer lib.Unlock()
	call(lib.iprobe.Addr, source(from), uintptr(tag), c.handle, address(&lib.out.number), address(&lib.out.status))
	if lib.out.number == 0 {
		return 0, false
	}
	return ask(lib.getCount.Addr, address(&lib.out.status), lib.byte), true
}

// Test lets MPI work, and reports whether the call has ended.
func (r *Request) Test() bool {
	lib.Lock()
	defer lib.Unlock()
	lib.out.handle = handle(*r)
	defer func() { *r = Request(lib.out.handle) }() // an error ends the call too
	call(lib.test.Addr, address(&lib.out.handle), address(&lib.out.number), address(&lib.out.status))
	return lib.out.number != 0
}
