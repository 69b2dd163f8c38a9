// Package npz reads the files of scipy.sparse.save_npz, and writes files for
// scipy.sparse.load_npz.
//
// CSR, CSC, COO and diagonal matrices keep their kind, every bit of their values
// and, but for float16, their element type. The file docs/files.md says what
// becomes of SciPy's other formats and types, and of ours.
package npz

import (
	"errors"

	"github.com/spargo-la/spargo/internal/fault"
)

// ErrFormat means that the input is malformed or truncated, or holds something
// that no matrix here can. The error's text names the array and the cause.
// Failures of the file or reader itself, and spargo.ErrTooLarge, are not ErrFormat.
var ErrFormat = errors.New("bad npz data")

func malformed(format string, args ...any) error { return fault.New(ErrFormat, format, args...) }

// require abandons a read with ErrFormat unless ok.
func require(ok bool, format string, args ...any) {
	if !ok {
		fault.Check(malformed(format, args...))
	}
}

// bytesPerBlock is how much is converted or compressed at a time, chosen to stay
// in a core's cache. Tests lower it.
var bytesPerBlock = 384 << 10
