package par

import (
	"runtime"
	"sync"
	"sync/atomic"
	"time"
)

// linger is how long a goroutine looks for work before it sleeps. Waking it
// takes longer than many loops.
const linger = 100 * time.Microsecond

var (
	offered atomic.Pointer[job] // to the helpers that linger
	idle    atomic.Int64        // how many of those there are
)

// job is one call of Each. Jobs are reused, so a helper may hold one whose call
// has ended. It touches do and parts only after it has claimed a part.
type job struct {
	unclaimed, unfinished atomic.Int64
	sleeps                atomic.Bool // the caller does
	do                    func(part int)
	parts                 int64
	running               sync.WaitGroup
	help                  func() // made once, so that starting a helper allocates nothing
}

var jobs = sync.Pool{New: func() any {
	j := new(job)
	j.help = func() { help(j) }
	return j
}}

// Each calls do(0) to do(workers−1) on up to that many goroutines, and waits for
// them. The caller takes the parts that no helper has come for, so no part may
// wait for a later one.
func Each(workers int, do func(worker int)) {
	if workers <= 1 {
		do(0)
		return
	}
	j := jobs.Get().(*job)
	j.do, j.parts = do, int64(workers)
	j.running.Add(workers)
	j.sleeps.Store(false)
	j.unfinished.Store(j.parts)
	j.unclaimed.Store(j.parts)
	missing := j.parts - 1
	if offered.CompareAndSwap(nil, j) {
		defer offered.Store(nil)
		missing -= idle.Load()
	}
	for range missing {
		go j.help()
	}
	if missing > 0 {
		// The scheduler keeps the newest goroutine for this core, and lets others
		// take it only after a nap that is longer than many loops.
		go func() {}()
	}
	j.work()
	spinUntil(j.isDone, func() {})
	j.sleeps.Store(!j.isDone())
	j.running.Wait()
	j.do = nil
	jobs.Put(j)
}

func (j *job) isDone() bool { return j.unfinished.Load() == 0 }

func (j *job) work() {
	for left := j.unclaimed.Add(-1); left >= 0; left = j.unclaimed.Add(-1) {
		j.do(int(j.parts - 1 - left))
		j.unfinished.Add(-1)
		j.running.Done()
	}
}

func help(j *job) {
	found := func() bool {
		j = offered.Load()
		return j != nil && j.unclaimed.Load() > 0
	}
	for {
		if j.work(); j.sleeps.Load() && j.isDone() {
			runtime.Gosched() // the caller is next on this core, and would wait out the lingering
		}
		if int(idle.Add(1)) < Threads() {
			spinUntil(found, giveWay)
		}
		idle.Add(-1)
		if !found() { // looked for again, since a caller may just have counted on this helper
			return
		}
	}
}

// spinUntil calls pause between its looks, once the wait has proved not to be brief.
func spinUntil(ready func() bool, pause func()) {
	for start := time.Now(); !ready(); {
		switch waited := time.Since(start); {
		case waited > linger:
			return
		case waited > linger/10:
			pause()
		}
	}
}
