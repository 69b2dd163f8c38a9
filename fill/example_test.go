package fill_test

import (
	"fmt"
	"log"

	"github.com/spargo-la/spargo"
	"github.com/spargo-la/spargo/fill"
)

func Example() {
	const n = 1 << 40 // no memory is needed
	m, err := spargo.Eval(spargo.Add(fill.Diag(n, float32(2.5)), fill.Identity(n), fill.Zero(n, n)))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(m.Type(), m.(*fill.Matrix).Value())
	// Output: float32 (3.5+0i)
}
