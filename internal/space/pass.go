package space

import (
	"math"

	"github.com/spargo-la/spargo/internal/step"
)

// Term is a vector times a scalar. If the scalar is 0, the vector is not read.
type Term struct {
	vector *Vector
	by     Scalar
}

// Times returns the term c·v.
func (v *Vector) Times(c Scalar) Term { return Term{v, c} }

// Set makes y the sum of the terms, of which the first two may be y.
func (s *Space) Set(y *Vector, terms ...Term) {
	pair := [2]Term{{y, s.Real(0)}, {y, s.Real(0)}}
	terms = terms[copy(pair[:], terms):]
	s.combine(y, pair[0], pair[1])
	s.Add(y, terms...)
}

// Add adds the terms to y.
func (s *Space) Add(y *Vector, terms ...Term) {
	for _, t := range terms {
		s.combine(y, y.Times(s.Real(1)), t)
	}
}

// Copy sets y = x.
func (s *Space) Copy(y, x *Vector) { s.Set(y, x.Times(s.Real(1))) }

// Rescale sets y = x·to/from, by a ratio that the vectors' type need not hold. If
// from is 0, so is y.
func (s *Space) Rescale(y, x *Vector, from, to float64) {
	switch ratio := to / from; {
	case from == 0:
		s.Set(y)
	case 0x1p-100 < ratio && ratio < 0x1p100:
		s.Set(y, x.Times(s.Real(ratio)))
	default:
		root := s.Real(math.Sqrt(to) / math.Sqrt(from))
		s.Set(y, x.Times(root))
		s.Set(y, y.Times(root))
	}
}

func (s *Space) combine(y *Vector, a, b Term) {
	s.state(step.Statement{Code: step.Combine, Y: &y.operand, X: &a.vector.operand, Z: &b.vector.operand}, y, a.by, b.by)
}

// CopyIf sets y = x unless the condition is 0.
func (s *Space) CopyIf(condition Scalar, y, x *Vector) {
	s.state(step.Statement{Code: step.CopyIf, Y: &y.operand, X: &x.operand}, y, condition, Scalar{})
}

// Multiply sets y[i] = x[i]·z[i].
func (s *Space) Multiply(y, x, z *Vector) {
	s.state(step.Statement{Code: step.Multiply, Y: &y.operand, X: &x.operand, Z: &z.operand}, y, Scalar{}, Scalar{})
}

// Invert sets y[i] = 1/x[i].
func (s *Space) Invert(y, x *Vector) {
	s.state(step.Statement{Code: step.Invert, Y: &y.operand, X: &x.operand}, y, Scalar{}, Scalar{})
}

// Draw fills y with noise, which depends on the seed and on each value's place
// in the whole vector, and on nothing else.
func (s *Space) Draw(y *Vector, seed int) {
	first := uint64((step.Noise(uint64(seed))+1)*0x1p50) + uint64(y.part.First)
	s.state(step.Statement{Code: step.Draw, Y: &y.operand}, y, s.Real(float64(first)), Scalar{})
}

// Dot returns the sum of conj(x[i])·z[i].
func (s *Space) Dot(x, z *Vector) Scalar {
	s.state(step.Statement{Code: step.Dot, X: &x.operand, Z: &z.operand}, x, Scalar{}, Scalar{})
	sum := s.newScalar()
	s.sums++
	s.pass.Statements[len(s.pass.Statements)-1].Result = sum.operand.Register
	return sum
}

// ApplyDot sets y = op·x and returns Dot(x, y).
func (s *Space) ApplyDot(op Operator, y, x *Vector) Scalar {
	if op.user == nil || !s.device.Fuses(op.user, x.Len) {
		op.Apply(s, y, x)
		return s.Dot(x, y)
	}
	s.Flush()
	sum := s.Dot(x, y)
	s.product = op.user
	return sum
}

// state adds a statement over vectors like v to the pass, or begins another if it cannot join this one.
func (s *Space) state(st step.Statement, v *Vector, a, b Scalar) {
	otherLength := v.Len != s.pass.Len
	if s.sums > 0 && s.group != nil { // ranks must sum together, and so go by what all of them know
		otherLength = v.root() != s.swept
	}
	if otherLength || len(s.pass.Instructions) > 0 || s.product != nil || max(a.serial, b.serial) > s.passFrom || s.sums == mostSums {
		s.Flush()
	}
	st.A, st.B = s.use(a), s.use(b)
	s.swept, s.pass.Len, s.pass.Statements = v.root(), v.Len, append(s.pass.Statements, st)
}

// These bound the registers and records that one pass fills.
const (
	mostSums         = 64
	mostInstructions = 64
)

// Flush starts the work that has been gathered.
func (s *Space) Flush() {
	if s.group != nil && s.sums > 0 {
		s.sumOverRanks()
	}
	s.run()
	s.passFrom = s.made
}

func (s *Space) run() {
	if len(s.pass.Statements)+len(s.pass.Instructions) == 0 {
		return
	}
	for i := range s.pass.Instructions {
		if in := &s.pass.Instructions[i]; in.Code == step.Record {
			in.Result = s.recorded
			s.recorded++
		}
	}
	err := s.device.Run(&s.pass, s.product)
	s.dropPass()
	s.Check(err)
	if s.recorded > step.MostRecords-mostInstructions-mostSums {
		s.fetch()
	}
}

func (s *Space) dropPass() {
	s.pass.Statements, s.pass.Instructions, s.product, s.sums = s.pass.Statements[:0], s.pass.Instructions[:0], nil, 0
}

// sumOverRanks runs the statements, and leaves a pass that puts the totals of
// their sums in place before it runs the instructions.
func (s *Space) sumOverRanks() {
	s.later, s.pass.Instructions = append(s.later[:0], s.pass.Instructions...), s.pass.Instructions[:0]
	var space [mostSums]uint8
	registers := space[:0]
	for _, st := range s.pass.Statements {
		if st.Code == step.Dot {
			registers = append(registers, st.Result)
			s.pass.Instructions = append(s.pass.Instructions, step.Instruction{Code: step.Record, A: step.Operand{Register: st.Result, Factor: 1}})
		}
	}
	s.run()
	s.fetch()
	earlier := len(s.records) - len(registers)
	totals := s.records[earlier:]
	s.records = s.records[:earlier]
	s.sum(totals)
	for i, total := range totals {
		s.pass.Instructions = append(s.pass.Instructions, step.Instruction{Code: step.Add, A: step.Operand{Factor: total}, Result: int(registers[i])})
	}
	s.pass.Instructions = append(s.pass.Instructions, s.later...)
}
