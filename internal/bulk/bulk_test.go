package bulk

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/x448/float16"
)

func TestEveryHalfAndItsNeighbours(t *testing.T) {
	halves := make([]float16.Float16, 1<<16+5)
	for i := range halves {
		halves[i] = float16.Frombits(uint16(i))
	}
	wide := make([]float32, len(halves))
	Widen(wide, halves)
	var near []float32
	for i, v := range wide {
		bits := math.Float32bits(v)
		if want := halves[i].Float32(); bits != math.Float32bits(want) {
			t.Fatalf("half %#x widens to %v, want %v", i, v, want)
		}
		for _, step := range []uint32{0, 1, 1<<12 - 1, 1 << 12, 1<<12 + 1, 1 << 13, 1 << 22} { // around the ties
			near = append(near, math.Float32frombits(bits+step))
		}
	}
	rounded := make([]float16.Float16, len(near))
	Round(rounded, near)
	for i, v := range near {
		if want := float16.Fromfloat32(v); rounded[i] != want {
			t.Fatalf("%v rounds to %#x, want %#x", v, rounded[i].Bits(), want.Bits())
		}
	}
}

func TestSumSquaresOfEveryLength(t *testing.T) {
	var single []float32
	var double []float64
	for n, want := 0, 0.0; n < 70; n++ {
		if a, b := SumSquares(single), SumSquares(double); a != want || b != want {
			t.Fatalf("%d values give %v and %v, want %v", n, a, b, want)
		}
		v := float64(4097 - 200*n) // its square needs double precision
		single, double, want = append(single, float32(v)), append(double, v), want+v*v
	}
}

func TestCountCommon(t *testing.T) {
	const rows = 2000
	random, want := rand.New(rand.NewPCG(1, 2)), make([]int, rows)
	a, b := Pattern{Ptr: []int{0}}, Pattern{Ptr: []int{0}}
	for i := range rows {
		aShare, bShare := random.IntN(5), random.IntN(5)
		for j := range random.Int32N(70) {
			inA, inB := random.IntN(4) < aShare, random.IntN(4) < bShare
			if inA {
				a.Idx = append(a.Idx, j)
			}
			if inB {
				b.Idx = append(b.Idx, j)
			}
			want[i] += oneIf(inA && inB)
		}
		if got := common(a.Idx[a.Ptr[i]:], b.Idx[b.Ptr[i]:]); got != want[i] {
			t.Fatalf("row %d: Go counts %d, want %d", i, got, want[i])
		}
		a.Ptr, b.Ptr = append(a.Ptr, len(a.Idx)), append(b.Ptr, len(b.Idx))
	}
	got := make([]int, rows)
	if CountCommon(got, a, b); !slices.Equal(got, want) {
		t.Errorf("the counts are %v, want %v", got, want)
	}
}

func TestLargestInEveryPlace(t *testing.T) {
	for _, v := range []float64{3, -3, math.Inf(-1), math.NaN(), -math.NaN()} {
		for place := range 39 {
			single, double := slices.Repeat([]float32{1, -2, 0}, 13), slices.Repeat([]float64{1, -2, 0}, 13)
			single[place], double[place] = float32(v), v
			if a, b := Largest(single), Largest(double); cmp.Compare(a, math.Abs(v)) != 0 || cmp.Compare(b, a) != 0 {
				t.Fatalf("%v in place %d gives %v and %v", v, place, a, b)
			}
		}
	}
}
