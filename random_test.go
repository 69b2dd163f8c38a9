package spargo_test

import (
	"errors"
	"fmt"
	"math"
	"reflect"
	"runtime"
	"slices"
	"testing"

	"github.com/x448/float16"
	"gonum.org/v1/gonum/stat/distuv"
	"pgregory.net/rapid"

	"github.com/spargo-la/spargo"
	"github.com/spargo-la/spargo/csr"
	"github.com/spargo-la/spargo/dense"
	"github.com/spargo-la/spargo/internal/conformance"
	"github.com/spargo-la/spargo/internal/elem"
	"github.com/spargo-la/spargo/promote"
)

func TestRandomIsCanonicalWithTheEntriesAsked(t *testing.T) {
	conformance.Check(t, 500, func(t *rapid.T) {
		rows, cols := rapid.IntRange(0, 40).Draw(t, "rows"), rapid.IntRange(0, 300).Draw(t, "cols")
		density := float64(rapid.IntRange(0, 64).Draw(t, "64ths")) / 64
		m := must(csr.Random[float32](rows, cols, density, rapid.Uint64().Draw(t, "seed")))
		ptr, idx, val := m.Raw()
		if want := int(math.Round(density * float64(rows*cols))); m.NNZ() != want {
			t.Fatalf("%d entries, want %d", m.NNZ(), want)
		}
		if _, sorted, _ := must(csr.New(rows, cols, ptr, idx, val)).Raw(); !slices.Equal(sorted, idx) {
			t.Fatalf("the rows %v are not sorted and unique: %v", ptr, idx)
		}
	})
}

// wantEven fails if chance would leave counts in so many bins this uneven, or
// this even, less than once in 10,000 times.
func wantEven[K comparable](t *testing.T, what string, counts map[K]int, bins int) {
	t.Helper()
	total, squares := 0.0, 0.0
	for _, c := range counts {
		total, squares = total+float64(c), squares+float64(c)*float64(c)
	}
	p := distuv.ChiSquared{K: float64(bins - 1)}.CDF(squares*float64(bins)/total - total)
	if len(counts) > bins || !(p > 0.00005 && p < 0.99995) {
		t.Errorf("%s: %d of %d bins are used, and χ² is at the quantile %v", what, len(counts), bins, p)
	}
}

func TestRandomPatternsAreEquallyLikely(t *testing.T) {
	for _, c := range []struct{ rows, cols, entries, patterns int }{
		{3, 3, 4, 126},
		{3, 3, 6, 84},
		{2, 11, 20, 231}, // rows in several pieces
	} {
		counts := map[string]int{}
		for seed := range uint64(20 * c.patterns) {
			ptr, idx, _ := must(csr.Random[float32](c.rows, c.cols, float64(c.entries)/float64(c.rows*c.cols), seed)).Raw()
			counts[fmt.Sprint(ptr, idx)]++
		}
		wantEven(t, fmt.Sprint(c), counts, c.patterns)
	}
}

func TestRandomOfAHugeShape(t *testing.T) {
	const rows, cols, entries = 64, math.MaxInt32, 50_000
	var m *csr.Matrix[float64]
	if bytes := allocated(func() { m = must(csr.Random[float64](rows, cols, entries/float64(rows*cols), 1)) }); m.NNZ() != entries || bytes > 20*entries {
		t.Errorf("%d entries took %d bytes", m.NNZ(), bytes)
	}
	high, low := map[[2]int]int{}, map[int]int{}
	for e := range must(spargo.Entries[float64](m)) {
		high[[2]int{e.Row, e.Col >> 27}]++
		low[e.Col%256]++
	}
	wantEven(t, "rows and high bits", high, rows*16)
	wantEven(t, "low bits", low, 256)
}

func testRandomValues[T promote.Element](t *testing.T) {
	_, _, sparse := must(csr.Random[T](200, 200, 0.5, 1)).Raw()
	for _, values := range [][]T{sparse, must(dense.Random[T](100, 200, 2)).Raw()} {
		counts, bins := map[[2]float64]int{}, 16
		for _, v := range values {
			c := elem.Widen(v)
			if min(real(c), imag(c)) < 0 || max(real(c), imag(c)) >= 1 {
				t.Fatalf("%T has the value %v", v, c)
			}
			counts[[2]float64{math.Floor(16 * real(c)), math.Floor(16 * imag(c))}]++
		}
		if promote.Of[T]().IsComplex() {
			bins *= 16
		}
		wantEven(t, promote.Of[T]().String(), counts, bins)
	}
}

func TestRandomValuesAreUniform(t *testing.T) {
	testRandomValues[float16.Float16](t)
	testRandomValues[float32](t)
	testRandomValues[float64](t)
	testRandomValues[complex64](t)
	testRandomValues[complex128](t)
}

func TestRandomFollowsTheSeedAlone(t *testing.T) {
	draw := func(seed uint64) []any {
		ptr, idx, val := must(csr.Random[float64](80_000, 1000, 0.002, seed)).Raw()
		return []any{ptr, idx, val, must(dense.Random[complex64](300, 300, seed)).Raw()}
	}
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	want := draw(1)
	runtime.GOMAXPROCS(5)
	if !reflect.DeepEqual(draw(1), want) {
		t.Error("the number of threads matters")
	}
	for i, array := range draw(2) {
		if reflect.DeepEqual(array, want[i]) {
			t.Errorf("array %d is the same for another seed", i)
		}
	}
	if _, idx, _ := must(csr.Random[complex64](80_000, 1000, 0.002, 1)).Raw(); !reflect.DeepEqual(idx, want[1]) {
		t.Error("the pattern depends on the type")
	}
}

func TestRandomRefusesBadArguments(t *testing.T) {
	const most = math.MaxInt32
	for i, c := range []struct{ got, want error }{
		{errOf(csr.Random[float64](2, 2, -0.1, 0)), spargo.ErrData},
		{errOf(csr.Random[float64](2, 2, 1.1, 0)), spargo.ErrData},
		{errOf(csr.Random[float64](2, 2, math.NaN(), 0)), spargo.ErrData},
		{errOf(csr.Random[float64](-1, 2, 0.5, 0)), spargo.ErrShape},
		{errOf(csr.Random[float64](1, most+1, 0, 0)), spargo.ErrTooLarge},
		{errOf(csr.Random[float64](most, most, 1, 0)), spargo.ErrTooLarge},
		{errOf(dense.Random[float64](2, -1, 0)), spargo.ErrShape},
		{errOf(dense.Random[float64](most, most, 0)), spargo.ErrTooLarge},
	} {
		if !errors.Is(c.got, c.want) {
			t.Errorf("call %d: got %v, want %v", i, c.got, c.want)
		}
	}
}
