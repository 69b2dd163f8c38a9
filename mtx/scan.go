package mtx

import (
	"bytes"
	"encoding/binary"
	"math"
	"math/big"
	"math/bits"
	"strconv"
	"strings"
)

// The scanners here take text that ends in a line end and then this padding,
// so that they can load eight bytes at any position.
const padding = "\n\n\n\n\n\n\n\n"

func isDigit(c byte) bool { return c-'0' <= 9 }

// isSpace reports whether c ends a word.
func isSpace(c byte) bool { return c == ' ' || c-'\t' <= '\r'-'\t' }

// skipBlanks returns the first position from p on that starts a word or ends the line.
func skipBlanks(text []byte, p int) int {
	for text[p] != '\n' && isSpace(text[p]) {
		p++
	}
	return p
}

// wordAt returns the word that starts at p.
func wordAt(text []byte, p int) string {
	end := p
	for end < len(text) && !isSpace(text[end]) {
		end++
	}
	return string(text[p:end])
}

// eachByte repeats a byte eight times when multiplied by it.
const eachByte = 0x0101010101010101

// leadingDigits returns the value and the count of the digits that start the
// eight bytes in word. It has no branch, as lengths are hard to predict.
func leadingDigits(word uint64) (value uint64, count int) {
	word ^= '0' * eachByte
	count = bits.TrailingZeros64((word+(0x80-10)*eachByte|word)&(0x80*eachByte)) >> 3
	word <<= uint(64 - 8*count)
	// Join neighbours: digits to pairs, pairs to fours, fours to the value.
	word = word * (10<<8 + 1) >> 8 & 0x00ff00ff00ff00ff
	word = word * (100<<16 + 1) >> 16 & 0x0000ffff0000ffff
	return word * (10000<<32 + 1) >> 32, count
}

var smallPowersOfTen = [16]uint64{1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8}

// safeDigits is how many digits always fit a uint64.
const safeDigits = 19

// scanDigits appends the digits at p to those of n, wrapping on overflow.
func scanDigits(text []byte, p int, n uint64) (_ uint64, end int) {
	for {
		value, count := leadingDigits(binary.LittleEndian.Uint64(text[p : p+8]))
		n = n*smallPowersOfTen[count&15] + value
		if count < 8 {
			return n, p + count
		}
		p += 8
	}
}

// scanIndex reads the word at p as an index from 1 to n, and returns it less one.
func scanIndex(text []byte, p, n int) (index int32, end int, ok bool) {
	value, count := leadingDigits(binary.LittleEndian.Uint64(text[p : p+8]))
	if end = p + count; !isSpace(text[end]) { // long, signed or wrong
		word := wordAt(text, p)
		long, _ := strconv.Atoi(word) // out of range on any error
		value, end = uint64(long), p+len(word)
	}
	return int32(value - 1), end, value-1 < uint64(n)
}

// scanReal reads the word at p as a decimal number, an infinity or a NaN. The
// grammar is checked here because strconv also takes Go's own forms, such as 0x1p3.
func scanReal(text []byte, p int) (v float64, end int, ok bool) {
	var sign uint64
	if text[p] == '-' {
		sign = 1
	}
	if p += int(sign); text[p] == '+' && sign == 0 {
		p++
	}
	start := p
	var mantissa uint64
	for ; isDigit(text[p]); p++ {
		mantissa = mantissa*10 + uint64(text[p]-'0')
	}
	digits, exponent := p-start, 0
	if text[p] == '.' {
		fraction := p + 1
		mantissa, p = scanDigits(text, fraction, mantissa)
		digits, exponent = digits+p-fraction, fraction-p
	}
	if digits == 0 {
		word := wordAt(text, start)
		v, ok = namedValues[strings.ToLower(word)]
		return withSign(v, sign), start + len(word), ok
	}
	quick := digits <= safeDigits || significantDigits(text[start:p]) <= safeDigits
	if letter := text[p] | ('a' - 'A'); letter == 'e' || letter == 'd' {
		direction := 1
		if p++; text[p] == '-' {
			direction = -1
		}
		if text[p] == '-' || text[p] == '+' {
			p++
		}
		first, power := p, 0
		for ; isDigit(text[p]); p++ {
			power = power*10 + int(text[p]-'0')
		}
		if p == first {
			return 0, p, false
		}
		exponent, quick = exponent+direction*power, quick && p-first < safeDigits
	}
	if !isSpace(text[p]) {
		return 0, p, false
	}
	if v, ok = nearest(mantissa, exponent); !ok || !quick {
		v, ok = parseExactly(text[start:p])
	}
	return withSign(v, sign), p, ok
}

