package multigrid_test

import (
	"fmt"

	"github.com/spargo-la/spargo/csr"
	"github.com/spargo-la/spargo/internal/cpu"
	"github.com/spargo-la/spargo/internal/expr"
	"github.com/spargo-la/spargo/internal/multigrid"
	"github.com/spargo-la/spargo/kron"
	"github.com/spargo-la/spargo/promote"
)

func Example() {
	t, _ := csr.ConstBanded(32, 32, []int{-1, 0, 1}, []float64{-1, 2, -1})
	for _, level := range multigrid.Build(cpu.Device{}, expr.Of(kron.Sum(t, t, t)), promote.Float64, multigrid.Settings{}) {
		fmt.Println(level.A)
	}
	// Output:
	// 32768×32768 float64 CSR with 223232 entries
	// 2176×2176 float64 CSR with 37540 entries
	// 127×127 float64 CSR with 3933 entries
}
