package gpu

import (
	"github.com/spargo-la/spargo/gpu/internal/engine"
	"github.com/spargo-la/spargo/internal/elem"
	"github.com/spargo-la/spargo/internal/plan"
	"github.com/spargo-la/spargo/internal/step"
	"github.com/spargo-la/spargo/internal/store"
	"github.com/spargo-la/spargo/promote"
)

// Fill sets all of y's values to value.
func Fill[T promote.Element](y *Vector[T], value T) error {
	return y.held().Do(func(c *engine.Call) { plan.Fill(c, y.values, elem.Widen(value)) })
}

// Scale multiplies y by alpha.
func Scale[T promote.Element](y *Vector[T], alpha T) error {
	var zero T
	return Axpby(y, alpha, y, zero)
}

// Axpy adds alpha·x to y.
func Axpy[T promote.Element](y *Vector[T], alpha T, x *Vector[T]) error {
	return y.with("Axpy", x, func(c *engine.Call, y, x *store.Matrix) { plan.Axpby(c, y, elem.Widen(alpha), x, 1) })
}

// Axpby sets y = alpha·x + beta·y. If beta is 0, y is not read. y may be x.
func Axpby[T promote.Element](y *Vector[T], alpha T, x *Vector[T], beta T) error {
	return y.held().Do(func(c *engine.Call) { plan.Axpby(c, y.values, elem.Widen(alpha), x.in(c), elem.Widen(beta)) })
}

// Multiply sets y[i] = x[i]·z[i]. y may be x or z. For other elementwise work
// there is [Func.MapVec].
func Multiply[T promote.Element](y, x, z *Vector[T]) error {
	return y.held().Do(func(c *engine.Call) { plan.Multiply(c, y.values, x.in(c), z.in(c)) })
}

// Dot returns the sum of conj(x[i])·y[i]. It sums in double precision, in an
// order that depends on the length alone.
func Dot[T promote.Element](x, y *Vector[T]) (dot T, err error) {
	err = x.with("Dot", y, func(c *engine.Call, x, y *store.Matrix) { dot = elem.Narrow[T](c.Dot(x, y)) })
	return dot, err
}

// Sum returns the sum of x's values. It sums as Dot does.
func Sum[T promote.Element](x *Vector[T]) (sum T, err error) {
	err = x.held().Do(func(c *engine.Call) { sum = elem.Narrow[T](c.Reduce(x.values, step.Sum, 1)) })
	return sum, err
}

// Norm returns the Euclidean norm of x, without overflow or underflow on the way.
func Norm[T promote.Element](x *Vector[T]) (norm float64, err error) {
	err = x.held().Do(func(c *engine.Call) { norm = plan.Euclidean(c, x.values) })
	return norm, err
}

// Norm1 returns the sum of the magnitudes of x's values.
func Norm1[T promote.Element](x *Vector[T]) (norm float64, err error) {
	err = x.held().Do(func(c *engine.Call) { norm = c.Norm1(x.values) })
	return norm, err
}

// NormInf returns the largest magnitude among x's values, or NaN if one of them is.
func NormInf[T promote.Element](x *Vector[T]) (norm float64, err error) {
	err = x.held().Do(func(c *engine.Call) { norm = real(c.Reduce(x.values, step.Largest, 1)) })
	return norm, err
}
