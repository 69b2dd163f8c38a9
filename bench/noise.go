package main

import (
	"fmt"
	"math/bits"

	"github.com/spargo-la/spargo/internal/elem"
	"github.com/spargo-la/spargo/internal/par"
	"github.com/spargo-la/spargo/internal/store"
	"github.com/spargo-la/spargo/promote"
)

// A stream is one sequence of random numbers. Each number is a hash of its
// position, so cores fill an array in any order and the peers make the same one.
type stream uint64

// The streams, numbered as in peers/operands.py.
const (
	valueStream stream = iota + 1
	inputStream
	weightStream
	diagonalStream
	patternStream
	orderStream
)

// bits returns the stream's number i, by the SplitMix64 mixing function.
func (s stream) bits(i int) uint64 {
	z := (uint64(s)<<48 + uint64(i)) * 0x9e3779b97f4a7c15
	z = (z ^ z>>30) * 0xbf58476d1ce4e5b9
	z = (z ^ z>>27) * 0x94d049bb133111eb
	return z ^ z>>31
}

// uniform returns the stream's number i in [−1, 1).
func (s stream) uniform(i int) float64 { return float64(int64(s.bits(i)>>11))*0x1p-52 - 1 }

// uniformInC is uniform as a device expression, whose parameter p is the stream.
func uniformInC(i string) string {
	z := fmt.Sprintf("((p << 48) + (%s))", i)
	for _, round := range [][2]uint64{{0x9e3779b97f4a7c15, 30}, {0xbf58476d1ce4e5b9, 27}, {0x94d049bb133111eb, 31}} {
		z = fmt.Sprintf("(%[1]s * %[2]dull ^ %[1]s * %[2]dull >> %[3]d)", z, round[0], round[1])
	}
	return fmt.Sprintf("((double)(%s >> 11) / %d.0 - 1)", z, uint64(1)<<52)
}

// noise returns the stream's first n values. A complex value takes two numbers.
func noise[T elem.Number](s stream, n int) []T {
	v := store.Make[T](n)
	if promote.Of[T]().Real() == promote.Float32 {
		fillUniform(s, store.View[float32](store.Host(v)))
	} else {
		fillUniform(s, store.View[float64](store.Host(v)))
	}
	return v
}

func fillUniform[F float32 | float64](s stream, v []F) {
	par.For(len(v), 1, func(lo, hi int) {
		for i := lo; i < hi; i++ {
			v[i] = F(s.uniform(i))
		}
	})
}

// permute returns where a fixed shuffle of [0, n) sends i. Each step is a
// bijection on the next power of two, and repeating them leads back below n.
func permute(i, n int) int {
	width := bits.Len(uint(n - 1))
	mask, half := uint64(1)<<width-1, width/2+1
	for z := uint64(i); ; {
		for round := range 3 {
			z = (z*0x9e3779b97f4a7c15 + uint64(round) + 1) & mask
			z ^= z >> half
		}
		if z < uint64(n) {
			return int(z)
		}
	}
}
