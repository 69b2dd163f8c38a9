package csr

import (
	"github.com/spargo-la/spargo/internal/cpu"
	"github.com/spargo-la/spargo/promote"
)

// Random returns a matrix with round(density·rows·cols) entries at uniformly
// random positions. The real and imaginary parts of its values are uniform in
// [0, 1). A density outside [0, 1] is spargo.ErrData.
//
// A seed gives the same matrix whatever the number of threads, and the same
// pattern for every T. Time and memory follow the entries and rows, not the cells.
func Random[T promote.Element](rows, cols int, density float64, seed uint64) (*Matrix[T], error) {
	return wrap[T](cpu.RandomCSR(promote.Of[T](), rows, cols, density, seed))
}
