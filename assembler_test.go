package spargo_test

import (
	"errors"
	"fmt"
	"log"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/spargo-la/spargo"
	"github.com/spargo-la/spargo/coo"
	"github.com/spargo-la/spargo/diag"
	"github.com/spargo-la/spargo/fill"
)

// The triplets of two springs in a row are sorted once, however often their
// stiffness changes.
func ExampleAssembler() {
	rows, cols := []int32{0, 0, 1, 1, 1, 1, 2, 2}, []int32{0, 1, 0, 1, 1, 2, 1, 2}
	pattern, err := coo.New(3, 3, rows, cols, make([]float64, len(rows)))
	if err != nil {
		log.Fatal(err)
	}
	var assembler spargo.Assembler[float64]
	for _, k := range []float64{1, 10} {
		springs, err := pattern.WithValues([]float64{k, -k, -k, k, 2, -2, -2, 2})
		if err != nil {
			log.Fatal(err)
		}
		stiffness, err := assembler.ToCSR(springs)
		if err != nil {
			log.Fatal(err)
		}
		fmt.Println(stiffness.Raw())
	}
	// Output:
	// [0 2 5 7] [0 1 0 1 2 1 2] [1 -1 -1 3 -2 -2 2]
	// [0 2 5 7] [0 1 0 1 2 1 2] [10 -10 -10 12 -2 -2 2]
}

// scatteredTriplets returns a function that gives one pattern, with duplicates, new values.
func scatteredTriplets(seed uint64, n, entries int) func() spargo.Matrix {
	r, b := rand.New(rand.NewPCG(seed, 0)), coo.NewBuilder[float64](n, n)
	for range entries {
		b.Add(r.IntN(n), r.IntN(n), 0)
	}
	pattern := must(b.Matrix())
	return func() spargo.Matrix {
		values := make([]float64, entries)
		for i := range values {
			values[i] = r.NormFloat64()
		}
		return must(pattern.WithValues(values))
	}
}

func TestAssembledResultsShareTheirIndices(t *testing.T) {
	const n = 300
	a, b := scatteredTriplets(1, n, 6000), scatteredTriplets(2, n, 3000)
	for name, build := range map[string]func() spargo.Matrix{
		"triplets":  a,
		"sum":       func() spargo.Matrix { return spargo.Sub(a(), b()) },
		"equal sum": func() spargo.Matrix { return spargo.Add(a(), a()) },
		"shift":     func() spargo.Matrix { return spargo.Add(a(), spargo.Scale(2, fill.Identity(n))) },
		"product":   func() spargo.Matrix { return spargo.Mul(spargo.Transpose(b()), a(), b()) },
		"scaling":   func() spargo.Matrix { return spargo.Mul(diag.New(make([]float64, n)), a()) },
		"transpose": func() spargo.Matrix { return spargo.Transpose(spargo.Add(a(), b())) },
	} {
		var assembler spargo.Assembler[float64]
		exprs := []spargo.Matrix{build(), build(), build()}
		firstPtr, firstIdx, _ := must(assembler.ToCSR(exprs[0])).Raw()
		for _, m := range exprs[1:] {
			ptr, idx, val := must(assembler.ToCSR(m)).Raw()
			if &ptr[0] != &firstPtr[0] || &idx[0] != &firstIdx[0] {
				t.Errorf("%s: a result has index arrays of its own", name)
			}
			wantPtr, wantIdx, want := must(spargo.ToCSR[float64](m)).Raw()
			if !slices.Equal(ptr, wantPtr) || !slices.Equal(idx, wantIdx) || !slices.Equal(val, want) {
				t.Errorf("%s: a result differs from a fresh one", name)
			}
			if _, err := assembler.ToCSR(spargo.Scale(1i, m)); !errors.Is(err, spargo.ErrType) { // which must not cost the analysis
				t.Errorf("%s: a complex expression gave %v", name, err)
			}
		}
	}
}

func TestReassemblyAllocatesOnlyValues(t *testing.T) {
	var assembler spargo.Assembler[float64]
	next := scatteredTriplets(1, 1000, 100_000)
	entries, m := must(assembler.ToCSR(next())).NNZ(), next()
	if bytes := allocated(func() { must(assembler.ToCSR(m)) }); bytes > uint64(9*entries) {
		t.Errorf("%d bytes for %d values", bytes, entries)
	}
}
