package spargo

import (
	"github.com/spargo-la/spargo/csr"
	"github.com/spargo-la/spargo/internal/cpu"
	"github.com/spargo-la/spargo/internal/expr"
	"github.com/spargo-la/spargo/internal/fault"
	"github.com/spargo-la/spargo/internal/plan"
	"github.com/spargo-la/spargo/promote"
)

// Assembler is for computing one expression again and again with new values.
// The zero value is ready to use. It serves one goroutine at a time.
type Assembler[T promote.Element] struct{ plan plan.Assembler }

// ToCSR returns what [ToCSR] does. The first call analyses the patterns. In later
// calls, triplets, sums, products and transposes over the same patterns only
// compute values: nothing is sorted, and results share their indices. Where a
// pattern has changed, it is analysed again.
//
// Give an operand new values with its WithValues method. The assembler keeps
// operands' index slices, which must not be changed, but not their values.
func (a *Assembler[T]) ToCSR(m Matrix) (_ *csr.Matrix[T], err error) {
	defer fault.Catch(&err)
	return expr.Wrap[csr.Matrix[T]](a.plan.ToCSR(cpu.Device{}, expr.Of(m), promote.Of[T]())), nil
}
