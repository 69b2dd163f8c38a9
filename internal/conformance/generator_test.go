package conformance

import (
	"fmt"
	"testing"

	"pgregory.net/rapid"

	"github.com/spargo-la/spargo/internal/reference"
)

// TestGeneratorReach guards the suite against going blunt: the cases must
// spread over kinds and types, and nearly all dyadic ones must be exact.
func TestGeneratorReach(t *testing.T) {
	counts, cases := map[string]int{}, 0
	Check(t, FullChecks, func(t *rapid.T) {
		cases++
		v := reference.Eval(newGenerator(t, dyadic).root())
		if v == nil {
			return
		}
		for name, seen := range map[string]bool{v.Kind.String(): true, v.Type.String(): true, "exact": v.IsExact(),
			"empty": v.Rows*v.Cols == 0, "long": max(v.Rows, v.Cols) > 2048, "entries": len(v.Entries) > 1} {
			if seen {
				counts[name]++
			}
		}
	})
	if cases < FullChecks {
		t.Skip("too few checks to count shares")
	}
	for name, percent := range map[string]int{"exact": 95, "entries": 60, "empty": 2, "long": 1,
		"zero": 2, "fill": 2, "diagonal": 2, "dense": 5, "COO": 3, "CSR": 30, "CSC": 3,
		"float16": 10, "float32": 10, "float64": 5, "complex64": 5, "complex128": 5} {
		if counts[name]*100 < percent*cases {
			t.Errorf("%d of %d cases are %s, want %d%%", counts[name], cases, name, percent)
		}
	}
}

func ExampleWithVectors() {
	y, x := []complex128{0}, []complex128{3}
	err := WithVectors(y, x, func(y, x []float32) error {
		y[0] = x[0] / 2
		return nil
	})
	fmt.Println(y, err)
	// Output: [(1.5+0i)] <nil>
}
