// Package fault holds the errors that all of Spargo shares, and carries them
// from deep inside an evaluation to the public call that started it.
//
// Planner and kernels call Raise or Check. Every public function that reaches
// them defers Catch, so no such panic leaves the library.
package fault

import (
	"errors"
	"fmt"
)

// The kinds of error. The root package exports and documents them.
var (
	ErrShape    = errors.New("spargo: bad shape")
	ErrType     = errors.New("spargo: bad element type")
	ErrData     = errors.New("spargo: bad data")
	ErrAlias    = errors.New("spargo: output overlaps an input")
	ErrTooLarge = errors.New("spargo: too large")
	ErrSingular = errors.New("spargo: singular matrix")
	ErrClosed   = errors.New("spargo: use after Close")
)

// New returns an error of the given kind that names its cause.
func New(kind error, format string, args ...any) error {
	return fmt.Errorf("%w: %s", kind, fmt.Sprintf(format, args...))
}

type raised struct{ err error }

// String lets the runtime print the cause where nothing catches it, as in a test.
func (r raised) String() string { return r.err.Error() }

// Raise abandons the work in hand with an error of the given kind.
func Raise(kind error, format string, args ...any) {
	Check(New(kind, format, args...))
}

// Check abandons the work in hand if err is not nil.
func Check(err error) {
	if err != nil {
		panic(raised{err})
	}
}

// Must returns v, or abandons the work in hand if err is not nil.
func Must[T any](v T, err error) T {
	Check(err)
	return v
}

// Catch is deferred to store a raised error in *err. Other panics go on.
func Catch(err *error) {
	switch r := recover().(type) {
	case nil:
	case raised:
		*err = r.err
	default:
		panic(r)
	}
}
