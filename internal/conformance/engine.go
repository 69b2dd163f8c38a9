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
	// ForcesVendor reports whether two ways to one result may differ in their bits.
	ForcesVendor() bool
	// Place returns a stored host matrix as one that lives on the engine.
	Place(m spargo.Matrix) (placed spargo.Matrix, release func(), err error)
	// Eval computes m on the engine and returns it on the host, in its own kind.
	Eval(m spargo.Matrix) (spargo.Matrix, error)
	// Vectors returns the calls that take or give vectors of a type that is not neutral.
	Vectors(t promote.Type) Vectors

	// These mirror package spargo's functions.
	Norm(m spargo.Matrix, kind spargo.NormKind) (float64, error)
	EqualApprox(a, b spargo.Matrix, tol float64) (bool, error)
	IsSymmetric(m spargo.Matrix, tol float64) (bool, error)
	IsHermitian(m spargo.Matrix, tol float64) (bool, error)
}

// FullChecks is the number of checks from which the tables run in full.
const FullChecks = 1000

// Vectors works with vectors of one element type. They are passed as
// complex128, which holds every type exactly; WithVectors converts them.
type Vectors interface {
	// MulBlock mirrors spargo.MulBlock.
	MulBlock(y []complex128, m spargo.Matrix, x []complex128, k int) error
	// Prepare mirrors spargo.Prepare.
	Prepare(m spargo.Matrix, strategy ...spargo.Strategy) (Operator, error)
	// NewAssembler returns an assembler for expressions that this type holds.
	NewAssembler() (Assembler, error)
	// Negate is spargo.Map with the function Negation. Its result is on the host.
	Negate(m spargo.Matrix) (spargo.Matrix, error)

	// These mirror package spargo's functions.
	Diagonal(m spargo.Matrix, k int) ([]complex128, error)
	Trace(m spargo.Matrix) (complex128, error)
	RowSums(m spargo.Matrix) ([]complex128, error)
	ColSums(m spargo.Matrix) ([]complex128, error)
}

// Negation is, as a device expression, the function that the suite maps with.
const Negation = "(i + 2 * j) % 3 == 1 ? -v : v"

func negates(i, j int) bool { return (i+2*j)%3 == 1 }

// Assembler mirrors spargo.Assembler. Its results stay on the engine, and the
// caller closes those that have a Close method.
type Assembler interface {
	ToCSR(m spargo.Matrix) (spargo.Matrix, error)
	// Afresh is the call without an assembler that ToCSR must agree with.
	Afresh(m spargo.Matrix) (spargo.Matrix, error)
	Close() error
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

// Widened returns a call's results with its vector as complex128.
func Widened[T promote.Element](v []T, err error) ([]complex128, error) {
	wide := make([]complex128, len(v))
	widen(wide, v)
	return wide, err
}

// CPU is the Engine of package spargo. Its value is its number of checks.
type CPU int

// Checks returns c.
func (c CPU) Checks() int { return int(c) }

// ForcesVendor returns false.
func (CPU) ForcesVendor() bool { return false }

// Place returns m.
func (CPU) Place(m spargo.Matrix) (spargo.Matrix, func(), error) { return m, func() {}, nil }

// Eval calls spargo.Eval.
func (CPU) Eval(m spargo.Matrix) (spargo.Matrix, error) { return spargo.Eval(m) }

// Norm calls spargo.Norm.
func (CPU) Norm(m spargo.Matrix, kind spargo.NormKind) (float64, error) { return spargo.Norm(m, kind) }

// EqualApprox calls spargo.EqualApprox.
func (CPU) EqualApprox(a, b spargo.Matrix, tol float64) (bool, error) {
	return spargo.EqualApprox(a, b, tol)
}

// IsSymmetric calls spargo.IsSymmetric.
func (CPU) IsSymmetric(m spargo.Matrix, tol float64) (bool, error) { return spargo.IsSymmetric(m, tol) }

// IsHermitian calls spargo.IsHermitian.
func (CPU) IsHermitian(m spargo.Matrix, tol float64) (bool, error) { return spargo.IsHermitian(m, tol) }

// Vectors returns package spargo's generic functions.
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

func (cpuVectors[T]) Prepare(m spargo.Matrix, strategy ...spargo.Strategy) (Operator, error) {
	op, err := spargo.Prepare[T](m, strategy...)
	return cpuOperator[T]{op}, err
}

func (cpuVectors[T]) Diagonal(m spargo.Matrix, k int) ([]complex128, error) {
	return Widened(spargo.Diagonal[T](m, k))
}

func (cpuVectors[T]) Trace(m spargo.Matrix) (complex128, error) {
	trace, err := spargo.Trace[T](m)
	return elem.Widen(trace), err
}

func (cpuVectors[T]) RowSums(m spargo.Matrix) ([]complex128, error) {
	return Widened(spargo.RowSums[T](m))
}

func (cpuVectors[T]) ColSums(m spargo.Matrix) ([]complex128, error) {
	return Widened(spargo.ColSums[T](m))
}

func (cpuVectors[T]) Negate(m spargo.Matrix) (spargo.Matrix, error) {
	return spargo.Map(m, func(i, j int, v T) T {
		if negates(i, j) {
			return elem.Narrow[T](-elem.Widen(v))
		}
		return v
	})
}

func (cpuVectors[T]) NewAssembler() (Assembler, error) { return &cpuAssembler[T]{}, nil }

type cpuAssembler[T promote.Element] struct{ spargo.Assembler[T] }

func (a *cpuAssembler[T]) ToCSR(m spargo.Matrix) (spargo.Matrix, error) { return a.Assembler.ToCSR(m) }

func (*cpuAssembler[T]) Afresh(m spargo.Matrix) (spargo.Matrix, error) { return spargo.ToCSR[T](m) }

func (*cpuAssembler[T]) Close() error { return nil }

type cpuOperator[T promote.Element] struct{ *spargo.Operator[T] }

func (op cpuOperator[T]) MulBlockAdd(y []complex128, alpha complex128, x []complex128, beta complex128, k int) error {
	return WithVectors(y, x, func(y, x []T) error {
		return op.Operator.MulBlockAdd(y, elem.Narrow[T](alpha), x, elem.Narrow[T](beta), k)
	})
}

func (cpuOperator[T]) Close() error { return nil }
