package mpirun_test

import (
	"context"
	"fmt"

	"github.com/spargo-la/spargo/internal/mpirun"
)

func ExampleCommand() {
	fmt.Println(mpirun.Command(context.Background(), "mpirun", "-n", "2", "./program").Args)
	// Output: [mpirun -n 2 ./program]
}
