package bulk

import (
	"github.com/spargo-la/spargo/internal/elem"
	"github.com/spargo-la/spargo/internal/store"
	"github.com/spargo-la/spargo/promote"
)

func as[R float32 | float64, T elem.Number](v []T) []R { return store.View[R](store.Host(v)) }

// Combine sets y = a·x + b·z. A vector whose scalar is 0 is not read, and y may be x or z.
func Combine[T elem.Number](y []T, a complex128, x []T, b complex128, z []T) {
	switch {
	case a == 0 && b == 0:
		clear(y)
		return
	case a == 0:
		x = z
	case b == 0:
		z = x
	}
	t := promote.Of[T]()
	if !t.IsComplex() {
		a, b = complex(real(a), 0), complex(real(b), 0)
	}
	if t.Real() == promote.Float32 {
		combine(as[float32](y), a, as[float32](x), b, as[float32](z))
	} else {
		combine(as[float64](y), a, as[float64](x), b, as[float64](z))
	}
}

// combine takes the values in pairs if a scalar is complex.
func combine[R float32 | float64](y []R, a complex128, x []R, b complex128, z []R) {
	x, z = x[:len(y)], z[:len(y)]
	ar, ai, br, bi := R(real(a)), R(imag(a)), R(real(b)), R(imag(b))
	paired := ai != 0 || bi != 0
	i := combineBlocks(y, x, z, &[8]R{ar, ar, br, br, -ai, ai, -bi, bi}, paired)
	for ; paired && i+1 < len(y); i += 2 {
		y[i], y[i+1] = ar*x[i]+br*z[i]-ai*x[i+1]-bi*z[i+1], ar*x[i+1]+br*z[i+1]+ai*x[i]+bi*z[i]
	}
	for ; i < len(y); i++ {
		y[i] = ar*x[i] + br*z[i]
	}
}

// Multiply sets y[i] = x[i]·z[i].
func Multiply[T elem.Number](y, x, z []T) {
	switch promote.Of[T]() {
	case promote.Float32:
		multiply(as[float32](y), as[float32](x), as[float32](z), false)
	case promote.Float64:
		multiply(as[float64](y), as[float64](x), as[float64](z), false)
	case promote.Complex64:
		multiply(as[float32](y), as[float32](x), as[float32](z), true)
	default:
		multiply(as[float64](y), as[float64](x), as[float64](z), true)
	}
}

func multiply[R float32 | float64](y, x, z []R, paired bool) {
	x, z = x[:len(y)], z[:len(y)]
	i := multiplyBlocks(y, x, z, paired)
	for ; paired && i+1 < len(y); i += 2 {
		y[i], y[i+1] = x[i]*z[i]-x[i+1]*z[i+1], x[i]*z[i+1]+x[i+1]*z[i]
	}
	for ; i < len(y); i++ {
		y[i] = x[i] * z[i]
	}
}

// Dot returns the sum of conj(x[i])·z[i], in double precision.
func Dot[T elem.Number](x, z []T) complex128 {
	t := promote.Of[T]()
	paired := t.IsComplex() && store.Host(x) != store.Host(z)
	if t.Real() == promote.Float32 {
		return dot(as[float32](x), as[float32](z), paired)
	}
	return dot(as[float64](x), as[float64](z), paired)
}

func dot[R float32 | float64](x, z []R, paired bool) complex128 {
	z = z[:len(x)]
	s, i := dotBlocks(x, z, paired)
	re, more, im := s[0]+s[2], s[1]+s[3], s[4]-s[5]+(s[6]-s[7])
	for ; i+1 < len(x); i += 2 {
		re, more = re+float64(x[i])*float64(z[i]), more+float64(x[i+1])*float64(z[i+1])
		if paired {
			im += float64(x[i])*float64(z[i+1]) - float64(x[i+1])*float64(z[i])
		}
	}
	if i < len(x) {
		re += float64(x[i]) * float64(z[i])
	}
	return complex(re+more, im)
}
