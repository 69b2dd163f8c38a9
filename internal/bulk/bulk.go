// Package bulk has the loops over whole arrays that need vector instructions to
// keep up with memory. Assembly takes whole blocks where the processor has AVX2,
// and Go takes the rest, or all.
package bulk

//go:generate go run -C ../simd/gen ./bulk -pkg bulk -out ../../bulk/blocks_amd64.s

import (
	"math"

	"github.com/x448/float16"
)

// Widen sets y to x.
func Widen(y []float32, x []float16.Float16) {
	y = y[:len(x)]
	for i := widenBlocks(y, x); i < len(x); i++ {
		y[i] = x[i].Float32()
	}
}

// Round sets y to the values nearest to x.
func Round(y []float16.Float16, x []float32) {
	y = y[:len(x)]
	for i := roundBlocks(y, x); i < len(x); i++ {
		y[i] = float16.Fromfloat32(x[i])
	}
}

// SumSquares returns the sum of the squares of x, in double precision.
func SumSquares[R float32 | float64](x []R) float64 {
	sums, done := squareBlocks(x)
	s0, s1, s2, s3 := sums[0], sums[1], sums[2], sums[3] // several, so that additions overlap
	for x = x[done:]; len(x) > 8; x = x[8:] {
		v0, v1, v2, v3 := float64(x[0]), float64(x[1]), float64(x[2]), float64(x[3])
		v4, v5, v6, v7 := float64(x[4]), float64(x[5]), float64(x[6]), float64(x[7])
		s0, s1, s2, s3 = s0+(v0*v0+v4*v4), s1+(v1*v1+v5*v5), s2+(v2*v2+v6*v6), s3+(v3*v3+v7*v7)
	}
	for _, v := range x {
		s0 += float64(v) * float64(v)
	}
	return s0 + s2 + (s1 + s3)
}

// Largest returns the largest magnitude in x, or NaN if it has one.
func Largest[R float32 | float64](x []R) float64 {
	// Magnitudes are in the order of their bits less the sign, and NaN is past them all.
	order := func(v float64) uint64 { return math.Float64bits(v) << 1 }
	lanes, done := largestBlocks(x)
	m0, m1 := max(order(lanes[0]), order(lanes[1])), max(order(lanes[2]), order(lanes[3]))
	for x = x[done:]; len(x) > 4; x = x[4:] {
		m0 = max(m0, max(order(float64(x[0])), order(float64(x[1]))))
		m1 = max(m1, max(order(float64(x[2])), order(float64(x[3]))))
	}
	for _, v := range x {
		m0 = max(m0, order(float64(v)))
	}
	return math.Float64frombits(max(m0, m1) >> 1)
}
