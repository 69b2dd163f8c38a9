package space

import "github.com/spargo-la/spargo/internal/step"

// Scalar is a number that the host has not seen. Registers are reused in turn, so
// one that is not a constant lasts only until 255 more are made: an iteration may
// use those of the last, but must work out afresh what it carries further.
type Scalar struct {
	space   *Space
	operand step.Operand
	serial  int // 0 for a constant
}

// Const returns a constant.
func (s *Space) Const(c complex128) Scalar { return Scalar{space: s, operand: step.Operand{Factor: c}} }

// Real returns a real constant.
func (s *Space) Real(v float64) Scalar { return s.Const(complex(v, 0)) }

// Record adds scalars to those that Records returns.
func (s *Space) Record(values ...Scalar) {
	for _, v := range values {
		s.instruct(step.Instruction{Code: step.Record, A: s.use(v)})
	}
}

func (s *Space) newScalar() Scalar {
	s.made++
	return Scalar{s, step.Operand{Register: uint8(1 + s.made%(step.Registers-1)), Factor: 1}, s.made}
}

func (s *Space) use(v Scalar) step.Operand {
	if v.serial != 0 && (v.space != s || s.made-v.serial >= step.Registers-1) {
		panic("spargo: a scalar's register was reused")
	}
	return v.operand
}

func (s *Space) instruct(in step.Instruction) {
	if s.pass.Instructions = append(s.pass.Instructions, in); len(s.pass.Instructions) == mostInstructions {
		s.Flush()
	}
}

func (a Scalar) with(code step.InstructionCode, b Scalar) Scalar {
	s := a.space
	in := step.Instruction{Code: code, A: s.use(a), B: s.use(b)}
	result := s.newScalar()
	in.Result = int(result.operand.Register)
	s.instruct(in)
	return result
}

// Scale returns c·a, at no cost.
func (a Scalar) Scale(c float64) Scalar {
	a.operand.Factor = complex(c*real(a.operand.Factor), c*imag(a.operand.Factor))
	return a
}

// Neg returns −a, at no cost.
func (a Scalar) Neg() Scalar { return a.Scale(-1) }

// Add returns a + b.
func (a Scalar) Add(b Scalar) Scalar { return a.with(step.Add, b) }

// Sub returns a − b.
func (a Scalar) Sub(b Scalar) Scalar { return a.Add(b.Neg()) }

// Mul returns a·b.
func (a Scalar) Mul(b Scalar) Scalar { return a.with(step.Mul, b) }

// Div returns a/b, or 0 if b is 0.
func (a Scalar) Div(b Scalar) Scalar { return a.with(step.Div, b) }

// Inverse returns 1/a, or 0 if a is 0.
func (a Scalar) Inverse() Scalar { return a.space.Real(1).Div(a) }

// Real returns the real part.
func (a Scalar) Real() Scalar { return a.with(step.Real, Scalar{}) }

// Sqrt returns the root of the real part, or 0 if that is negative.
func (a Scalar) Sqrt() Scalar { return a.with(step.Sqrt, Scalar{}) }

// Hypot returns √(|a|² + |b|²).
func (a Scalar) Hypot(b Scalar) Scalar { return a.with(step.Hypot, b) }

// Abs returns |a|.
func (a Scalar) Abs() Scalar { return a.Hypot(Scalar{}) }

// Less returns 1 if a's real part is less than b's, and otherwise 0.
func (a Scalar) Less(b Scalar) Scalar { return a.with(step.Less, b) }

// Min returns b if it is less than a, and otherwise a.
func (a Scalar) Min(b Scalar) Scalar { return a.with(step.Min, b) }

// Max returns b if it is greater than a, and otherwise a.
func (a Scalar) Max(b Scalar) Scalar { return a.Neg().Min(b.Neg()).Neg() }

// If returns a, or 0 if the condition is 0.
func (a Scalar) If(condition Scalar) Scalar { return condition.with(step.If, a) }
