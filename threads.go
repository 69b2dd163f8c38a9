package spargo

import "github.com/spargo-la/spargo/internal/par"

// SetThreads caps the goroutines that one call may keep busy, and returns the
// cap before. With 1, arithmetic stays on the calling goroutine. Zero or less
// restores the default, 0, which leaves GOMAXPROCS as the only cap. Results have
// the same bits whatever the cap.
func SetThreads(n int) (previous int) { return par.SetThreads(n) }
