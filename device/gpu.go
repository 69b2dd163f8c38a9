package device

import (
	"github.com/spargo-la/spargo"
	"github.com/spargo-la/spargo/gpu"
	"github.com/spargo-la/spargo/internal/fault"
	"github.com/spargo-la/spargo/promote"
)

// GPU returns the Device of dev's vectors. Closing dev frees all that it has made.
// AMD GPUs have never run on hardware.
func GPU[T promote.Number](dev *gpu.Device) Device[T, *gpu.Vector[T]] { return card[T]{dev} }

type card[T promote.Number] struct{ dev *gpu.Device }

func (c card[T]) Memory() int { return c.dev.Info().Memory }
func (c card[T]) Sync() error { return c.dev.Sync() }

func (c card[T]) NewVector(host []T) (*gpu.Vector[T], error) { return gpu.NewVector(c.dev, host) }
func (c card[T]) MakeVector(n int) (*gpu.Vector[T], error)   { return gpu.MakeVector[T](c.dev, n) }
func (card[T]) Read(host []T, x *gpu.Vector[T]) error        { return x.Read(host) }
func (card[T]) Write(y *gpu.Vector[T], host []T) error       { return y.Write(host) }

func (card[T]) Fill(y *gpu.Vector[T], value T) error      { return gpu.Fill(y, value) }
func (card[T]) Scale(y *gpu.Vector[T], alpha T) error     { return gpu.Scale(y, alpha) }
func (card[T]) Multiply(y, x, z *gpu.Vector[T]) error     { return gpu.Multiply(y, x, z) }
func (card[T]) Dot(x, y *gpu.Vector[T]) (T, error)        { return gpu.Dot(x, y) }
func (card[T]) Sum(x *gpu.Vector[T]) (T, error)           { return gpu.Sum(x) }
func (card[T]) Norm(x *gpu.Vector[T]) (float64, error)    { return gpu.Norm(x) }
func (card[T]) Norm1(x *gpu.Vector[T]) (float64, error)   { return gpu.Norm1(x) }
func (card[T]) NormInf(x *gpu.Vector[T]) (float64, error) { return gpu.NormInf(x) }

func (card[T]) Axpby(y *gpu.Vector[T], alpha T, x *gpu.Vector[T], beta T) error {
	return gpu.Axpby(y, alpha, x, beta)
}

func (c card[T]) Eval(m spargo.Matrix) (spargo.Matrix, error) {
	return as[spargo.Matrix](c.dev.Eval(m))
}

func (c card[T]) ToCSR(m spargo.Matrix) (spargo.Matrix, error) {
	return as[spargo.Matrix](c.dev.ToCSR(m))
}

var errNotHere = fault.New(fault.ErrData, "WithValues: the matrix is not stored on this device; Eval puts it there")

func (card[T]) WithValues(m spargo.Matrix, values *gpu.Vector[T]) (spargo.Matrix, error) {
	stored, ok := m.(*gpu.Matrix)
	if !ok {
		return nil, errNotHere
	}
	return as[spargo.Matrix](gpu.WithValues(stored, values))
}

func (card[T]) MulVec(y *gpu.Vector[T], m spargo.Matrix, x *gpu.Vector[T]) error {
	return gpu.MulVec(y, m, x)
}

func (c card[T]) Prepare(m spargo.Matrix, strategy ...spargo.Strategy) (Operator[T, *gpu.Vector[T]], error) {
	return as[Operator[T, *gpu.Vector[T]]](gpu.Prepare[T](c.dev, m, strategy...))
}

func (c card[T]) NewAssembler() (Assembler, error) {
	a, err := c.dev.NewAssembler()
	return as[Assembler](cardAssembler{a}, err)
}

type cardAssembler struct{ *gpu.Assembler }

func (a cardAssembler) ToCSR(m spargo.Matrix) (spargo.Matrix, error) {
	return as[spargo.Matrix](a.Assembler.ToCSR(m))
}
