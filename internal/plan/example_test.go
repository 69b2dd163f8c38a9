package plan_test

import (
	"fmt"

	"github.com/spargo-la/spargo/internal/cpu"
	"github.com/spargo-la/spargo/internal/expr"
	"github.com/spargo-la/spargo/internal/plan"
	"github.com/spargo-la/spargo/internal/store"
)

func ExampleEval() {
	a := expr.Stored(store.Block(1, 2, []float32{1, 2}))
	fmt.Println(plan.Eval(cpu.Device{}, expr.Kron(a, expr.Identity(3))))
	// Output: 3×6 float32 CSR with 6 entries
}
