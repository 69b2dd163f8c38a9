// Package mtx reads and writes Matrix Market files, on all cores.
//
// A coordinate file reads as a *coo.Matrix and an array file as a
// *dense.Matrix, of complex128 if the file's field is complex and otherwise of
// float64. Any matrix or expression can be written, and reads back as exactly
// the same numbers. The file docs/files.md lists the forms that are accepted
// and refused.
package mtx

import (
	"errors"
	"fmt"

	"github.com/spargo-la/spargo/internal/fault"
)

// ErrFormat means that the input is malformed, truncated or ambiguous. The
// error's text names the line and the cause. Failures of the file or reader
// itself, and spargo.ErrTooLarge, are not ErrFormat.
var ErrFormat = errors.New("bad Matrix Market data")

func malformed(format string, args ...any) error { return fault.New(ErrFormat, format, args...) }

func atLine(line int, err error) error { return fmt.Errorf("line %d: %w", line, err) }

// quote returns text for an error message, shortened because it may be any junk.
func quote(text string) string {
	const most = 60
	if len(text) > most {
		text = text[:most] + "…"
	}
	return fmt.Sprintf("%q", text)
}

// The sizes of a block, chosen to stay in a core's cache. Tests lower them to
// split small files.
var (
	bytesPerBlock   = 128 << 10 // when reading
	entriesPerBlock = 8 << 10   // when writing
)
