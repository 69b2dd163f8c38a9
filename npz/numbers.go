package npz

import (
	"encoding/binary"
	"math"
	"math/big"
	"unsafe"

	"github.com/spargo-la/spargo/internal/store"
	"github.com/spargo-la/spargo/promote"
)

// valueType returns the element type that holds x's values.
func (x *array) valueType() promote.Type {
	x.require(x.kind != 'S' && x.kind != 'U', "it has text, not numbers")
	for t, d := range dtypes {
		if x.kind == d.kind && x.size == d.size {
			return t
		}
	}
	if x.kind == 'c' {
		return promote.Complex128
	}
	return promote.Float64
}

var dtypes = map[promote.Type]dtype{
	promote.Float16:    {nativeOrder, 'f', 2},
	promote.Float32:    {nativeOrder, 'f', 4},
	promote.Float64:    {nativeOrder, 'f', 8},
	promote.Complex64:  {nativeOrder, 'c', 8},
	promote.Complex128: {nativeOrder, 'c', 16},
}

// values reads x, whose valueType is T.
func values[T promote.Element](x *array) []T {
	var convert func(dst []float64, src []byte)
	switch {
	case x.kind == 'b':
		convert = fromBools
	case x.isInteger():
		convert = fromIntegers[float64](x, "is not an integer that a float64 holds exactly; to round it, save the matrix as float64")
	case x.size == dtypes[promote.Of[T]()].size:
		return load[T](x, nil)
	default:
		convert = x.fromLongDoubles
	}
	return load(x, func(dst []T, src []byte) { convert(store.View[float64](store.Host(dst)), src) })
}

// integers reads an array of indices, offsets or sizes.
func integers[T int32 | int](x *array) []T {
	x.require(x.isInteger() || x.count() == 0, "its type is %v, not an integer", x.dtype)
	if x.kind == 'i' && x.size == int(unsafe.Sizeof(T(0))) {
		return load[T](x, nil)
	}
	return load(x, fromIntegers[T](x, "is out of range"))
}

func fromBools(dst []float64, src []byte) {
	for e, b := range src {
		dst[e] = float64(min(b, 1))
	}
}

type (
	integer interface {
		int8 | int16 | int32 | int64 | uint8 | uint16 | uint32 | uint64
	}
	number interface{ int32 | int | float64 }
)

// fromIntegers returns the conversion of x's elements, which refuses any that it would change.
func fromIntegers[T number](x *array, complaint string) func(dst []T, src []byte) {
	convert := map[dtype]func([]T, []byte) any{
		{0, 'i', 1}: exactly[T, int8], {0, 'i', 2}: exactly[T, int16], {0, 'i', 4}: exactly[T, int32], {0, 'i', 8}: exactly[T, int64],
		{0, 'u', 1}: exactly[T, uint8], {0, 'u', 2}: exactly[T, uint16], {0, 'u', 4}: exactly[T, uint32], {0, 'u', 8}: exactly[T, uint64],
	}[dtype{0, x.kind, x.size}]
	return func(dst []T, src []byte) {
		changed := convert(dst, src)
		x.require(changed == nil, "%d %s", changed, complaint)
	}
}

// exactly converts up to the first element that T does not hold, and returns that.
func exactly[T number, S integer](dst []T, src []byte) (changed any) {
	for e, v := range store.View[S](store.Host(src)) {
		t := T(v)
		// Some machines saturate on the way back, which hides that the largest S was rounded up.
		if S(t) != v || (t < 0) != (v < 0) || v+1 < v && t-1 == t {
			return v
		}
		dst[e] = t
	}
	return nil
}

// fromLongDoubles rounds x86's 80-bit numbers, each padded to 12 or 16 bytes.
// Other processors use the same dtype for other layouts, and the padding may be
// any junk, so a block that makes as much sense as IEEE quadruples is refused.
func (x *array) fromLongDoubles(dst []float64, src []byte) {
	const advice = "; save the matrix as float64 or complex128"
	const bias, top = 16383, 0x7fff
	size := len(src) / len(dst)
	quadruples, zeros := size == 16, true
	for e := range dst {
		b := src[e*size:][:size]
		mantissa, head := binary.LittleEndian.Uint64(b), int(binary.LittleEndian.Uint16(b[8:]))
		exponent := head & top
		if mantissa>>63 == 0 && mantissa|uint64(exponent) != 0 || mantissa != 0 && exponent == 0 {
			x.require(false, "its long doubles are not x86's"+advice)
		}
		var v float64
		switch scale := exponent - bias - 63; {
		case mantissa == 0:
		case exponent == top && mantissa<<1 == 0:
			v = math.Inf(1)
		case exponent == top:
			v = math.NaN()
		case exponent-bias < -1022: // Ldexp would round a second time
			v, _ = new(big.Float).SetMantExp(new(big.Float).SetUint64(mantissa), scale).Float64()
		default:
			if v = math.Ldexp(float64(mantissa), scale); math.IsInf(v, 0) {
				x.require(false, "it has a long double beyond the range of a float64, or not x86's")
			}
		}
		dst[e] = math.Copysign(v, float64(-(head >> 15)))
		if quadruples {
			high := binary.LittleEndian.Uint64(b[8:]) << 1
			isZero, exponent := high|mantissa == 0, int(high>>49)
			quadruples, zeros = isZero || exponent == top || max(exponent-bias, bias-exponent) <= 1074, zeros && isZero
		}
	}
	x.require(!quadruples || zeros, "its long doubles are not x86's"+advice)
}
