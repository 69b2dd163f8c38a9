package conformance

import (
	"github.com/x448/float16"

	"github.com/spargo-la/spargo"
	"github.com/spargo-la/spargo/internal/elem"
	"github.com/spargo-la/spargo/internal/reference"
	"github.com/spargo-la/spargo/promote"
)

// Engine is a place where expressions are computed: the CPU or a GPU.
type Engine interface {
	// Checks is how many random cases each property draws. Below FullChecks,
	// the tables also try only that share of their element types.
	Checks() int
	// Place returns a stored host matrix as one that lives on the engine.
	Place(m spargo.Matrix) (placed spargo.Matrix, release func(), err error)
	// Eval computes m on the engine and returns it on the host, in its own kind.
	Eval(m spargo.Matrix) (spargo.Matrix, error)
	// Vectors returns the products with vectors of a type that is not neutral.
	Vectors(t promote.Type) Vectors
}

// FullChecks is the number of checks from which the tables run in full.
const FullChecks = 1000

// Vectors multiplies by vectors of one element type. They are passed as
// complex128, which holds every type exactly; WithVectors converts them.
type Vectors interface {
	// MulBlock mirrors spargo.MulBlock.
	MulBlock(y []complex128, m spargo.Matrix, x []complex128, k int) error
	// Prepare mirrors spargo.Prepare.
	Prepare(m spargo.Matrix) (Operator, error)
}

// Operator mirrors spargo.Operator.
type Operator interface {
	MulBlockAdd(y []complex128, alpha complex128, x []complex128, beta complex128, k int) error
	Update(m spargo.Matrix) error
	Close() error
}

// WithVectors calls do with y and x as []T, and then copies both back, even
// after an error, so that a stray write shows. If y and x are the Same, so are
// the slices that do gets, and a GPU must pass one vector for both.
func WithVectors[T promote.Element](y, x []complex128, do func(y, x []T) error) error {
	ys, xs := reference.Narrow[T](y), reference.Narrow[T](x)
	if Same(y, x) {
		xs = ys
	}
	err := do(ys, xs)
	widen(y, ys)
	widen(x, xs)
	return err
}

// Same reports whether a and b are one slice that is not empty.
func Same[T any](a, b []T) bool { return len(a) > 0 && len(a) == len(b) && &a[0] == &b[0] }

func widen[T promote.Element](wide []complex128, v []T) {
	for i := range v {
		wide[i] = elem.Widen(v[i])
	}
}

// CPU is the Engine of package spargo. Its value is its number of checks.
type CPU int

// Checks returns c.
func (c CPU) Checks() int { return int(c) }

// Place returns m.
func (CPU) Place(m spargo.Matrix) (spargo.Matrix, func(), error) { return m, func() {}, nil }

// Eval calls spargo.Eval.
func (CPU) Eval(m spargo.Matrix) (spargo.Matrix, error) { return spargo.Eval(m) }

// Vectors returns package spargo's products.
func (CPU) Vectors(t promote.Type) Vectors {
	return map[promote.Type]Vectors{
		promote.Float16:    cpuVectors[float16.Float16]{},
		promote.Float32:    cpuVectors[float32]{},
		promote.Float64:    cpuVectors[float64]{},
		promote.Complex64:  cpuVectors[complex64]{},
		promote.Complex128: cpuVectors[complex128]{},
	}[t]
}

type cpuVectors[T promote.Element] struct{}

func (cpuVectors[T]) MulBlock(y []complex128, m spargo.Matrix, x []complex128, k int) error {
	return WithVectors(y, x, func(y, x []T) error { return spargo.MulBlock(y, m, x, k) })
}

func (cpuVectors[T]) Prepare(m spargo.Matrix) (Operator, error) {
	op, err := spargo.Prepare[T](m)
	return cpuOperator[T]{op}, err
}

type cpuOperator[T promote.Element] struct{ *spargo.Operator[T] }

func (op cpuOperator[T]) MulBlockAdd(y []complex128, alpha complex128, x []complex128, beta complex128, k int) error {
	return WithVectors(y, x, func(y, x []T) error {
		return op.Operator.MulBlockAdd(y, elem.Narrow[T](alpha), x, elem.Narrow[T](beta), k)
	})
}

func (cpuOperator[T]) Close() error { return nil }
