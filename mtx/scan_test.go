package mtx

import (
	"fmt"
	"math"
	"math/big"
	"math/rand/v2"
	"regexp"
	"strconv"
	"strings"
	"testing"
)

var decimal = regexp.MustCompile(`^(?i)[+-]?((\d+\.?\d*|\.\d+)([ed][+-]?\d+)?|inf|infinity)$`)

// checkReal compares scanReal with strconv, which is held to the grammar above.
func checkReal(t *testing.T, word string) {
	want, err := strconv.ParseFloat(withExponentE(word), 64)
	wantOK := err == nil && decimal.MatchString(word)
	got, end, ok := scanReal([]byte(word+"\n"+padding), 0)
	if ok != wantOK || ok && (end != len(word) || math.Float64bits(got) != math.Float64bits(want)) {
		t.Fatalf("%q: got %v, %v, ending at %d; want %v, %v", word, got, ok, end, want, wantOK)
	}
}

var hardWords = strings.Fields(`0 -0 0e999 1e-999 4.9e-324 2.4e-324 2.2250738585072011e-308 1e-307 1e-308
	1.7976931348623157e308 1.7976931348623159e308 9999999999999999999e288 9999999999999999999e289 1e23
	9007199254740993 9007199254740993.0 9007199254740993.0000000001 9223372036854775808 18446744073709551616
	0.00000000000000000000012345678901234567 0.99999999999999999 1e0000000000000000000001 1e18446744073709551616
	1.5D+03 +.5 5. -inf . + - +-1 -+1 e5 1e 1e+ 1.2.3 1_000 0x10 0x1p3 1f 1i 1.5-103 1,5 infinite 1.5: 1.5/ ١`)

func TestScanRealAgreesWithStrconv(t *testing.T) {
	for _, word := range hardWords {
		checkReal(t, word)
	}
	r := rand.New(rand.NewPCG(1, 2))
	for range 30000 {
		checkReal(t, fmt.Sprintf("%de%d", r.Uint64()>>r.IntN(64), r.IntN(680)-350))
		checkReal(t, strconv.FormatFloat(r.NormFloat64(), 'f', r.IntN(25), 64))

		// The hardest numbers lie just beside the point between two float64s.
		v := math.Float64frombits(r.Uint64N(math.Float64bits(math.MaxFloat64)))
		between := new(big.Float).SetPrec(64).Add(big.NewFloat(v), big.NewFloat(math.Nextafter(v, math.Inf(1))))
		checkReal(t, between.SetMantExp(between, -1).Text('e', 16+r.IntN(4)))
	}
}

func FuzzScanReal(f *testing.F) {
	for _, word := range hardWords {
		f.Add(word)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if word := wordAt([]byte(text), 0); !strings.HasSuffix(strings.ToLower(word), "nan") {
			checkReal(t, word)
		}
	})
}
