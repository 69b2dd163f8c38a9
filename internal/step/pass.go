package step

import (
	"github.com/spargo-la/spargo/internal/store"
	"github.com/spargo-la/spargo/promote"
)

// A pass runs on a machine, which keeps scalars in registers on the device and
// has a list of records for the host to read. The codes and limits in this file
// are also those of pass.cuh.
const (
	Registers   = 256 // of which register 0 always holds 1
	MostRecords = 4096
)

// Pass is one sweep over vectors of equal length, then some scalar arithmetic.
// No statement uses a sum from the same pass.
type Pass struct {
	Type         promote.Type
	Len          int
	Statements   []Statement
	Instructions []Instruction
}

// Vector is an operand of a pass.
type Vector struct {
	Values store.Array
	Owner  store.Owner // nil on the host
}

// Operand is a register times a factor.
type Operand struct {
	Register uint8
	Factor   complex128
}

// Statement is an operation on vectors. Y may be X or Z.
type Statement struct {
	Code    StatementCode
	Y, X, Z *Vector
	A, B    Operand
	Result  uint8 // the register for a sum
}

// StatementCode says what a Statement does.
type StatementCode uint8

// The statements.
const (
	Combine  StatementCode = iota // Y = A·X + B·Z, where a vector is not read if its scalar is 0
	Multiply                      // Y = X∘Z
	Invert                        // Y = 1/X
	Draw                          // Y[i] = Noise(A + i)
	CopyIf                        // Y = X, unless A is 0
	Dot                           // Result = Σ conj(X)·Z, in double precision
)

// Noise returns a number in [−1, 1) that looks random, by SplitMix64.
func Noise(i uint64) float64 {
	i = (i + 1) * 0x9e3779b97f4a7c15
	i = (i ^ i>>30) * 0xbf58476d1ce4e5b9
	i = (i ^ i>>27) * 0x94d049bb133111eb
	return float64(int64(i^i>>31)>>11) * 0x1p-52
}

// Instruction is an operation on scalars.
type Instruction struct {
	Code   InstructionCode
	A, B   Operand
	Result int // a register, or for Record a position
}

// InstructionCode says what an Instruction does.
type InstructionCode uint8

// The instructions. Less and Min look at real parts alone.
const (
	Add InstructionCode = iota
	Mul
	Div    // A/B, or 0 if B is 0, so that work past a breakdown stays finite
	Real   // of A
	Sqrt   // of A's real part, or 0 if that is negative
	Hypot  // √(|A|² + |B|²)
	Less   // 1 or 0
	Min    // A unless B is less
	If     // B, or 0 if A is 0
	Record // A
)
