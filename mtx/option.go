package mtx

import "github.com/spargo-la/spargo/internal/fault"

// Option asks Write for a symmetry or a field, at most one of each. A matrix
// that does not have it exactly is spargo.ErrData, and nothing is written.
type Option uint8

// The options. A symmetry sums duplicates and writes the lower triangle.
const (
	// Symmetric is for a matrix that equals its transpose.
	Symmetric Option = iota + 1
	// SkewSymmetric is for a matrix that equals its negated transpose.
	SkewSymmetric
	// Hermitian is for a matrix that equals its adjoint. A real one is written
	// as symmetric, as the format requires.
	Hermitian
	// Integer is for a matrix whose values are whole numbers.
	Integer
	// Pattern is for a matrix whose entries are all 1. It writes positions
	// only, so a dense matrix is written as coordinates, without its zeros.
	Pattern
)

var (
	optionSymmetry = map[Option]symmetry{Symmetric: symmetric, SkewSymmetric: skewSymmetric, Hermitian: hermitian}
	optionField    = map[Option]field{Integer: integerField, Pattern: patternField}
)

// apply sets the symmetry and the field that options ask for.
func (h *header) apply(options []Option) {
	for _, o := range options {
		s, isSymmetry := optionSymmetry[o]
		f, isField := optionField[o]
		switch {
		case isSymmetry && (h.symmetry == general || h.symmetry == s):
			h.symmetry = s
		case isField && (h.field == realField || h.field == f):
			h.field = f
		default:
			fault.Raise(fault.ErrData, "the options must be at most one symmetry and one field")
		}
	}
	if h.field == patternField && h.symmetry == skewSymmetric {
		fault.Raise(fault.ErrData, "a pattern cannot be skew-symmetric")
	}
}
