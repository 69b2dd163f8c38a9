package mtx

import (
	"math"
	"math/rand/v2"
	"strconv"
	"testing"
)

func TestAppendCountAgreesWithStrconv(t *testing.T) {
	for k := range uint64(10001) {
		for _, n := range []uint64{k, k * 9999, k * 10000, k * 10001} {
			if got := string(appendCount(nil, n)); got != strconv.FormatUint(n, 10) {
				t.Fatalf("%d: got %s", n, got)
			}
		}
	}
}

func TestAppendRealReadsBackExactly(t *testing.T) {
	check := func(v float64) {
		text := string(appendReal(nil, v))
		if back, err := strconv.ParseFloat(text, 64); err != nil || back != v && !math.IsNaN(v) {
			t.Fatalf("%v: got %s", v, text)
		}
	}
	for k := -1074; k <= 1023; k++ {
		for _, v := range []float64{math.Ldexp(1, k), math.Pow10(k)} {
			check(v)
			check(math.Nextafter(v, 0))
			check(-math.Nextafter(v, math.Inf(1)))
		}
	}
	r := rand.New(rand.NewPCG(3, 4))
	for range 100000 {
		check(math.Float64frombits(r.Uint64()))
		check(r.NormFloat64() * math.Pow10(r.IntN(30)-10))
	}
}

func TestAppendRealHasNoNeedlessDigits(t *testing.T) {
	for _, want := range []string{"0", "-0", "7", "0.1", "-0.3", "0.00025", "2.5e-5", "1234.5", "2e12", "0.30000000000000004", "0.3333333333333333", "5e-324"} {
		v, _ := strconv.ParseFloat(want, 64)
		if got := string(appendReal(nil, v)); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
