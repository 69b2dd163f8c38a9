package mtx

import (
	"bytes"
	"encoding/binary"
	"math"
	"math/bits"
	"strconv"
)

// Numbers are printed here because strconv would take most of a write's time.
// It still prints the rare ones.

// eightDigits returns the decimal digits of n < 10⁸, one a byte, the first lowest.
func eightDigits(n uint64) uint64 {
	// Split in fours, pairs and digits. The products divide every part at once.
	fours := n/10000 | n%10000<<32
	hundreds := fours * (1<<20/100 + 1) >> 20 & 0x0000007f0000007f
	pairs := hundreds | (fours-100*hundreds)<<16
	tens := pairs * (1<<10/10 + 1) >> 10 & 0x000f000f000f000f
	return tens | (pairs-10*tens)<<8
}

// appendCount appends the digits of n.
func appendCount(text []byte, n uint64) []byte {
	if n == 0 || n >= 1e8 {
		return strconv.AppendUint(text, n, 10)
	}
	digits := eightDigits(n)
	zeros := bits.TrailingZeros64(digits) / 8
	text = binary.LittleEndian.AppendUint64(text, digits>>(8*zeros&63)+'0'*eachByte)
	return text[:len(text)-zeros]
}

// appendSign appends a minus if v has one, as −0 does.
func appendSign(text []byte, v float64) []byte {
	return append(text, '-')[:len(text)+int(math.Float64bits(v)>>63)]
}

// appendInteger appends all the digits of a whole number.
func appendInteger(text []byte, v float64) []byte {
	if math.Abs(v) < 1<<63 {
		return appendCount(appendSign(text, v), uint64(math.Abs(v)))
	}
	return strconv.AppendFloat(text, v, 'f', 0, 64)
}

// appendReal appends a number that reads back as v, without needless digits.
func appendReal(text []byte, v float64) []byte {
	size := math.Abs(v)
	switch {
	case math.IsNaN(v):
		return append(text, "nan"...)
	case math.IsInf(v, 0):
		return append(appendSign(text, v), "inf"...)
	case size < 1e9 && float64(int64(size)) == size:
		return appendInteger(text, v)
	}
	mantissa, exponent, ok := toDecimal(size)
	if !ok {
		return strconv.AppendFloat(text, v, 'g', -1, 64)
	}
	var buf [24]byte
	binary.LittleEndian.PutUint64(buf[0:], eightDigits(mantissa/1e16)+'0'*eachByte)
	binary.LittleEndian.PutUint64(buf[8:], eightDigits(mantissa/1e8%1e8)+'0'*eachByte)
	binary.LittleEndian.PutUint64(buf[16:], eightDigits(mantissa%1e8)+'0'*eachByte)
	digits := bytes.TrimRight(buf[len(buf)-decimalDigits:], "0")

	text = appendSign(text, v)
	switch point := exponent + decimalDigits; { // digits before the point
	case -4 < point && point <= 0:
		return append(append(text, "0.000"[:2-point]...), digits...)
	case 0 < point && point < len(digits):
		return append(append(append(text, digits[:point]...), '.'), digits[point:]...)
	default:
		if text = append(text, digits[0]); len(digits) > 1 {
			text = append(append(text, '.'), digits[1:]...)
		}
		return appendInteger(append(text, 'e'), float64(point-1))
	}
}

// decimalDigits is the length of toDecimal's mantissa.
const decimalDigits = 18

// toDecimal rounds v > 0 to the first of 15, 16 and 17 digits that reads back
// as v, and returns that as mantissa·10^exponent. It fails on a close call.
func toDecimal(v float64) (mantissa uint64, exponent int, ok bool) {
	if v < 1e-270 || v > 1e270 { // beyond the table of powers
		return 0, 0, false
	}
	const log10Of2 = 78913 // over 2¹⁸
	scale, fraction := int(math.Float64bits(v)>>52)-exponentBias, math.Float64bits(v)<<11|1<<63
	exponent = scale*log10Of2>>18 - (decimalDigits - 1)
	power := powersOfTen[-exponent-leastPower]

	// v/10^exponent is product/one, and whatever is within reach of product
	// reads back as v. Truncation leaves both uncertain by less than doubt.
	const doubt = 4
	product, _ := bits.Mul64(fraction, power.mantissa)
	shift := uint(-scale-power.exponent-1) & 63
	scaled, one, reach := product>>shift, uint64(1)<<shift, int64(power.mantissa>>54)
	if fraction == 1<<63 {
		reach /= 2 // the float64 below a power of two is nearer
	}
	if scaled >= 1e18 {
		scaled, one, exponent = scaled/10, one*10, exponent+1
	}
	mantissa = (scaled + 5) / 10 * 10 // 17 digits are always enough
	for _, shorter := range [...]uint64{(scaled + 50) / 100 * 100, (scaled + 500) / 1000 * 1000} {
		distance := int64(shorter*one - product)
		margin := reach - max(distance, -distance)
		if uint64(margin+doubt) <= 2*doubt {
			return 0, 0, false
		}
		// Masking spares a branch that random values would mispredict.
		mantissa += (shorter - mantissa) & uint64(-margin>>63)
	}
	return mantissa, exponent, 1e17 <= mantissa && mantissa < 1e18
}
