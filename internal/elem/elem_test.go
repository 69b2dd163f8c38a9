package elem

import (
	"math"
	"testing"

	"github.com/x448/float16"
)

// TestHalf tries every finite half, the tie above it, and the doubles on either
// side of that tie, where rounding through float32 goes wrong.
func TestHalf(t *testing.T) {
	for bits := range uint16(0x7C00) {
		lo, hi := float64(float16.Frombits(bits).Float32()), min(float64(float16.Frombits(bits+1).Float32()), 1<<16)
		tie := (lo + hi) / 2
		for v, want := range map[float64]uint16{lo: bits, math.Nextafter(tie, lo): bits, tie: bits + bits&1, math.Nextafter(tie, hi): bits + 1} {
			if got, negative := Half(v).Bits(), Half(-v).Bits(); got != want || negative != want|0x8000 {
				t.Fatalf("±%v gives %#x and %#x, want %#x", v, got, negative, want)
			}
		}
	}
	for v, want := range map[float64]uint16{1e300: 0x7C00, math.Inf(1): 0x7C00, math.Inf(-1): 0xFC00, 1e-300: 0, -1e-300: 0x8000} {
		if got := Half(v).Bits(); got != want {
			t.Errorf("%v gives %#x, want %#x", v, got, want)
		}
	}
	if h := Half(math.NaN()); !h.IsNaN() {
		t.Errorf("NaN gives %v", h)
	}
}

func TestRealFactorKeepsInfinity(t *testing.T) {
	v := complex(math.Inf(1), 1)
	if a, b, want := Mul(2, v), Mul(v, 2), complex(math.Inf(1), 2); a != want || b != want {
		t.Errorf("got %v and %v, want %v", a, b, want)
	}
}
