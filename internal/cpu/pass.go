package cpu

import (
	"math"
	"math/cmplx"
	"slices"

	"github.com/spargo-la/spargo/internal/bulk"
	"github.com/spargo-la/spargo/internal/elem"
	"github.com/spargo-la/spargo/internal/par"
	"github.com/spargo-la/spargo/internal/step"
	"github.com/spargo-la/spargo/internal/store"
)

// chunkBytes of each vector go through all the statements of a pass, and stay in
// the cache between them. Sums are taken chunk by chunk, whatever the threads.
const chunkBytes = 16 << 10

// Machine runs passes on the host. The zero value is ready to use.
type Machine struct {
	Records   []complex128
	registers [step.Registers]complex128
	pass      *step.Pass
	chunks    int
	sums      []complex128 // for each chunk, a sum for each statement
}

// Run runs a pass.
func (m *Machine) Run(p *step.Pass) {
	m.registers[0] = 1
	count := len(p.Statements)
	m.pass, m.chunks = p, (p.Len*elem.Size(p.Type)+chunkBytes-1)/chunkBytes
	m.sums = slices.Grow(m.sums[:0], m.chunks*count)[:m.chunks*count]
	if len(m.sums) > 0 {
		operands{machine: m}.run(p.Len*count/4, m.chunks, (*operands).sweep)
	}
	for i, s := range p.Statements {
		if s.Code == step.Dot {
			m.registers[s.Result] = 0
			for at := i; at < len(m.sums); at += count {
				m.registers[s.Result] += m.sums[at]
			}
		}
	}
	for _, in := range p.Instructions {
		if a := m.value(in.A); in.Code == step.Record {
			m.Records = append(m.Records[:in.Result], a)
		} else {
			m.registers[in.Result] = compute(in.Code, a, m.value(in.B))
		}
	}
}

func (m *Machine) value(o step.Operand) complex128 {
	return elem.Mul(o.Factor, m.registers[o.Register])
}

func compute(code step.InstructionCode, a, b complex128) complex128 {
	switch {
	case code == step.Add:
		return a + b
	case code == step.Mul:
		return elem.Mul(a, b)
	case code == step.Div && b != 0:
		return a / b
	case code == step.Real:
		return complex(real(a), 0)
	case code == step.Sqrt:
		return complex(math.Sqrt(max(real(a), 0)), 0)
	case code == step.Hypot:
		return complex(math.Hypot(cmplx.Abs(a), cmplx.Abs(b)), 0)
	case code == step.Less && real(a) < real(b):
		return 1
	case code == step.Min && real(b) < real(a), code == step.If && a != 0:
		return b
	case code == step.Min:
		return a
	}
	return 0
}

func (o *operands) sweep(piece, pieces int) bool {
	m := o.machine
	k := kernelsOf(m.pass.Type).(sweeper)
	first, end := par.Share(m.chunks, pieces, piece)
	for chunk := first; chunk < end; chunk++ {
		k.sweepChunk(m, chunk)
	}
	return true
}

type sweeper interface{ sweepChunk(m *Machine, chunk int) }

func (kernels[T]) sweepChunk(m *Machine, chunk int) {
	length := chunkBytes / elem.Size(m.pass.Type)
	lo, hi := chunk*length, min((chunk+1)*length, m.pass.Len)
	part := func(v *step.Vector) []T {
		if v == nil {
			return nil
		}
		return store.View[T](v.Values)[lo:hi]
	}
	for i := range m.pass.Statements {
		s := &m.pass.Statements[i]
		y, x, z, a := part(s.Y), part(s.X), part(s.Z), m.value(s.A)
		switch s.Code {
		case step.Combine:
			bulk.Combine(y, a, x, m.value(s.B), z)
		case step.Multiply:
			bulk.Multiply(y, x, z)
		case step.Invert:
			for j, v := range x {
				y[j] = 1 / v
			}
		case step.Draw:
			for j := range y {
				y[j] = elem.Narrow[T](complex(step.Noise(uint64(real(a))+uint64(lo+j)), 0))
			}
		case step.CopyIf:
			if a != 0 {
				copy(y, x)
			}
		case step.Dot:
			m.sums[chunk*len(m.pass.Statements)+i] = bulk.Dot(x, z)
		}
	}
}
