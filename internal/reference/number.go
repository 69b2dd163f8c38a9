package reference

import (
	"math"
	"math/bits"

	"github.com/spargo-la/spargo/internal/elem"
	"github.com/spargo-la/spargo/promote"
)

// Number is a value together with a bound on how far a correct evaluation can
// stray from it. It is a sum of terms, each a product of inputs, and the bound
// holds however those are associated, distributed or fused, as long as nothing
// overflows or underflows. The zero Number is an absent entry.
type Number struct {
	V         complex128
	size      float64 // bounds the sum of |re| + |im| over the terms
	unit      float64 // a power of two that divides every term
	slack     float64 // what is unknown because a Convert could round either way
	terms     float64
	roundings int32 // the most that one term suffers before it is added
	vague     bool  // it is not finite, but the order decides between NaN and Inf
}

// Exact returns an input value.
func Exact(v complex128) Number {
	// Neutral inputs are held in double precision, so they may be rounded once.
	return Number{V: v, size: norm(v), unit: min(lowestBit(real(v)), lowestBit(imag(v))), terms: 1, roundings: 1}
}

func norm(v complex128) float64 { return math.Abs(real(v)) + math.Abs(imag(v)) }

func isFinite(v complex128) bool { return norm(v) <= math.MaxFloat64 }

func lowestBit(v float64) float64 {
	if v == 0 || !isFinite(complex(v, 0)) {
		return math.Inf(1)
	}
	fraction, exponent := math.Frexp(math.Abs(v))
	return math.Ldexp(1, exponent-53+bits.TrailingZeros64(uint64(fraction*(1<<53))))
}

func (a Number) plus(b Number) Number {
	switch {
	case a.terms == 0:
		return b
	case b.terms == 0:
		return a
	}
	return Number{V: a.V + b.V, size: a.size + b.size, unit: min(a.unit, b.unit), slack: a.slack + b.slack,
		terms: a.terms + b.terms, roundings: max(a.roundings, b.roundings), vague: a.vague || b.vague}
}

func (a Number) times(b Number) Number {
	if a.terms == 0 || b.terms == 0 {
		return Number{}
	}
	v := a.V * b.V
	if imag(a.V) == 0 && imag(b.V) == 0 {
		v = complex(real(a.V)*real(b.V), 0)
	}
	// (1 − 2)·Inf is −Inf, but 1·Inf − 2·Inf is NaN.
	spreads := func(sum, other Number) bool { return (sum.terms > 1 || sum.slack > 0) && !isFinite(other.V) }
	return Number{V: v, size: a.size * b.size, unit: a.unit * b.unit, slack: a.slack*b.size + b.slack*a.size,
		terms: a.terms * b.terms, roundings: a.roundings + b.roundings + 2, // a complex product rounds twice
		vague: a.vague || b.vague || spreads(a, b) || spreads(b, a)}
}

// arithmetic is the precision that an expression is computed in.
type arithmetic struct {
	bits int // of the significand
	// applied says that the expression acts on vectors, and need not be formed.
	applied bool
	// undecided is set when the rules allow more than one pattern.
	undecided *bool
}

func bitsOf(t promote.Type) int {
	if t == promote.Float16 || t == promote.Float32 || t == promote.Complex64 {
		return 24
	}
	return 53
}

// bound returns how far a correct result can be from a finite n.V. That is zero
// if every partial sum fits the significand, and otherwise Higham's γ bound for
// the result and for n.V itself.
func (p arithmetic) bound(n Number) float64 {
	if n.slack == 0 && (n.size == 0 || n.size < n.unit*float64(uint64(1)<<p.bits)) {
		return 0
	}
	steps := (n.terms + float64(n.roundings) + 1) * (1/float64(uint64(1)<<p.bits) + 0x1p-53)
	if steps >= 1 {
		return math.Inf(1)
	}
	return n.slack + n.size*steps/(1-steps)
}

// interval returns, part by part, the least and greatest values of type t that
// a correct result can round to.
func (p arithmetic) interval(n Number, t promote.Type) (lo, hi complex128) {
	e := p.bound(n)
	return elem.Round(n.V-complex(e, e), t), elem.Round(n.V+complex(e, e), t)
}

// round returns n in type t as a new input, since nothing moves across a Convert.
func (p arithmetic) round(n Number, t promote.Type) Number {
	if n.terms == 0 || !isFinite(n.V) {
		return n
	}
	lo, hi := p.interval(n, t)
	if !isFinite(lo) || !isFinite(hi) {
		*p.undecided = true
	}
	r := Exact(elem.Round(n.V, t))
	r.slack = norm(hi - lo)
	r.size += r.slack
	return r
}

// part returns v, the real or imaginary part of a complex n.
func (p arithmetic) part(n Number, v float64) Number {
	switch {
	case n.terms == 1 && n.roundings == 1 && n.slack == 0: // an input
		return Exact(complex(v, 0))
	case !isFinite(n.V): // either part may yet be finite
		*p.undecided = true
	}
	n.V = complex(v, 0)
	return n
}

// isAtMost reports whether |n| ≤ tol.
func (p arithmetic) isAtMost(n Number, tol float64) bool {
	if !isFinite(n.V) {
		return false
	}
	abs := math.Hypot(real(n.V), imag(n.V))
	if e := p.bound(n); e > 0 && math.Abs(abs-tol) <= 2*e {
		*p.undecided = true
	}
	return abs <= tol
}
