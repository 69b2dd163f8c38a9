package main

import (
	"github.com/spargo-la/spargo/internal/progress"
)

// step does work behind a progress bar of total steps, or a spinner if that is 0.
// An interrupt abandons the work, since most of the library's calls cannot be
// cancelled; the caller must then use nothing that the work writes to.
func (a *app) step(label string, total int, work func(*progress.Bar) error) error {
	if err := a.ctx.Err(); err != nil {
		return err
	}
	bar := progress.Start(a.stderr, label, total)
	defer bar.Close()
	done := make(chan error, 1)
	go func() { done <- work(bar) }()
	select {
	case err := <-done:
		return err
	case <-a.ctx.Done():
		return a.ctx.Err()
	}
}

// compute is step for work that has a result and no measure of its progress.
func compute[T any](a *app, label string, work func() (T, error)) (none T, _ error) {
	var result T
	err := a.step(label, 0, func(*progress.Bar) (err error) {
		result, err = work()
		return err
	})
	if err != nil {
		return none, err
	}
	return result, nil
}
