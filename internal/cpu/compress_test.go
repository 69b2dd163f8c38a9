package cpu

import (
	"math"
	"math/cmplx"
	"testing"

	"github.com/spargo-la/spargo/internal/elem"
)

func TestMarksFollowTheMagnitude(t *testing.T) {
	t.Run("float32", checkMarks[float32])
	t.Run("float64", checkMarks[float64])
	t.Run("complex64", checkMarks[complex64])
	t.Run("complex128", checkMarks[complex128])
}

func checkMarks[T elem.Number](t *testing.T) {
	parts := []float64{0, 5e-324, -1e-200, 1e-160, 1e-30, 0.1, -0.3, 3, -4, 1e30, 1e160, math.MaxFloat64, math.Inf(-1), math.NaN()}
	var val []T
	for _, re := range parts {
		for _, im := range parts {
			val = append(val, elem.Narrow[T](complex(re, im)))
		}
	}
	marks := make([]uint8, len(val))
	for _, edge := range val {
		size := cmplx.Abs(elem.Widen(edge))
		for _, tol := range []float64{-1, size, math.Nextafter(size, 0)} {
			markExceeding(marks, val, tol)
			for e, v := range val {
				if dropped := cmplx.Abs(elem.Widen(v)) <= tol; dropped != (marks[e] == 0) {
					t.Fatalf("%v has the mark %d at a tolerance of %v", v, marks[e], tol)
				}
			}
		}
	}
}
