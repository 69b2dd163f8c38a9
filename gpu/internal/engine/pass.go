package engine

import (
	"math"
	"slices"

	"github.com/spargo-la/spargo/gpu/internal/kernels"
	"github.com/spargo-la/spargo/internal/elem"
	"github.com/spargo-la/spargo/internal/step"
	"github.com/spargo-la/spargo/internal/store"
)

// What one launch takes, from pass.cu and pass.cuh.
const (
	launchStatements   = 16
	launchInstructions = 32
	tileBytes          = 32 * kernels.Block
)

// Machine runs passes on a GPU.
type Machine struct {
	*Holding
	state, parts store.Array
	backwards    bool // passes alternate, so that each starts with what the last left in the cache
}

// NewMachine returns a machine with no records.
func (c *Call) NewMachine() *Machine {
	m := &Machine{state: c.zeroed(16 * (step.Registers + step.MostRecords + 1)), parts: c.alloc(16 * launchStatements * c.residentBlocks())}
	m.Holding = c.Hold("solver", &store.Matrix{Val: m.state, Idx: m.parts})
	return m
}

// Records fills dst with the first records.
func (m *Machine) Records(c *Call, dst []complex128) {
	c.Read(store.Host(dst), skip(m.state, 16*step.Registers))
}

// Run queues a pass.
func (m *Machine) Run(c *Call, p *step.Pass) {
	list := p.Statements
	for ; len(list) > launchStatements; list = list[launchStatements:] {
		m.sweep(c, p, list[:launchStatements], nil)
	}
	m.finish(c, p, func(first program) { m.sweep(c, p, list, first) })
}

// RunWithProduct is Run for a pass with one statement, a Dot whose Z is first set
// to alpha·a·X. a is a Kronecker sum, or if that is nil a Sliced matrix.
func (m *Machine) RunWithProduct(c *Call, p *step.Pass, alpha complex128, a *store.Matrix, sum *step.KronSum) {
	s, k := p.Statements[0], typed{c, p.Type}
	m.backwards = false
	m.finish(c, p, func(first program) {
		if sum != nil {
			tiles, args := k.tileKronSum(*sum, 1)
			c.launch(k.mixed(kernels.KronSumDot, sum.Left, "apply_kron_sum_dot"), min(tiles, 3*c.info.Processors),
				m.state, m.parts, s.Z, alpha, s.X, args, int(s.Result), first)
			return
		}
		run, blocks := k.slicedGrid(a, 0)
		c.launch(k.mixed(kernels.SlicedDot, a, "sliced_spmv_dot"), min(blocks, 5*c.info.Processors),
			m.state, m.parts, s.Z, alpha, sliced{a}, s.X, run, int(s.Result), first)
	})
}

// finish gives a pass's first instructions to its last launch, and runs the rest.
func (m *Machine) finish(c *Call, p *step.Pass, launch func(first program)) {
	first := min(len(p.Instructions), launchInstructions)
	launch(p.Instructions[:first])
	for rest := range slices.Chunk(p.Instructions[first:], launchInstructions) {
		m.sweep(c, p, nil, rest)
	}
}

func (m *Machine) sweep(c *Call, p *step.Pass, s statements, instructions program) {
	blocks, n := 1, 0
	if len(s) > 0 && p.Len > 0 {
		blocks, n = min(ceilDiv(p.Len*elem.Size(p.Type), tileBytes), 4*c.info.Processors), p.Len
		m.backwards = !m.backwards
	}
	ends := len(instructions) > 0 || slices.ContainsFunc(s, func(s step.Statement) bool { return s.Code == step.Dot })
	c.launch(typed{c, p.Type}.kernel(kernels.Pass, "run_pass"), blocks, m.state, m.parts, n, m.backwards, ends, s, instructions)
}

// statements and program are passed to kernels as Statements and Program.
type (
	statements []step.Statement
	program    []step.Instruction
)

func (c *Call) packStatements(list statements) {
	const words = 8
	c.args = append(c.args, uint64(len(list)))
	for _, s := range list {
		c.packVector(s.Y)
		c.packVector(s.X)
		c.packVector(s.Z)
		c.packOperation(uint8(s.Code), s.A, s.B, int(s.Result))
	}
	c.args = append(c.args, make([]uint64, words*(launchStatements-len(list)))...)
}

func (c *Call) packProgram(list program) {
	const words = 5
	c.args = append(c.args, uint64(len(list)))
	for _, in := range list {
		c.packOperation(uint8(in.Code), in.A, in.B, in.Result)
	}
	c.args = append(c.args, make([]uint64, words*(launchInstructions-len(list)))...)
}

func (c *Call) packVector(v *step.Vector) {
	if c.args = append(c.args, 0); v != nil {
		c.Use(v.Owner.(*Holding))
		c.args[len(c.args)-1] = uint64(address(v.Values))
	}
}

func (c *Call) packOperation(code uint8, a, b step.Operand, result int) {
	bits := math.Float64bits
	c.args = append(c.args, bits(real(a.Factor)), bits(imag(a.Factor)), bits(real(b.Factor)), bits(imag(b.Factor)),
		uint64(code)|uint64(a.Register)<<8|uint64(b.Register)<<16|uint64(result)<<32)
}
