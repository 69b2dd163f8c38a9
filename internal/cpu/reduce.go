package cpu

import (
	"math"

	"github.com/spargo-la/spargo/internal/bulk"
	"github.com/spargo-la/spargo/internal/elem"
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
	// Magnitudes are in the order of their bits less the sign, and NaN is past them all.
	order := func(v float64) uint64 { return math.Float64bits(v) << 1 }
	var m0, m1 uint64
	if stride == 2 {
		for ; len(x) >= 2; x = x[2:] {
			m0 = max(m0, order(magnitude(float64(x[0]), float64(x[1]))))
		}
	}
	for ; len(x) > 4; x = x[4:] {
		m0 = max(m0, max(order(float64(x[0])), order(float64(x[1]))))
		m1 = max(m1, max(order(float64(x[2])), order(float64(x[3]))))
	}
	for _, v := range x {
		m0 = max(m0, order(float64(v)))
	}
	return math.Float64frombits(max(m0, m1) >> 1)
}

func (kernels[T]) SumRows(m *store.Matrix) *store.Matrix {
	c := Device{}.NewValues(store.Header(store.Dense, m.Rows, 1), m.Type)
	sums, val, start := store.View[T](c.Val), store.View[T](m.Val), rowStarts(m)
	par.Weighted(m.Rows, start.work, func(lo, hi int) {
		for i := lo; i < hi; i++ {
			var sum T
			for _, v := range val[start.at(i):start.at(i+1)] {
				sum += v
			}
			sums[i] = sum
		}
	})
	return c
}

// SumColumns cuts the entries into parts that each have sums of their own. The
// matrix alone decides how many, so that the threads do not change the result.
func (k kernels[T]) SumColumns(m *store.Matrix) *store.Matrix {
	const mostParts = 8
	c := Device{}.NewValues(store.Header(store.Dense, m.Cols, 1), m.Type)
	_, idx, val := k.arrays(m)
	parts := make([][]T, min(1+m.Len/(4*m.Cols+2*CacheEntries), mostParts))
	par.For(len(parts), m.Len/len(parts), func(lo, hi int) {
		for p := lo; p < hi; p++ {
			if parts[p] = store.View[T](c.Val); p > 0 {
				parts[p] = store.Unwritten[T](m.Cols)
			}
			clear(parts[p])
			first, end := par.Share(m.Len, len(parts), p)
			addAt(rawOf(parts[p]), idx[first:end], val[first:end])
		}
	})
	par.For(m.Cols, len(parts)-1, func(lo, hi int) {
		for _, part := range parts[1:] {
			zip(step.Plus, parts[0][lo:hi], parts[0][lo:hi], part[lo:hi])
		}
	})
	return c
}

//go:noinline
func addAt[T elem.Number](sums raw[T], idx []int32, val []T) {
	val = val[:len(idx)]
	for e, j := range idx {
		*sums.at(int(j)) += val[e]
	}
}
