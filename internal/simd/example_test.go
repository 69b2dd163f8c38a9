package simd_test

import (
	"fmt"

	"github.com/spargo-la/spargo/internal/simd"
	"github.com/spargo-la/spargo/internal/store"
	"github.com/spargo-la/spargo/promote"
)

func Example() {
	differences := &store.Matrix{Kind: store.CSR, Type: promote.Float32, Rows: 2, Cols: 3, Len: 4,
		Ptr: store.Host([]int{0, 2, 4}), Idx: store.Host([]int32{0, 1, 1, 2}), Val: store.Host([]float32{-1, 1, -1, 1})}
	x, y := []float64{1, 4, 9}, make([]float64, 2)
	p := simd.Product{Type: promote.Float64, Y: store.View[byte](store.Host(y)), X: store.View[byte](store.Host(x)), Width: 1, Stride: 1, Alpha: 1}
	p.Rows(simd.Pack(differences, 2), 0, 2)
	fmt.Println(y)
	// Output: [3 5]
}
