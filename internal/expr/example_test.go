package expr_test

import (
	"fmt"

	"github.com/spargo-la/spargo/internal/expr"
)

// A bad node carries its error up to whatever does the work.
func Example() {
	a := expr.Kron(expr.Identity(2), expr.Identity(3))
	fmt.Println(a.Dims())
	fmt.Println(expr.Transpose(expr.Add("Add", a, expr.Identity(2))).Err)
	// Output:
	// 6 6
	// spargo: bad shape: Add: operand 1 is 2×2, but operand 0 is 6×6
}
