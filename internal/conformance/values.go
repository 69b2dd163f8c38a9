package conformance

import (
	"math"
	"math/rand/v2"

	"github.com/spargo-la/spargo/internal/elem"
	"github.com/spargo-la/spargo/promote"
)

// values names the numbers that a case is made of.
type values string

const (
	dyadic    values = "dyadic"    // small multiples of ½, so that most results are exact
	general   values = "general"   // every bit in use
	nonFinite values = "nonFinite" // dyadic, with NaN and Inf among them
)

// rarity is how many times fewer cases these values get.
func (v values) rarity() int {
	if v == dyadic {
		return 1
	}
	return 2
}

// source makes the bulk of a case, which would be slow to draw through rapid.
type source struct {
	*rand.Rand
	values values
}

func newSource(seed uint64, v values) source { return source{rand.New(rand.NewPCG(seed, 0)), v} }

func (s source) real() float64 {
	if s.values == general { // away from zero, so that long products do not underflow
		return math.Ldexp(1+s.Float64(), s.IntN(4)-2) * float64(1-2*s.IntN(2))
	}
	return [...]float64{1, -1, 2, -2, 3, -3, 0.5, -0.5, 1.5, -1.5}[s.IntN(10)]
}

// finite returns a value of type t. Some are zero, and some complex ones are real.
func (s source) finite(t promote.Type) complex128 {
	switch {
	case s.IntN(8) == 0:
		return 0
	case s.IntN(8) == 0:
		return elem.Round(complex(s.real(), 0), t)
	}
	return elem.Round(complex(s.real(), s.real()), t)
}

// value returns one of n values of type t. Where they need not be finite, about
// one of the n is not, so that it does not swamp the result.
func (s source) value(t promote.Type, n int) complex128 {
	if s.values == nonFinite && s.IntN(n+3) == 0 {
		return complex([...]float64{math.NaN(), math.Inf(1), math.Inf(-1)}[s.IntN(3)], 0)
	}
	return s.finite(t)
}

func (s source) cells(t promote.Type, n int) []complex128 {
	cells := make([]complex128, n)
	for i := range cells {
		cells[i] = s.value(t, n)
	}
	return cells
}
