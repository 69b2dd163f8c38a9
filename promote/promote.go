// Package promote names Spargo's element types and says which type a mix of
// them yields.
//
// A result has the widest precision among its operands and is complex if any
// operand is. The rule looks at types only, never at values or emptiness.
package promote

import (
	"fmt"

	"github.com/x448/float16"
)

// Element is the set of types that a matrix or vector can hold. float16 is
// storage only: it is computed in float32 and rounded once.
type Element interface {
	float16.Float16 | float32 | float64 | complex64 | complex128
}

// Number is the set of types that Go computes in: all of Element but float16.
type Number interface {
	float32 | float64 | complex64 | complex128
}

// Type identifies an element type at run time.
type Type uint8

// The element types. Neutral and NeutralComplex belong to identities, zeros
// and scalars, which are held in double precision but widen nothing.
const (
	Neutral Type = iota
	NeutralComplex
	Float16
	Float32
	Float64
	Complex64
	Complex128
)

// Of returns the Type of T.
func Of[T Element]() Type {
	switch any((*T)(nil)).(type) {
	case *float16.Float16:
		return Float16
	case *float32:
		return Float32
	case *float64:
		return Float64
	case *complex64:
		return Complex64
	default:
		return Complex128
	}
}

// Result returns the type of an operation on operands of the given types.
// With no operands it is Neutral.
func Result(types ...Type) Type {
	precision, isComplex := Neutral, false
	for _, t := range types {
		precision = max(precision, t.Real())
		isComplex = isComplex || t.IsComplex()
	}
	switch {
	case !isComplex:
		return precision
	case precision == Neutral:
		return NeutralComplex
	case precision == Float64:
		return Complex128
	default:
		return Complex64
	}
}

// IsComplex reports whether t has an imaginary part.
func (t Type) IsComplex() bool {
	return t == NeutralComplex || t == Complex64 || t == Complex128
}

// Real returns the type of t's real part, which is also its precision.
func (t Type) Real() Type {
	switch t {
	case NeutralComplex:
		return Neutral
	case Complex64:
		return Float32
	case Complex128:
		return Float64
	default:
		return t
	}
}

var names = [...]string{"neutral", "neutral complex", "float16", "float32", "float64", "complex64", "complex128"}

// String returns the type's name, such as "complex64".
func (t Type) String() string {
	if int(t) >= len(names) {
		return fmt.Sprintf("Type(%d)", uint8(t))
	}
	return names[t]
}
