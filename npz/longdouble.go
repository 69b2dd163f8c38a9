package npz

import (
	"encoding/binary"
	"math"
	"math/big"
	"slices"
)

// A long double is x86's 80 bits and then padding, which may be any junk. Other
// processors keep an IEEE quadruple under the same dtype. Both have this exponent.
const longBias, longSpecial = 16383, 0x7fff

// fromLongDoubles rounds x86's long doubles, and refuses what looks like others.
func (x *array) fromLongDoubles(dst []float64, src []byte) {
	const foreign = "its long doubles are not x86's; save the matrix as float64 or complex128"
	size := len(src) / len(dst)
	for e := range dst {
		mantissa, head := binary.LittleEndian.Uint64(src[e*size:]), int(binary.LittleEndian.Uint16(src[e*size+8:]))
		var v float64
		switch exponent := head & longSpecial; {
		case mantissa == 0 && exponent == 0:
		case mantissa>>63 == 0 || exponent == 0:
			x.check(malformed(foreign))
		case exponent == longSpecial && mantissa<<1 == 0:
			v = math.Inf(1)
		case exponent == longSpecial:
			v = math.NaN()
		case exponent-longBias < -1022: // Ldexp would round a second time
			v, _ = new(big.Float).SetMantExp(new(big.Float).SetUint64(mantissa), exponent-longBias-63).Float64()
		default:
			v = math.Ldexp(float64(mantissa), exponent-longBias-63)
			x.require(!math.IsInf(v, 0), "it has a long double beyond the range of a float64, or not x86's")
		}
		dst[e] = math.Copysign(v, float64(-(head >> 15)))
	}
	x.require(size != 16 || areOrdinary(dst) || !couldBeQuadruples(src), foreign)
}

// areOrdinary reports whether values are neither all zero nor any of them
// extreme. Quadruples misread as x86's very seldom are.
func areOrdinary(values []float64) bool {
	return slices.ContainsFunc(values, func(v float64) bool { return v != 0 }) &&
		!slices.ContainsFunc(values, func(v float64) bool {
			_, exponent := math.Frexp(v)
			return max(exponent, -exponent) > 128
		})
}

// couldBeQuadruples reports whether src, read so, is within a float64's range and not all zero.
func couldBeQuadruples(src []byte) (nonzero bool) {
	for b := range slices.Chunk(src, 16) {
		high := binary.LittleEndian.Uint64(b[8:]) << 1
		if high|binary.LittleEndian.Uint64(b) == 0 {
			continue
		}
		if exponent := int(high >> 49); exponent != longSpecial && max(exponent-longBias, longBias-exponent) > 1074 {
			return false
		}
		nonzero = true
	}
	return nonzero
}
