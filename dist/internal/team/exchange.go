package team

import "slices"

// Limits holds the sizes at which messages are cut. Tests lower them.
var Limits = struct {
	// Message is the most bytes in one message, since MPI counts in 32 bits.
	Message int
	// Piece is the most bytes that Transfer has in flight each way.
	Piece int
}{Message: 1 << 30, Piece: 4 << 20}

// Route is the bytes that go to one rank, or come from it.
type Route struct{ Rank, Bytes int }

// Buffers returns the memory for an exchange, which lasts until the next step.
func (t *Team) Buffers(inBytes, outBytes int) (in, out []byte) {
	const align = 64
	gap := (inBytes + align - 1) / align * align
	both := t.buffer.take(gap + outBytes)
	return both[:inBytes], both[gap:]
}

// Start begins to fill in from some ranks and to send out to others, each in
// the order of its routes. Every rank calls it, and then Finish.
func (t *Team) Start(in []byte, from []Route, out []byte, to []Route) {
	t.failure = nil
	t.exchanges++
	for _, r := range from {
		for message := range slices.Chunk(in[:r.Bytes], Limits.Message) {
			t.receive(message, r.Rank)
		}
		in = in[r.Bytes:]
	}
	for _, r := range to {
		for message := range slices.Chunk(out[:r.Bytes], Limits.Message) {
			t.send(message, r.Rank)
		}
		out = out[r.Bytes:]
	}
	t.progress() // a long message moves only once its receiver has answered
}

func (t *Team) receive(message []byte, from int) {
	t.pending = append(t.pending, t.comm.Receive(message, from, dataTag))
	t.peers[from].awaited++
}

func (t *Team) send(message []byte, to int) {
	t.pending = append(t.pending, t.comm.Send(message, to, dataTag))
	t.peers[to].sent++
	t.Traffic.Messages++
	t.Traffic.Bytes += len(message)
}

// progress reports whether no call is pending.
func (t *Team) progress() bool {
	for n := len(t.pending); n > 0 && t.pending[n-1].Test(); n-- {
		t.pending = t.pending[:n-1]
	}
	return len(t.pending) == 0
}

// Finish waits for the exchange to end.
func (t *Team) Finish() { poll(t.progress, t.listen) }

// Transfer sends out[r] to rank r and fills in[r] from it. The lengths must
// match, and may be of any size. T holds no pointers.
func Transfer[T any](t *Team, in, out [][]T) {
	t.Sum()
	copy(in[t.Rank], out[t.Rank])
	for distance := 1; distance < t.Size; distance++ {
		from, to := (t.Rank+t.Size-distance)%t.Size, (t.Rank+distance)%t.Size
		for into, rest := View[byte](in[from]), View[byte](out[to]); len(into)+len(rest) > 0; {
			arriving, leaving := t.Buffers(min(len(into), Limits.Piece), min(len(rest), Limits.Piece))
			rest = rest[copy(leaving, rest):]
			t.Start(arriving, []Route{{from, len(arriving)}}, leaving, []Route{{to, len(leaving)}})
			t.Finish()
			into = into[copy(into, arriving):]
		}
	}
	t.Sum() // the ranks have counted different numbers of exchanges
}

// Deliver sends out[r] to rank r, and returns what each rank sent here.
func Deliver[T any](t *Team, out [][]T) (in [][]T) {
	lengths := make([]int, t.Size)
	for r := range out {
		lengths[r] = len(out[r])
	}
	for _, n := range AllToAll(t, lengths) {
		in = append(in, make([]T, n))
	}
	Transfer(t, in, out)
	return in
}
