package filetest_test

import (
	"fmt"

	"github.com/spargo-la/spargo/diag"
	"github.com/spargo-la/spargo/fill"
	"github.com/spargo-la/spargo/internal/files/filetest"
)

func ExampleSame() {
	fmt.Println(filetest.Same(fill.Identity(2), diag.New([]float32{1, 1})), filetest.Same(fill.Zero(2, 3), fill.Zero(3, 2)))
	// Output: true false
}
