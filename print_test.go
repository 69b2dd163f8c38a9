package spargo_test

import (
	"fmt"
	"log"
	"math"
	"strings"
	"testing"

	"github.com/x448/float16"

	"github.com/spargo-la/spargo"
	"github.com/spargo-la/spargo/coo"
	"github.com/spargo-la/spargo/csr"
	"github.com/spargo-la/spargo/dense"
	"github.com/spargo-la/spargo/diag"
	"github.com/spargo-la/spargo/fill"
	"github.com/spargo-la/spargo/kron"
	"github.com/spargo-la/spargo/promote"
)

func TestString(t *testing.T) {
	triplets := must(coo.New(2, 3, []int32{1, 0, 1}, []int32{0, 2, 0}, []float32{0.1, 0, -20}))
	far := must(coo.New(50, 40, []int32{49, 2}, []int32{3, 39}, []complex64{1i, 2}))
	a := fill.Diag(3, complex64(1))
	for _, c := range []struct {
		m    spargo.Matrix
		want []string
	}{
		{triplets, []string{"2×3 float32 COO with 3 entries", "      ·  ·  0", "  -19.9  ·  ·"}},
		{must(spargo.ToCSC[float64](triplets)), []string{"2×3 float64 CSC with 2 entries", "      ·  ·  0", "  -19.9  ·  ·"}},
		{dense.Of([][]complex128{{1 - 2i, 0}}), []string{"1×2 complex128 dense", "  1-2i  0+0i"}},
		{diag.New([]float16.Float16{float16.Fromfloat32(1.5), float16.Inf(-1)}), []string{"2×2 float16 diagonal", "  1.5     ·", "    ·  -Inf"}},
		{fill.Zero(1, 2), []string{"1×2 neutral zero", "  ·  ·"}},
		{fill.Zero(3, 0), []string{"3×0 neutral zero"}},
		{fill.Zero(math.MaxInt, 1), []string{"9223372036854775807×1 neutral zero"}},
		{fill.Identity(1e12), []string{"1000000000000×1000000000000 neutral fill", "  (0, 0) 1", "  (1, 1) 1", "  (2, 2) 1", "  …",
			"  (999999999997, 999999999997) 1", "  (999999999998, 999999999998) 1", "  (999999999999, 999999999999) 1"}},
		{far, []string{"50×40 complex64 COO with 2 entries", "  (49, 3) 0+1i", "  (2, 39) 2+0i"}},
		{must(spargo.ToCSR[complex64](far)), []string{"50×40 complex64 CSR with 2 entries", "  (2, 39) 2+0i", "  (49, 3) 0+1i"}},
		{must(spargo.ToCSC[complex64](far)), []string{"50×40 complex64 CSC with 2 entries", "  (49, 3) 0+1i", "  (2, 39) 2+0i"}},
		{&csr.Matrix[float64]{}, []string{"invalid matrix: spargo: bad data: a matrix is nil or was not made by its constructor"}},
		{spargo.Mul(a, triplets), []string{"invalid matrix: spargo: bad shape: Mul: operand 1 is 2×3, but operand 0 is 3×3"}},
		{spargo.Sub(spargo.Prune(spargo.Adjoint(a), 0.5), spargo.Mul(spargo.Convert(a, promote.Complex128))), []string{
			"3×3 complex128 Add",
			"  3×3 complex64 Prune at 0.5",
			"    3×3 complex64 Transpose",
			"      3×3 complex64 Conj",
			"        3×3 complex64 fill",
			"  3×3 complex128 Negate",
			"    3×3 complex128 Mul",
			"      3×3 complex128 Convert",
			"        3×3 complex64 fill"}},
		{spargo.HStack(spargo.Tril(spargo.Hadamard(spargo.Real(a), spargo.Imag(a)), 0), spargo.SelectCols(spargo.Slice(a, 0, 3, 1, 3), []int{1})), []string{
			"3×4 complex64 Join",
			"  3×3 float32 Window of diagonals -2 to 0",
			"    3×3 float32 Hadamard",
			"      3×3 float32 Real",
			"        3×3 complex64 fill",
			"      3×3 float32 Imag",
			"        3×3 complex64 fill",
			"  3×1 complex64 Select",
			"    3×2 complex64 Window [0:3, 1:3]",
			"      3×3 complex64 fill"}},
	} {
		if got, want := fmt.Sprint(c.m), strings.Join(c.want, "\n"); got != want {
			t.Errorf("got\n%s\nwant\n%s", got, want)
		}
	}
}

func TestStringIsBounded(t *testing.T) {
	var doubled spargo.Matrix = ones(2, 2)
	terms := make([]spargo.Matrix, 10_000)
	for i := range terms {
		doubled, terms[i] = spargo.Add(doubled, doubled), fill.Identity(2)
	}
	const n = 100_000
	duplicates := must(coo.New(1, 1, make([]int32, n), make([]int32, n), make([]float32, n)))
	for i, m := range []spargo.Matrix{doubled, spargo.Add(terms...), duplicates, ones(300, 300), must(dense.Random[float64](300, 300, 1))} {
		var text string
		if bytes := allocated(func() { text = fmt.Sprint(m) }); !strings.Contains(text, "…") || strings.Count(text, "\n") > 40 || bytes > 50_000 {
			t.Errorf("matrix %d took %d bytes to print as\n%s", i, bytes, text)
		}
	}
}

func Example_printing() {
	t, err := csr.ConstBanded(3, 3, []int{-1, 0, 1}, []float64{-1, 2, 0})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(t)
	fmt.Println(spargo.Scale(-1i, kron.Product(t, fill.Identity(100))))
	// Output:
	// 3×3 float64 CSR with 7 entries
	//    2   0  ·
	//   -1   2  0
	//    ·  -1  2
	// 300×300 complex128 Scale by 0-1i
	//   300×300 float64 Kron
	//     3×3 float64 CSR with 7 entries
	//     100×100 neutral fill
}
