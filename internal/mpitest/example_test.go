package mpitest_test

import (
	"testing"

	"github.com/spargo-la/spargo/internal/mpitest"
)

func ExampleOnRanks() {
	_ = func(t *testing.T) { // a top-level test
		mpitest.OnRanks(t, []int{1, 3}, func(t *testing.T) { t.Log("this runs on each rank") })
	}
}
