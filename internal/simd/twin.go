package simd

import (
	"unsafe"

	"github.com/x448/float16"

	"github.com/spargo-la/spargo/internal/store"
	"github.com/spargo-la/spargo/promote"
)

type (
	float  interface{ float32 | float64 }
	stored interface {
		float16.Float16 | float32 | float64
	}
)

// widen returns v in the vectors' precision. The compiler decides the branch.
func widen[F float, V stored](v V) F {
	if unsafe.Sizeof(v) == 2 {
		return F(float16.Float16(v).Float32())
	}
	return F(v)
}

// twin is a Product in Go. It sees a complex number as two real ones, which
// also keeps the compiler from widening complex64.
type twin[F float, V stored] struct {
	y, x                   []F
	val                    []V
	width, stride          int
	complex                bool // the matrix is
	alpha, alphaImag, beta F
}

func (p *Product) inGo(a *store.Matrix, lo, hi, top int) bool {
	if p.Type.Real() == promote.Float32 {
		return inPrecision[float32](p, a, lo, hi, top)
	}
	return inPrecision[float64](p, a, lo, hi, top)
}

func inPrecision[F float](p *Product, a *store.Matrix, lo, hi, top int) bool {
	switch a.Type.Real() {
	case promote.Float16:
		return runTwin[F, float16.Float16](p, a, lo, hi, top)
	case promote.Float32:
		return runTwin[F, float32](p, a, lo, hi, top)
	}
	return runTwin[F, float64](p, a, lo, hi, top)
}

func runTwin[F float, V stored](p *Product, a *store.Matrix, lo, hi, top int) bool {
	t := twin[F, V]{y: store.View[F](store.Host(p.Y)), x: store.View[F](store.Host(p.X)), val: store.View[V](a.Val),
		width: p.Width, stride: p.Stride, complex: a.Type.IsComplex(), alpha: F(real(p.Alpha)), beta: F(p.Beta)}
	if p.Type.IsComplex() {
		t.width, t.stride, t.alphaImag = 2*t.width, 2*t.stride, F(imag(p.Alpha))
	}
	if a.Kind == store.Sliced {
		t.sliced(a, lo, hi)
		return true
	}
	ptr, idx := store.View[int](a.Ptr)[lo:hi+1], store.View[int32](a.Idx)
	for i, end := range ptr[1:] {
		if ptr[i] < 0 || ptr[i] > end || end > len(idx) {
			return false
		}
	}
	if a.Kind == store.CSC {
		return t.csc(ptr, idx, t.x[lo*t.width:], top)
	}
	return t.csr(ptr, idx, a.Cols)
}

// tile is how many sums are held at once.
const tile = 8 * SliceRows

// finish sets y to alpha·sums + beta·y.
func (t *twin[F, V]) finish(y, sums []F) {
	alpha, beta := t.alpha, t.beta
	if t.alphaImag != 0 {
		for c := 1; c < len(sums); c += 2 {
			sums[c-1], sums[c] = alpha*sums[c-1]-t.alphaImag*sums[c], alpha*sums[c]+t.alphaImag*sums[c-1]
		}
		alpha = 1
	}
	if y = y[:len(sums)]; beta == 0 {
		for c, sum := range sums {
			y[c] = alpha * sum
		}
		return
	}
	for c, sum := range sums {
		y[c] = alpha*sum + beta*y[c]
	}
}

// addScaled adds value e times x to sums.
func (t *twin[F, V]) addScaled(sums []F, e int, x []F) {
	if x = x[:len(sums)]; t.complex {
		re, im := widen[F](t.val[2*e]), widen[F](t.val[2*e+1])
		for c := 1; c < len(sums); c += 2 {
			sums[c-1] += re*x[c-1] - im*x[c]
			sums[c] += re*x[c] + im*x[c-1]
		}
		return
	}
	v := widen[F](t.val[e])
	for ; len(sums) >= 4; sums, x = sums[4:], x[4:] {
		s, u := (*[4]F)(sums), (*[4]F)(x)
		s[0], s[1], s[2], s[3] = s[0]+v*u[0], s[1]+v*u[1], s[2]+v*u[2], s[3]+v*u[3]
	}
	for c := range sums {
		sums[c] += v * x[c]
	}
}
