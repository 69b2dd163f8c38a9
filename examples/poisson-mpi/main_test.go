package main

import (
	"fmt"
	"math"
	"os"
	"strings"
	"testing"

	"github.com/spargo-la/spargo/internal/mpitest"
)

// exactNorm expands the solution in the stencil's eigenvectors, which are sines.
func exactNorm(n int) float64 {
	h := 1 / float64(n+1)
	var values, weights []float64 // of the odd sines: the others are orthogonal to a constant
	for k := 1; k <= n; k += 2 {
		angle := float64(k) * math.Pi * h / 2
		values, weights = append(values, 4*math.Pow(math.Sin(angle), 2)), append(weights, math.Sqrt(2*h)/math.Tan(angle))
	}
	squares := 0.0
	for i := range values {
		for j := range values {
			for k := range values {
				part := h * h * weights[i] * weights[j] * weights[k] / (values[i] + values[j] + values[k])
				squares += part * part
			}
		}
	}
	return math.Sqrt(squares)
}

func TestTheNormIsExactOnAnyRanks(t *testing.T) {
	const n = 23
	if mpitest.IsRank() {
		if err := run(os.Stdout, n, false); err != nil {
			t.Fatal(err)
		}
		return
	}
	want := fmt.Sprintf("\nsolution norm %.8g\n", exactNorm(n))
	mpitest.EachLauncher(t, func(t *testing.T, launcher string) {
		for ranks := 1; ranks <= 4; ranks++ {
			if output := mpitest.Pass(t, launcher, ranks); strings.Count(output, want) != 1 {
				t.Errorf("on %d ranks, want %q once in\n%s", ranks, want, output)
			}
		}
	})
}
