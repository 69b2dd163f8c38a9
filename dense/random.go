package dense

import (
	"github.com/spargo-la/spargo/internal/cpu"
	"github.com/spargo-la/spargo/internal/expr"
	"github.com/spargo-la/spargo/promote"
)

// Random returns a matrix whose real and imaginary parts are uniform in [0, 1).
// A seed gives the same matrix whatever the number of threads.
func Random[T promote.Element](rows, cols int, seed uint64) (*Matrix[T], error) {
	m, err := cpu.RandomDense(promote.Of[T](), rows, cols, seed)
	if err != nil {
		return nil, err
	}
	return expr.Wrap[Matrix[T]](m), nil
}
