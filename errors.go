package spargo

import (
	"github.com/spargo-la/spargo/internal/cpu"
	"github.com/spargo-la/spargo/internal/fault"
)

// The kinds of error, for errors.Is. Each error's text names its cause.
var (
	// ErrShape means that shapes or lengths do not fit the operation.
	ErrShape = fault.ErrShape
	// ErrType means that the type asked for would narrow the result.
	ErrType = fault.ErrType
	// ErrData means that arrays are inconsistent, an index is out of range, or
	// an operand is nil.
	ErrData = fault.ErrData
	// ErrAlias means that an output shares memory with an input.
	ErrAlias = fault.ErrAlias
	// ErrTooLarge means that a size overflows, or that a result would pass the
	// memory limit. The result was not allocated.
	ErrTooLarge = fault.ErrTooLarge
	// ErrSingular means that a triangular matrix, or a preconditioner's, has a zero
	// or absent pivot.
	ErrSingular = fault.ErrSingular
	// ErrClosed means that something was used after its Close.
	ErrClosed = fault.ErrClosed
)

// SetMemoryLimit sets the most bytes that one matrix made on the host may take,
// and returns the limit before. A larger result or intermediate is ErrTooLarge.
// The default, which zero or less restores, is the machine's memory.
func SetMemoryLimit(bytes int) (previous int) { return cpu.SetLimit(bytes) }
