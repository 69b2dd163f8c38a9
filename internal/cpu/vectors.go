package cpu

import (
	"github.com/spargo-la/spargo/internal/par"
	"github.com/spargo-la/spargo/internal/step"
	"github.com/spargo-la/spargo/internal/store"
	"github.com/spargo-la/spargo/promote"
)

// Multiply sets y[i] = x[i]·z[i]. y may be x or z.
func (Device) Multiply(y, x, z *store.Matrix) { runAlone(step.Multiply, y, x, z) }

// Dot returns the sum of conj(x[i])·z[i], in double precision.
func (Device) Dot(x, z *store.Matrix) complex128 { return runAlone(step.Dot, x, x, z) }

// runAlone runs a pass of one statement, and returns its sum if it has one.
func runAlone(code step.StatementCode, y, x, z *store.Matrix) complex128 {
	var m Machine
	s := step.Statement{Code: code, Y: &step.Vector{Values: y.Val}, X: &step.Vector{Values: x.Val}, Z: &step.Vector{Values: z.Val}, Result: 1}
	m.Run(&step.Pass{Type: y.Type, Len: y.Len, Statements: []step.Statement{s}})
	return m.registers[s.Result]
}

// Norm1 returns the sum of the magnitudes of x's values, in double precision. It
// works in parts of a fixed size, so that the result does not depend on the threads.
func (Device) Norm1(x *store.Matrix) float64 {
	const size = 1 << 11
	parts := make([]complex128, (x.Len+size-1)/size)
	par.For(len(parts), size, func(lo, hi int) {
		var s scratch
		defer s.release()
		buffer := borrow[float64](&s, size)
		for p := lo; p < hi; p++ {
			magnitudes := buffer[:min(size, x.Len-p*size)]
			convert(values{store.Host(magnitudes), promote.Float64}, valuesOf(x).slice(p*size, p*size+len(magnitudes)), step.Magnitude)
			parts[p] = reduce(magnitudes, 1, step.Sum, 1)
		}
	})
	return real(step.Sum.Combine(parts))
}
