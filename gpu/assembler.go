package gpu

import (
	"github.com/spargo-la/spargo"
	"github.com/spargo-la/spargo/gpu/internal/engine"
	"github.com/spargo-la/spargo/internal/elem"
	"github.com/spargo-la/spargo/internal/expr"
	"github.com/spargo-la/spargo/internal/plan"
	"github.com/spargo-la/spargo/promote"
)

// Assembler is spargo.Assembler on a device. It serves one goroutine at a time.
type Assembler struct {
	holding *engine.Holding
	plan    plan.Assembler
}

// NewAssembler returns an assembler that has analysed nothing yet.
func (d *Device) NewAssembler() (a *Assembler, err error) {
	err = d.do(func(c *engine.Call) { a = &Assembler{holding: c.Hold("assembler")} })
	return a, err
}

// ToCSR returns what Device.ToCSR does, and analyses only the patterns that
// have changed since the last call. Of a host operand that came from WithValues,
// only the values are uploaded.
func (a *Assembler) ToCSR(m spargo.Matrix) (result *Matrix, err error) {
	n := expr.Of(m)
	err = a.held().Do(func(c *engine.Call) {
		result = own(c, a.plan.ToCSR(c, n, elem.Stored(n.Elem)))
		c.Rehold(a.holding, a.plan.Held()...)
	})
	return result, err
}

// Close lets go of the analysis. Results stay valid.
func (a *Assembler) Close() error { return a.held().Close() }

func (a *Assembler) held() *engine.Holding {
	if a == nil {
		return nil
	}
	return a.holding
}

// WithValues returns a matrix that shares m's pattern and has a copy of v as its
// values, in the order in which m stores them. Another length is spargo.ErrData.
func WithValues[T promote.Element](m *Matrix, v *Vector[T]) (result *Matrix, err error) {
	err = v.held().Do(func(c *engine.Call) {
		n := expr.Of(m)
		plan.Check(n)
		result = own(c, plan.WithValues(c, c.Load(n.Stored), v.values))
	})
	return result, err
}