var namedValues = map[string]float64{"inf": math.Inf(1), "infinity": math.Inf(1), "nan": math.NaN()}

func withSign(v float64, sign uint64) float64 {
	return math.Float64frombits(math.Float64bits(v) | sign<<63)
}

func significantDigits(mantissa []byte) int {
	mantissa = bytes.TrimLeft(mantissa, "0.")
	return len(mantissa) - bytes.Count(mantissa, []byte("."))
}

// withExponentE returns a number with any Fortran D exponent spelled as an e.
func withExponentE(number string) string {
	if at := strings.IndexAny(number, "dD"); at >= 0 {
		return number[:at] + "e" + number[at+1:]
	}
	return number
}

// parseExactly converts any well-formed number. It fails on overflow.
func parseExactly(number []byte) (float64, bool) {
	v, err := strconv.ParseFloat(withExponentE(string(number)), 64)
	return v, err == nil
}

// nearest returns the float64 nearest to mantissa·10^exponent if one 64-bit
// product settles it, which it does for all but three numbers in a thousand.
func nearest(mantissa uint64, exponent int) (v float64, ok bool) {
	if exponent == 0 && mantissa < 1<<63 || mantissa == 0 {
		return float64(int64(mantissa)), true
	}
	if exponent < leastPower || exponent > greatestPower {
		return 0, false
	}
	power := powersOfTen[exponent-leastPower]
	shift := bits.LeadingZeros64(mantissa)
	product, _ := bits.Mul64(mantissa<<(shift&63), power.mantissa)
	// The power and the product were both rounded down, so the true product is
	// less than 3 above this one. That matters only at the point halfway
	// between two float64s.
	extra := 10 + product>>63 // bits beyond a float64's 53
	half := uint64(1) << (extra - 1)
	if half-product&(2*half-1) < 3 {
		return 0, false
	}
	// The leading bit, and any carry from rounding, add into the exponent's field.
	scale := power.exponent + 64 - shift + int(extra) + 52
	return math.Float64frombits(uint64(scale+exponentBias-1)<<52 + (product>>(extra-1)+1)>>1), true
}

// exponentBias is what a float64 adds to its power of two.
const exponentBias = 1023

// Within these powers of ten no mantissa overflows a float64 or is subnormal.
const leastPower, greatestPower = -307, 288

// binaryPower is mantissa·2^exponent, with the mantissa's top bit set.
type binaryPower struct {
	mantissa uint64
	exponent int
}

// powersOfTen holds 10^leastPower to 10^greatestPower, rounded down.
var powersOfTen = func() (table [greatestPower - leastPower + 1]binaryPower) {
	ten := big.NewInt(10)
	divisor := new(big.Float).SetInt(new(big.Int).Exp(ten, big.NewInt(-leastPower), nil))
	power := new(big.Float).SetPrec(128).SetMode(big.ToZero).Quo(big.NewFloat(1), divisor)
	step, scaled := new(big.Float).SetInt(ten), new(big.Float)
	for k := range table {
		table[k].exponent = power.MantExp(nil) - 64
		table[k].mantissa, _ = scaled.SetMantExp(power, -table[k].exponent).Uint64()
		power.Mul(power, step)
	}
	return table
}()

func isWhole(v float64) bool { return v == math.Trunc(v) && !math.IsInf(v, 0) }

// holdsInteger reports whether v, read from the word at p, is a whole number
// that lost no digits.
func holdsInteger(v float64, text []byte, p int) bool {
	if math.Abs(v) < 1<<53 || !isWhole(v) {
		return isWhole(v)
	}
	exact, ok := new(big.Rat).SetString(withExponentE(wordAt(text, p)))
	return ok && exact.Cmp(new(big.Rat).SetFloat64(v)) == 0
}
