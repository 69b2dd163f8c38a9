package reference

import (
	"fmt"
	"math"

	"github.com/spargo-la/spargo"
	"github.com/spargo-la/spargo/internal/store"
)

// Check returns an error unless m is a correct result for v, which came from
// Eval, To or Apply. Kind, type and pattern must be v's. Values must be equal
// where the arithmetic is exact, and otherwise within its rounding bound.
func (v *Value) Check(m spargo.Matrix) error {
	got, err := Read(m)
	if err != nil {
		return err
	}
	return v.compare(got, v.allows)
}

// CheckPattern returns an error unless got has v's kind, type and pattern.
func (v *Value) CheckPattern(got *Value) error {
	return v.compare(got, func(Number, complex128) bool { return true })
}

// CheckBits is CheckPattern, and also needs the same bits, or a NaN for a NaN.
func (v *Value) CheckBits(got *Value) error {
	return v.compare(got, func(want Number, got complex128) bool {
		return sameBits(real(want.V), real(got)) && sameBits(imag(want.V), imag(got))
	})
}

// IsExact reports whether Check allows only one value for each finite entry.
func (v *Value) IsExact() bool {
	for _, e := range v.Entries {
		if isFinite(e.V) && v.computed.bound(e.Number) > 0 {
			return false
		}
	}
	return true
}

func sameBits(a, b float64) bool {
	return math.Float64bits(a) == math.Float64bits(b) || math.IsNaN(a) && math.IsNaN(b)
}

func (v *Value) allows(want Number, got complex128) bool {
	switch {
	case isFinite(want.V):
		lo, hi := v.computed.interval(want, v.Type)
		return real(lo) <= real(got) && real(got) <= real(hi) && imag(lo) <= imag(got) && imag(got) <= imag(hi)
	case v.Type.IsComplex() || want.vague: // IEEE 754 does not say which parts of a complex product are NaN
		return !isFinite(got)
	}
	return sameBits(real(want.V), real(got))
}

func (v *Value) compare(got *Value, agree func(want Number, got complex128) bool) error {
	differ := func(format string, args ...any) error {
		return fmt.Errorf("%s\n got %v\nwant %v", fmt.Sprintf(format, args...), got, v)
	}
	switch {
	case got.Kind != v.Kind || got.Type != v.Type || got.Rows != v.Rows || got.Cols != v.Cols:
		return differ("wrong kind, type or shape")
	case len(got.Entries) != len(v.Entries):
		return differ("%d entries, want %d", len(got.Entries), len(v.Entries))
	case v.Kind == store.Fill && !agree(v.Scalar, got.Scalar.V):
		return differ("the constant is %v, want %v", got.Scalar.V, v.Scalar.V)
	}
	for i, want := range v.Entries {
		switch e := got.Entries[i]; {
		case e.Row != want.Row || e.Col != want.Col:
			return differ("entry %d is at (%d, %d), want (%d, %d)", i, e.Row, e.Col, want.Row, want.Col)
		case !agree(want.Number, e.V):
			return differ("(%d, %d) is %v, want %v", e.Row, e.Col, e.V, want.V)
		}
	}
	return nil
}
