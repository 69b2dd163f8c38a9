package plan

import (
	"github.com/spargo-la/spargo/internal/fault"
	"github.com/spargo-la/spargo/internal/step"
	"github.com/spargo-la/spargo/internal/store"
)

// NeedLength raises an error unless an operation's two lengths are equal.
func NeedLength(name string, m, n int) {
	if m != n {
		fault.Raise(fault.ErrShape, "%s: the lengths are %d and %d", name, m, n)
	}
}

// needElementwise raises an error unless each of y's values can be set from one of x's.
func needElementwise(name string, y, x *store.Matrix) {
	if NeedLength(name, y.Len, x.Len); y.Val != x.Val && y.Val.Overlaps(x.Val) {
		fault.Raise(fault.ErrAlias, "%s: y overlaps an input without being it", name)
	}
}

// Fill sets all of y's values to c.
func Fill(dev step.Device, y *store.Matrix, c complex128) {
	e := evaluator{dev: dev}
	e.inPlace(y, false, func(y *store.Matrix) { dev.Kernels(y.Type).Set(y, c) })
}

// Axpby sets y = alpha·x + beta·y, for vectors of one type.
func Axpby(dev step.Device, y *store.Matrix, alpha complex128, x *store.Matrix, beta complex128) {
	needElementwise("Axpby", y, x)
	e := evaluator{dev: dev}
	e.inPlace(y, beta != 0, func(y *store.Matrix) { dev.Kernels(y.Type).Axpby(y, alpha, e.widened(x, true), beta) })
}

// Multiplier is a device that multiplies vectors value by value.
type Multiplier interface {
	step.Device
	// Multiply sets y[i] = x[i]·z[i], in a type that is not float16. y may be x or z.
	Multiply(y, x, z *store.Matrix)
}

// Multiply sets y[i] = x[i]·z[i], for vectors of one type.
func Multiply(dev Multiplier, y, x, z *store.Matrix) {
	needElementwise("Multiply", y, x)
	needElementwise("Multiply", y, z)
	e := evaluator{dev: dev}
	e.inPlace(y, false, func(y *store.Matrix) { dev.Multiply(y, e.widened(x, true), e.widened(z, true)) })
}

// WithValues returns a matrix with the pattern of m, which is on dev, and a copy of v's values.
func WithValues(dev step.Device, m, v *store.Matrix) *store.Matrix {
	if !m.Kind.HasValues() || m.Len != v.Len {
		fault.Raise(fault.ErrData, "WithValues: %d values for a %v that stores %d", v.Len, m, m.Len)
	}
	copied := dev.NewValues(m, v.Type)
	dev.Convert(copied, v, step.Whole)
	return copied
}
