package gpu_test

import (
	"errors"
	"fmt"
	"log"

	"github.com/spargo-la/spargo"
	"github.com/spargo-la/spargo/dense"
	"github.com/spargo-la/spargo/diag"
	"github.com/spargo-la/spargo/gpu"
	"github.com/spargo-la/spargo/kron"
)

func Example() {
	m := kron.Product(dense.Of([][]float32{{1, 2}}), diag.New([]complex128{3, 5i}))

	dev, err := gpu.Open()
	switch {
	case errors.Is(err, gpu.ErrNoDevice): // leave m to the CPU
	case err != nil:
		log.Fatal(err)
	default:
		defer dev.Close()
		if m, err = dev.Eval(m); err != nil {
			log.Panic(err)
		}
	}

	result, err := spargo.ToCSR[complex128](m)
	if err != nil {
		log.Panic(err)
	}
	fmt.Println(result.Raw())
	// Output: [0 2 4] [0 2 1 3] [(3+0i) (6+0i) (0+5i) (0+10i)]
}
