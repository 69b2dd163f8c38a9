package gpu_test

import (
	"cmp"
	"errors"
	"testing"

	"github.com/x448/float16"

	"github.com/spargo-la/spargo"
	"github.com/spargo-la/spargo/gpu"
	"github.com/spargo-la/spargo/internal/conformance"
	"github.com/spargo-la/spargo/internal/elem"
	"github.com/spargo-la/spargo/promote"
)

func TestConformance(t *testing.T) {
	for _, s := range append(cardSetups, emulatedSetups...) {
		t.Run(s.name, func(t *testing.T) {
			e := onDevice{s.open(t), conformance.FullChecks, s.config.Vendor}
			if s.host != nil {
				e.checks /= 10
			}
			conformance.Run(t, e)
			if used := e.MemoryInUse(); used != 0 {
				t.Errorf("%d bytes leaked", used)
			}
		})
	}
}

// onDevice is the conformance.Engine of a GPU.
type onDevice struct {
	*gpu.Device
	checks int
	vendor bool
}

func (d onDevice) Checks() int { return d.checks }

func (d onDevice) ForcesVendor() bool { return d.vendor }

func (d onDevice) Place(m spargo.Matrix) (spargo.Matrix, func(), error) {
	placed, err := d.Upload(m)
	return placed, func() { must(0, placed.Close()) }, err
}

func (d onDevice) Eval(m spargo.Matrix) (spargo.Matrix, error) { return download(d.Device.Eval(m)) }

// download returns a call's results with its matrix on the host.
func download(result *gpu.Matrix, err error) (spargo.Matrix, error) {
	if err != nil {
		return nil, err
	}
	host, err := spargo.Eval(result)
	return host, errors.Join(err, result.Close())
}

func (d onDevice) Vectors(t promote.Type) conformance.Vectors {
	return map[promote.Type]conformance.Vectors{
		promote.Float16:    deviceVectors[float16.Float16]{dev: d.Device},
		promote.Float32:    deviceVectors[float32]{dev: d.Device},
		promote.Float64:    deviceVectors[float64]{dev: d.Device},
		promote.Complex64:  deviceVectors[complex64]{dev: d.Device},
		promote.Complex128: deviceVectors[complex128]{dev: d.Device},
	}[t]
}

type deviceVectors[T promote.Element] struct {
	dev *gpu.Device
	*gpu.Operator[T]
}

// with runs work on device copies of y and x, and copies both back.
func (d deviceVectors[T]) with(y, x []complex128, work func(y, x *gpu.Vector[T]) error) error {
	return conformance.WithVectors(y, x, func(y, x []T) error {
		dy := must(gpu.NewVector(d.dev, y))
		dx := dy
		if !conformance.Same(y, x) {
			dx = must(gpu.NewVector(d.dev, x))
		}
		return cmp.Or(work(dy, dx), dy.Read(y), dx.Read(x), dy.Close(), dx.Close())
	})
}

func (d deviceVectors[T]) MulBlock(y []complex128, m spargo.Matrix, x []complex128, k int) error {
	return d.with(y, x, func(y, x *gpu.Vector[T]) error { return gpu.MulBlock(y, m, x, k) })
}

func (d deviceVectors[T]) Prepare(m spargo.Matrix, strategy ...spargo.Strategy) (_ conformance.Operator, err error) {
	d.Operator, err = gpu.Prepare[T](d.dev, m, strategy...)
	return d, err
}

func (d deviceVectors[T]) MulBlockAdd(y []complex128, alpha complex128, x []complex128, beta complex128, k int) error {
	return d.with(y, x, func(y, x *gpu.Vector[T]) error {
		return d.Operator.MulBlockAdd(y, elem.Narrow[T](alpha), x, elem.Narrow[T](beta), k)
	})
}

// fetch returns a call's results with its vector on the host.
func fetch[T promote.Element](v *gpu.Vector[T], err error) ([]T, error) {
	if err != nil {
		return nil, err
	}
	host := make([]T, v.Len())
	return host, cmp.Or(v.Read(host), v.Close())
}

func (d deviceVectors[T]) Diagonal(m spargo.Matrix, k int) ([]complex128, error) {
	return conformance.Widened(fetch(gpu.Diagonal[T](d.dev, m, k)))
}

func (d deviceVectors[T]) Trace(m spargo.Matrix) (complex128, error) {
	trace, err := gpu.Trace[T](d.dev, m)
	return elem.Widen(trace), err
}

func (d deviceVectors[T]) RowSums(m spargo.Matrix) ([]complex128, error) {
	return conformance.Widened(fetch(gpu.RowSums[T](d.dev, m)))
}

func (d deviceVectors[T]) ColSums(m spargo.Matrix) ([]complex128, error) {
	return conformance.Widened(fetch(gpu.ColSums[T](d.dev, m)))
}

func (d deviceVectors[T]) Negate(m spargo.Matrix) (spargo.Matrix, error) {
	f, err := gpu.NewFunc[T, struct{}](d.dev, conformance.Negation)
	if err != nil {
		return nil, err
	}
	return download(f.Map(m, struct{}{}))
}

func (d deviceVectors[T]) NewAssembler() (conformance.Assembler, error) {
	a, err := d.dev.NewAssembler()
	return deviceAssembler{d.dev, a}, err
}

type deviceAssembler struct {
	dev *gpu.Device
	*gpu.Assembler
}

func (a deviceAssembler) ToCSR(m spargo.Matrix) (spargo.Matrix, error) { return a.Assembler.ToCSR(m) }

func (a deviceAssembler) Afresh(m spargo.Matrix) (spargo.Matrix, error) { return a.dev.ToCSR(m) }
