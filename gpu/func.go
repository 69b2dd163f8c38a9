package gpu

import (
	"reflect"

	"github.com/spargo-la/spargo"
	"github.com/spargo-la/spargo/gpu/internal/engine"
	"github.com/spargo-la/spargo/gpu/internal/kernels"
	"github.com/spargo-la/spargo/internal/expr"
	"github.com/spargo-la/spargo/internal/fault"
	"github.com/spargo-la/spargo/internal/plan"
	"github.com/spargo-la/spargo/internal/store"
	"github.com/spargo-la/spargo/promote"
)

// Func is an elementwise function of values of type T, with parameters of type
// P, compiled for one device. It is safe for many goroutines. Its code belongs
// to the device, so it has nothing to close.
type Func[T promote.Element, P any] struct {
	dev  *Device
	code *kernels.Function
}

// NewFunc compiles a C expression of the row i, the column j, the value v and
// the parameters p, such as "v * exp(-p.Rate * abs(i - j))". Complex values mix
// freely with real ones, and 2i is imaginary. The file docs/functions.md has the
// language in full. Asking again for the same expression and types compiles nothing.
//
// P is made of numbers, bools, arrays and structs; use struct{} for no
// parameters. A pointer of any kind in P is spargo.ErrType. A mistake in the
// expression, such as a complex result for a real T, is ErrCompile.
func NewFunc[T promote.Element, P any](dev *Device, expression string) (*Func[T, P], error) {
	code, err := kernels.NewFunction(expression, promote.Of[T](), reflect.TypeFor[P]())
	if err != nil {
		return nil, err
	}
	if err := dev.do(func(c *engine.Call) { c.LoadFunction(code) }); err != nil {
		return nil, err
	}
	return &Func[T, P]{dev, code}, nil
}

var errNoFunc = fault.New(fault.ErrData, "a Func is nil or was not made by NewFunc")

// Map computes m on the device in type T, and applies f to each stored entry.
// It is otherwise like spargo.Map.
func (f *Func[T, P]) Map(m spargo.Matrix, p P) (*Matrix, error) {
	if f == nil || f.code == nil {
		return nil, errNoFunc
	}
	return f.dev.result(func(c *engine.Call) *store.Matrix {
		apply := func(y, x *store.Matrix) { c.Map(f.code, y, x, store.Host([]P{p})) }
		return plan.Map(c, expr.Of(m), promote.Of[T](), apply)
	})
}

// MapVec sets y[i] to f of x[i], with j = 0. y may be x. Unequal lengths are
// spargo.ErrShape.
func (f *Func[T, P]) MapVec(y, x *Vector[T], p P) error {
	if f == nil || f.code == nil {
		return errNoFunc
	}
	return f.dev.do(func(c *engine.Call) {
		out, in := y.in(c), x.in(c)
		plan.CheckMapVec(out, in)
		c.MapVec(f.code, out, in, store.Host([]P{p}))
	})
}
