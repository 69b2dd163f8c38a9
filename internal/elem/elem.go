// Package elem holds what kernels and the planner need to know about element
// types beyond promotion: sizes, rounding and conversion.
package elem

import (
	"math"

	"github.com/x448/float16"

	"github.com/spargo-la/spargo/promote"
)

// Number is the set of types that arithmetic is done in. It leaves out
// float16.Float16, a uint16 on which Go's operators compile and are wrong.
type Number = promote.Number

// Size returns the bytes that one value of a stored type takes.
func Size(t promote.Type) int {
	return [...]int{promote.Float16: 2, promote.Float32: 4, promote.Float64: 8, promote.Complex64: 8, promote.Complex128: 16}[t]
}

// IsNeutral reports whether t has no precision of its own.
func IsNeutral(t promote.Type) bool { return t.Real() == promote.Neutral }

// Stored returns the type that holds t in an array: double precision for the
// neutral types, otherwise t.
func Stored(t promote.Type) promote.Type {
	if IsNeutral(t) {
		return promote.Result(t, promote.Float64)
	}
	return t
}

// Computed returns the type that arithmetic on t is done in.
func Computed(t promote.Type) promote.Type {
	return promote.Result(Stored(t), promote.Float32)
}

// Holds reports whether wide keeps every value of type t.
func Holds(wide, t promote.Type) bool { return promote.Result(wide, t) == wide }

// Round returns the value of type t nearest to c.
func Round(c complex128, t promote.Type) complex128 {
	if !t.IsComplex() {
		c = complex(real(c), 0)
	}
	switch t.Real() {
	case promote.Float16:
		return complex(float64(Half(real(c)).Float32()), 0)
	case promote.Float32:
		return complex128(complex64(c))
	default:
		return c
	}
}

// Half returns the float16 nearest to v.
func Half(v float64) float16.Float16 {
	// Rounding to nearest twice can miss; rounding first to an odd float32 cannot.
	f := float32(v)
	if bits := math.Float32bits(f); float64(f) != v && bits&1 == 0 && !math.IsNaN(v) {
		if math.Abs(float64(f)) > math.Abs(v) {
			bits--
		} else {
			bits++
		}
		f = math.Float32frombits(bits)
	}
	return float16.Fromfloat32(f)
}

// Widen returns v as a complex128.
func Widen[T promote.Element](v T) complex128 {
	switch v := any(v).(type) {
	case float16.Float16:
		return complex(float64(v.Float32()), 0)
	case float32:
		return complex(float64(v), 0)
	case float64:
		return complex(v, 0)
	case complex64:
		return complex128(v)
	default:
		return v.(complex128)
	}
}

// Narrow returns the T nearest to c; a real T takes the real part.
func Narrow[T promote.Element](c complex128) (v T) {
	switch p := any(&v).(type) {
	case *float16.Float16:
		*p = Half(real(c))
	case *float32:
		*p = float32(real(c))
	case *float64:
		*p = real(c)
	case *complex64:
		*p = complex64(c)
	case *complex128:
		*p = c
	}
	return v
}

// Mul returns a·b. A factor with no imaginary part counts as real, so that it
// does not turn an infinity in the other into NaN.
func Mul(a, b complex128) complex128 {
	switch {
	case imag(a) == 0 && imag(b) == 0:
		return complex(real(a)*real(b), 0)
	case imag(a) == 0:
		return complex(real(a)*real(b), real(a)*imag(b))
	case imag(b) == 0:
		return Mul(b, a)
	default:
		return a * b
	}
}

// Same is equality in which a NaN equals a NaN.
func Same(a, b complex128) bool {
	samePart := func(x, y float64) bool { return x == y || math.IsNaN(x) && math.IsNaN(y) }
	return samePart(real(a), real(b)) && samePart(imag(a), imag(b))
}
