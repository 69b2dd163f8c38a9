package spargo_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/spargo-la/spargo"
	"github.com/spargo-la/spargo/dense"
	"github.com/spargo-la/spargo/diag"
)

func ExampleDiagonal() {
	a := dense.Of([][]float64{{1, 2, 3}, {4, 5, 6}})
	fmt.Println(spargo.Diagonal[float64](a, 1))
	fmt.Println(spargo.Trace[float64](spargo.Mul(a, spargo.Transpose(a))))
	// Output:
	// [2 6] <nil>
	// 91 <nil>
}

func ExampleRowSums() {
	a := dense.Of([][]float64{{1, 2, 3}, {4, 5, 6}})
	fmt.Println(spargo.RowSums[float64](a))
	fmt.Println(spargo.ColSums[float64](a))
	// Output:
	// [6 15] <nil>
	// [5 7 9] <nil>
}

func ExampleNorm() {
	a := dense.Of([][]float64{{1, -2}, {2, 4}})
	fmt.Println(spargo.Norm(a, spargo.NormOne))
	fmt.Println(spargo.Norm(a, spargo.NormFrobenius))
	// Output:
	// 6 <nil>
	// 5 <nil>
}

func ExampleEqualApprox() {
	single, double := diag.New([]float32{0.1, 1}), dense.Of([][]float64{{0.1, 0}, {0, 1}})
	fmt.Println(spargo.EqualApprox(single, double, 0))
	fmt.Println(spargo.EqualApprox(single, double, 1e-7))
	// Output:
	// false <nil>
	// true <nil>
}

func ExampleIsHermitian() {
	pauliY := dense.Of([][]complex128{{0, -1i}, {1i, 0}})
	fmt.Println(spargo.IsHermitian(pauliY, 0))
	fmt.Println(spargo.IsSymmetric(pauliY, 0))
	// Output:
	// true <nil>
	// false <nil>
}

func TestReductionsGiveSlicesOfTheirOwn(t *testing.T) {
	values := []float64{1, 2}
	for _, m := range []spargo.Matrix{diag.New(values), must(dense.New(2, 1, values))} {
		clear(must(spargo.Diagonal[float64](m, 0)))
		clear(must(spargo.RowSums[float64](m)))
		clear(must(spargo.ColSums[float64](m)))
	}
	if !slices.Equal(values, []float64{1, 2}) {
		t.Errorf("the operand became %v", values)
	}
}
