package par

import "syscall"

// giveWay offers the core to other threads. On a busy machine, a helper that only
// spins takes its time from the caller whose next loop it waits for.
func giveWay() { _, _, _ = syscall.Syscall(syscall.SYS_SCHED_YIELD, 0, 0, 0) }
