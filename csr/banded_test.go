package csr_test

import (
	"errors"
	"math"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/spargo-la/spargo"
	"github.com/spargo-la/spargo/csr"
	"github.com/spargo-la/spargo/internal/conformance"
	"github.com/spargo-la/spargo/internal/reference"
	"github.com/spargo-la/spargo/internal/store"
	"github.com/spargo-la/spargo/promote"
)

func TestBanded(t *testing.T) {
	conformance.Check(t, 500, func(t *rapid.T) {
		rows, cols := rapid.IntRange(0, 6).Draw(t, "rows"), rapid.IntRange(0, 6).Draw(t, "cols")
		offset := rapid.OneOf(rapid.IntRange(-7, 7), rapid.SampledFrom([]int{math.MinInt, math.MaxInt}))
		offsets := rapid.SliceOfDistinct(offset, rapid.ID).Draw(t, "offsets")
		bands, constants := make([][]float64, len(offsets)), make([]float64, len(offsets))
		var varying, constant []reference.Entry
		for cell := range rows * cols {
			i, j := cell/cols, cell%cols
			if b := slices.Index(offsets, j-i); b >= 0 {
				bands[b], constants[b] = append(bands[b], float64(cell)), float64(b)
				varying = append(varying, reference.Entry{Row: i, Col: j, Number: reference.Exact(complex(float64(cell), 0))})
				constant = append(constant, reference.Entry{Row: i, Col: j, Number: reference.Exact(complex(float64(b), 0))})
			}
		}
		given := slices.Clone(offsets)
		a, errA := csr.Banded(rows, cols, offsets, bands)
		b, errB := csr.ConstBanded(rows, cols, offsets, constants)
		if err := errors.Join(errA, errB); err != nil || !slices.Equal(offsets, given) {
			t.Fatalf("got %v, and the offsets became %v", err, offsets)
		}
		for m, want := range map[spargo.Matrix][]reference.Entry{a: varying, b: constant} {
			if err := reference.Eval(reference.New(store.CSR, promote.Float64, rows, cols, want)).Check(m); err != nil {
				t.Fatal(err)
			}
		}
	})
}

func TestBandedRefusesBadBands(t *testing.T) {
	for name, c := range map[string]struct {
		offsets []int
		bands   [][]float64
	}{
		"short band":       {[]int{0}, [][]float64{{1}}},
		"long band":        {[]int{1}, [][]float64{{1, 2}}},
		"too few bands":    {[]int{0, 1}, [][]float64{{1, 2}}},
		"too many bands":   {[]int{0}, [][]float64{{1, 2}, {3}}},
		"an offset, twice": {[]int{1, 0, 1}, [][]float64{{1}, {2, 3}, {4}}},
	} {
		if _, err := csr.Banded(2, 2, c.offsets, c.bands); !errors.Is(err, spargo.ErrData) {
			t.Errorf("%s: got %v", name, err)
		}
	}
}
