package spargo_test

import (
	"errors"
	"fmt"
	"log"

	"github.com/spargo-la/spargo"
	"github.com/spargo-la/spargo/csr"
	"github.com/spargo-la/spargo/dense"
	"github.com/spargo-la/spargo/diag"
	"github.com/spargo-la/spargo/fill"
	"github.com/spargo-la/spargo/kron"
)

// A damped Laplacian on a 2×2 grid, written as on paper and then assembled.
func Example() {
	t, err := csr.ConstBanded(2, 2, []int{-1, 0, 1}, []float64{-1, 2, -1})
	if err != nil {
		log.Fatal(err)
	}
	damping := diag.New([]float32{0, 0, 0, 0.5})
	a := spargo.Add(kron.Sum(t, t), spargo.Scale(-1i, damping))

	m, err := spargo.ToCSR[complex128](a)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(a.Type(), m.NNZ(), m.At(3, 3))
	// Output: complex128 12 (4-0.5i)
}

func ExampleEval() {
	m, err := spargo.Eval(spargo.Sub(diag.New([]float32{3, 5}), fill.Identity(2)))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(m.(*diag.Matrix[float32]).Raw())
	// Output: [2 4]
}

func ExampleCheck() {
	err := spargo.Check(spargo.Mul(fill.Zero(2, 3), fill.Identity(4)))
	fmt.Println(errors.Is(err, spargo.ErrShape))
	fmt.Println(err)
	// Output:
	// true
	// spargo: bad shape: Mul: operand 1 is 4×4, but operand 0 is 2×3
}

func ExampleMulVec() {
	y := make([]complex128, 2)
	if err := spargo.MulVec(y, dense.Of([][]float64{{1, 2}, {3, 4}}), []complex128{1, 1i}); err != nil {
		log.Fatal(err)
	}
	fmt.Println(y)
	// Output: [(1+2i) (3+4i)]
}

// A new coefficient in H₀ + f·H₁ forms nothing again.
func ExampleOperator_Update() {
	h0, h1 := diag.New([]float64{1, -1}), dense.Of([][]float64{{0, 1}, {1, 0}})
	h := func(f float64) spargo.Matrix { return spargo.Add(h0, spargo.Scale(f, h1)) }
	op, err := spargo.Prepare[float64](h(0))
	if err != nil {
		log.Fatal(err)
	}
	y := make([]float64, 2)
	for _, f := range []float64{0.5, 0, 2} {
		if err := errors.Join(op.Update(h(f)), op.MulVec(y, []float64{1, 0})); err != nil {
			log.Fatal(err)
		}
		fmt.Println(y)
	}
	// Output:
	// [1 0.5]
	// [1 0]
	// [1 2]
}
