package main

import (
	"encoding/json"
	"fmt"
	"io"
	"math"
	"strings"

	"github.com/spargo-la/spargo/internal/progress"
)

// report prints a command's result: as JSON if that was asked for, and otherwise
// what its String method gives.
func (a *app) report(w io.Writer, result fmt.Stringer) error {
	if !a.json {
		_, err := io.WriteString(w, result.String())
		return err
	}
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(result)
}

// number is a float64 that is null in JSON where JSON has no such number.
type number float64

func (n number) MarshalJSON() ([]byte, error) {
	if math.IsNaN(float64(n)) || math.IsInf(float64(n), 0) {
		return []byte("null"), nil
	}
	return json.Marshal(float64(n))
}

// table is a report's text: a name and a value on each line.
type table struct{ strings.Builder }

func (t *table) row(name, format string, args ...any) {
	fmt.Fprintf(t, "%-16s%s\n", name, fmt.Sprintf(format, args...))
}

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
