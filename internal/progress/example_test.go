package progress_test

import (
	"fmt"
	"os"

	"github.com/spargo-la/spargo/internal/progress"
)

func Example() {
	const steps = 100
	bar := progress.Start(os.Stderr, "stepping", steps)
	for step := range steps {
		bar.Set(step + 1)
		bar.Note(fmt.Sprintf("t = %.2f", float64(step+1)/steps))
	}
	bar.Close()
	fmt.Println("done")
	// Output: done
}
