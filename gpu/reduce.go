package gpu

import (
	"github.com/spargo-la/spargo"
	"github.com/spargo-la/spargo/gpu/internal/engine"
	"github.com/spargo-la/spargo/internal/elem"
	"github.com/spargo-la/spargo/internal/expr"
	"github.com/spargo-la/spargo/internal/plan"
	"github.com/spargo-la/spargo/internal/store"
	"github.com/spargo-la/spargo/promote"
)

// Diagonal is spargo.Diagonal on dev.
func Diagonal[T promote.Element](dev *Device, m spargo.Matrix, k int) (*Vector[T], error) {
	return vectorOf[T](dev, func(c *engine.Call) *store.Matrix { return plan.Diagonal(c, expr.Of(m), k, promote.Of[T]()) })
}

// Trace is spargo.Trace on dev.
func Trace[T promote.Element](dev *Device, m spargo.Matrix) (trace T, err error) {
	err = dev.do(func(c *engine.Call) { trace = elem.Narrow[T](plan.Trace(c, expr.Of(m), promote.Of[T]())) })
	return trace, err
}

// RowSums is spargo.RowSums on dev.
func RowSums[T promote.Element](dev *Device, m spargo.Matrix) (*Vector[T], error) {
	return vectorOf[T](dev, func(c *engine.Call) *store.Matrix { return plan.RowSums(c, expr.Of(m), promote.Of[T]()) })
}

// ColSums is spargo.ColSums on dev.
func ColSums[T promote.Element](dev *Device, m spargo.Matrix) (*Vector[T], error) {
	return RowSums[T](dev, spargo.Transpose(m))
}

// Norm is spargo.Norm on the device.
func (d *Device) Norm(m spargo.Matrix, kind spargo.NormKind) (norm float64, err error) {
	err = d.do(func(c *engine.Call) { norm = plan.Norm(c, expr.Of(m), kind) })
	return norm, err
}

// EqualApprox is spargo.EqualApprox on the device.
func (d *Device) EqualApprox(a, b spargo.Matrix, tol float64) (equal bool, err error) {
	err = d.do(func(c *engine.Call) { equal = plan.EqualApprox(c, expr.Of(a), expr.Of(b), tol) })
	return equal, err
}

// IsSymmetric is spargo.IsSymmetric on the device.
func (d *Device) IsSymmetric(m spargo.Matrix, tol float64) (bool, error) {
	return d.EqualApprox(m, spargo.Transpose(m), tol)
}

// IsHermitian is spargo.IsHermitian on the device.
func (d *Device) IsHermitian(m spargo.Matrix, tol float64) (bool, error) {
	return d.EqualApprox(m, spargo.Adjoint(m), tol)
}
