package engine_test

import (
	"fmt"
	"log"

	"github.com/spargo-la/spargo/gpu/internal/cuda"
	"github.com/spargo-la/spargo/gpu/internal/engine"
	"github.com/spargo-la/spargo/internal/step"
	"github.com/spargo-la/spargo/internal/store"
)

// This needs a GPU, so it is only compiled. Package gpu's tests cover the engine.
func Example() {
	drv, err := cuda.Platform(nil).Open(0)
	if err != nil {
		log.Fatal(err)
	}
	dev, err := engine.Open(drv, engine.Config{})
	if err != nil {
		log.Fatal(err)
	}
	err = dev.Do(func(c *engine.Call) {
		fmt.Println(c.Reduce(c.Load(store.Block(2, 1, []float64{3, 4})), step.Sum, 1))
	})
	fmt.Println(err, dev.Close())
}
