package par

import (
	"sync"
	"sync/atomic"
	"time"
)

// linger is how long a goroutine looks for work before it sleeps. Waking it
// takes about as long, which is longer than many loops.
const linger = 100 * time.Microsecond

var (
	offered atomic.Pointer[job] // to the helpers that linger
	idle    atomic.Int64        // how many of those there are
)

type job struct {
	do          func(part int)
	parts       int64
	taken, done atomic.Int64
	running     sync.WaitGroup
}

// Each calls do(0) to do(workers−1) on up to that many goroutines, and waits for
// them. The caller takes the parts that no helper has come for, so no part may
// wait for a later one.
func Each(workers int, do func(worker int)) {
	if workers <= 1 {
		do(0)
		return
	}
	j := &job{do: do, parts: int64(workers)}
	j.running.Add(workers)
	missing := j.parts - 1
	if offered.CompareAndSwap(nil, j) {
		defer offered.Store(nil)
		missing -= idle.Load()
	}
	for range missing {
		go help(j)
	}
	j.work()
	spinUntil(func() bool { return j.done.Load() == j.parts })
	j.running.Wait()
}

func (j *job) work() {
	for part := j.taken.Add(1); part <= j.parts; part = j.taken.Add(1) {
		j.do(int(part - 1))
		j.running.Done()
		j.done.Add(1)
	}
}

func help(j *job) {
	found := func() bool {
		j = offered.Load()
		return j != nil && j.taken.Load() < j.parts
	}
	for {
		j.work()
		if int(idle.Add(1)) < Threads() {
			spinUntil(found)
		}
		idle.Add(-1)
		if !found() { // looked for again, since a caller may just have counted on this helper
			return
		}
	}
}

func spinUntil(ready func() bool) {
	for start := time.Now(); !ready() && time.Since(start) < linger; {
	}
}
