package spy_test

import (
	"log"
	"os"

	"github.com/spargo-la/spargo/dense"
	"github.com/spargo-la/spargo/fill"
	"github.com/spargo-la/spargo/kron"
	"github.com/spargo-la/spargo/spy"
)

func Example() {
	m := kron.Product(dense.Of([][]float64{{1, 0, 2}}), fill.Identity(3))
	if err := spy.WriteText(os.Stdout, m); err != nil {
		log.Fatal(err)
	}
	// Output:
	// ┌──────────────────┐
	// │██· · · · · ██· · │
	// │· ██· · · · · ██· │
	// │· · ██· · · · · ██│
	// └──────────────────┘
	// 3 × 9 with 6 entries
}
