package store_test

import (
	"fmt"

	"github.com/spargo-la/spargo/internal/store"
)

func Example() {
	m := store.Block(1, 2, []complex64{1 + 2i, 3i})
	fmt.Println(m.T(), store.View[float32](m.Val))
	// Output: 2×1 complex64 dense [1 2 0 3]
}
