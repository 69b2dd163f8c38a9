package files_test

import (
	"fmt"

	"github.com/spargo-la/spargo/internal/files"
)

func ExamplePipeline() {
	next := 0
	err := files.Pipeline(
		func(block *int) (more bool) { next++; *block = next; return next < 4 },
		func(block *int) { *block *= *block },
		func(block *int) error { fmt.Print(*block, " "); return nil })
	fmt.Println(err)
	// Output: 1 4 9 16 <nil>
}
