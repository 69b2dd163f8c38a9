package promote

import (
	"fmt"
	"testing"

	"github.com/x448/float16"
)

func TestResult(t *testing.T) {
	const n, nc, h, s, d, c, z = Neutral, NeutralComplex, Float16, Float32, Float64, Complex64, Complex128
	types := []Type{n, nc, h, s, d, c, z}
	want := [][]Type{
		{n, nc, h, s, d, c, z},
		{nc, nc, c, c, z, c, z},
		{h, c, h, s, d, c, z},
		{s, c, s, s, d, c, z},
		{d, z, d, d, d, z, z},
		{c, c, c, c, z, c, z},
		{z, z, z, z, z, z, z},
	}
	for i, a := range types {
		for j, b := range types {
			if got := Result(a, b); got != want[i][j] {
				t.Errorf("%v with %v is %v, want %v", a, b, got, want[i][j])
			}
			for _, third := range types {
				if got := Result(a, b, third); got != Result(want[i][j], third) {
					t.Errorf("%v, %v and %v give %v at once, but not in two steps", a, b, third, got)
				}
			}
		}
	}
}

func TestNames(t *testing.T) {
	got := fmt.Sprint(Of[float16.Float16](), Of[float32](), Of[float64](), Of[complex64](), Of[complex128](), Result(), Type(7))
	if want := "float16 float32 float64 complex64 complex128 neutral Type(7)"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
