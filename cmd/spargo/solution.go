package main

import (
	"fmt"
	"math"
	"slices"

	"github.com/spargo-la/spargo"
)

// solution is what solve reports.
type solution struct {
	Converged  bool      `json:"converged"`
	Error      string    `json:"error,omitempty"`
	Device     string    `json:"device"`
	Iterations int       `json:"iterations"`
	Residual   number    `json:"relative_residual"` // the largest of the columns'
	Seconds    float64   `json:"seconds"`
	Attempts   []attempt `json:"attempts"`

	x spargo.Matrix
}

// attempt is the work of one method on one column.
type attempt struct {
	Column         int    `json:"column"`
	Method         string `json:"method"`
	Preconditioner string `json:"preconditioner"`
	Stop           string `json:"stop"`
	Iterations     int    `json:"iterations"`
	Residual       number `json:"relative_residual"`
}

func (s *solution) String() string {
	var t table
	t.row("device", "%s", s.Device)
	several := slices.ContainsFunc(s.Attempts, func(a attempt) bool { return a.Column > 0 })
	for _, a := range s.Attempts {
		text := fmt.Sprintf("%v: %s", recipe{a.Method, a.Preconditioner}, a.Stop)
		if !math.IsNaN(float64(a.Residual)) {
			text += fmt.Sprintf(" at iteration %d, residual %.2g", a.Iterations, a.Residual)
		}
		if several {
			t.row(fmt.Sprint("column ", a.Column), "%s", text)
		} else {
			t.row("method", "%s", text)
		}
	}
	t.row("‖b − A·x‖/‖b‖", "%.3g", s.Residual)
	t.row("time", "%.3f s", s.Seconds)
	return t.String()
}
