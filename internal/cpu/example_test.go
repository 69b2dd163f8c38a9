package cpu_test

import (
	"fmt"

	"github.com/spargo-la/spargo/internal/cpu"
	"github.com/spargo-la/spargo/internal/store"
	"github.com/spargo-la/spargo/promote"
)

func Example() {
	k := cpu.Device{}.Kernels(promote.Float64)
	a := k.Compress(store.Block(1, 3, []float64{1, 0, 2}), 0)
	m := k.Kron(a, a)
	fmt.Println(m, store.View[int32](m.Idx), store.View[float64](m.Val))
	// Output: 1×9 float64 CSR with 4 entries [0 2 6 8] [1 2 2 4]
}
