package cpu

import (
	"unsafe"

	"github.com/spargo-la/spargo/internal/elem"
)

// times returns a·b. Go multiplies complex64 by way of double precision, which
// takes several times as long. The test is a constant for each type.
func times[T elem.Number](a, b T) T {
	if unsafe.Sizeof(a) == 8 && unsafe.Alignof(a) < unsafe.Alignof(float64(0)) {
		x, y := *(*complex64)(unsafe.Pointer(&a)), *(*complex64)(unsafe.Pointer(&b))
		z := complex(real(x)*real(y)-imag(x)*imag(y), real(x)*imag(y)+imag(x)*real(y))
		return *(*T)(unsafe.Pointer(&z))
	}
	return a * b
}
