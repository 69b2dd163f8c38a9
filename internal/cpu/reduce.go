package cpu

import (
	"github.com/spargo-la/spargo/internal/bulk"
	"github.com/spargo-la/spargo/internal/par"
	"github.com/spargo-la/spargo/internal/step"
	"github.com/spargo-la/spargo/internal/store"
	"github.com/spargo-la/spargo/promote"
)

// Reduce combines all of m's values, each times factor. It works in parts of a
// fixed size, so that the result does not depend on the threads.
func (Device) Reduce(m *store.Matrix, r step.Reduction, factor float64) complex128 {
	const size = 1 << 12
	parts := make([]complex128, (m.Len+size-1)/size)
	par.For(len(parts), size, func(lo, hi int) {
		var s scratch
		defer s.release()
		var halves []float32
		for p := lo; p < hi; p++ {
			v := valuesOf(m).slice(p*size, min((p+1)*size, m.Len))
			if v.t == promote.Float16 {
				halves = sized(&s, halves, min(size, m.Len-p*size))
				wide := values{store.Host(halves), promote.Float32}
				convert(wide, v, step.Whole)
				v = wide
			}
			if v.t.Real() == promote.Float32 {
				parts[p] = reduce(store.View[float32](v.Array), v.stride(), r, factor)
			} else {
				parts[p] = reduce(store.View[float64](v.Array), v.stride(), r, factor)
			}
		}
	})
	return r.Combine(parts)
}

// reduce takes values that are each stride reals long.
func reduce[R float](x []R, stride int, r step.Reduction, factor float64) complex128 {
	switch {
	case r == step.Largest:
		return complex(factor*largest(x, stride), 0)
	case factor != 1:
		scaled := make([]float64, len(x))
		for i, v := range x {
			scaled[i] = factor * float64(v)
		}
		return reduce(scaled, stride, r, 1)
	case r == step.SumOfSquares:
		return complex(bulk.SumSquares(x), 0)
	}
	var s0, s1, s2, s3 float64 // several, so that additions overlap
	for ; len(x) >= 4; x = x[4:] {
		s0, s1, s2, s3 = s0+float64(x[0]), s1+float64(x[1]), s2+float64(x[2]), s3+float64(x[3])
	}
	var tail [4]R
	copy(tail[:], x)
	even, odd := s0+float64(tail[0])+(s2+float64(tail[2])), s1+float64(tail[1])+s3
	if stride == 2 {
		return complex(even, odd)
	}
	return complex(even+odd, 0)
}

func largest[R float](x []R, stride int) float64 {
	if stride == 1 {
		return bulk.Largest(x)
	}
	most, known := 0.0, -1.0 // no square up to known needs its root taken
	for ; len(x) >= 2; x = x[2:] {
		re, im := float64(x[0]), float64(x[1])
		if square := re*re + im*im; !(square <= known) && (re != 0 || im != 0) {
			if most = max(most, magnitude(re, im)); isInRange(square) {
				known = square
			}
		}
	}
	return most
}
