package cpu

import (
	"math"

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
		for p := lo; p < hi; p++ {
			v := valuesOf(m).slice(p*size, min((p+1)*size, m.Len))
			if v.t == promote.Float16 {
				wide := newValues(promote.Float32, min(size, m.Len-p*size))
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
	if r == step.Largest {
		var largest uint64 // magnitudes are in the order of their bits, and NaN is past them all
		for i := 0; i < len(x); i += stride {
			size := float64(x[i])
			if stride == 2 {
				size = math.Hypot(size, float64(x[i+1]))
			}
			largest = max(largest, math.Float64bits(size)&^(1<<63))
		}
		return complex(factor*math.Float64frombits(largest), 0)
	}
	var sums [4]float64 // several, so that additions overlap
	var tail [4]R
	copy(tail[:], x[len(x)&^3:])
	for _, run := range [][]R{x[:len(x)&^3], tail[:]} {
		s0, s1, s2, s3 := sums[0], sums[1], sums[2], sums[3]
		for ; len(run) >= 4; run = run[4:] {
			v0, v1, v2, v3 := factor*float64(run[0]), factor*float64(run[1]), factor*float64(run[2]), factor*float64(run[3])
			if r == step.SumOfSquares {
				v0, v1, v2, v3 = v0*v0, v1*v1, v2*v2, v3*v3
			}
			s0, s1, s2, s3 = s0+v0, s1+v1, s2+v2, s3+v3
		}
		sums = [4]float64{s0, s1, s2, s3}
	}
	if stride == 2 && r == step.Sum {
		return complex(sums[0]+sums[2], sums[1]+sums[3])
	}
	return complex(sums[0]+sums[2]+(sums[1]+sums[3]), 0)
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
