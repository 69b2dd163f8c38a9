package disttest_test

import (
	"testing"

	"github.com/spargo-la/spargo/dist"
	"github.com/spargo-la/spargo/internal/disttest"
)

func ExampleRun() {
	_ = func(t *testing.T, comm *dist.Comm) { disttest.Run(t, comm, nil, false) } // on each rank
}
