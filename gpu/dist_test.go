package gpu_test

import (
	"testing"

	"github.com/spargo-la/spargo/dist"
	"github.com/spargo-la/spargo/internal/disttest"
	"github.com/spargo-la/spargo/internal/mpirun"
	"github.com/spargo-la/spargo/internal/mpitest"
)

// Package dist cannot reach the emulator, so its GPU path is tested from here.
func TestRanks(t *testing.T) {
	if !mpitest.IsRank() {
		newEmulator(t, *emulatedSetups[0].host).Close() // or skip
		if launchers := mpirun.Launchers(); len(launchers) > 0 {
			t.Setenv("SPARGO_MPIRUN", launchers[0])
		}
	}
	mpitest.OnRanks(t, []int{3}, func(t *testing.T) {
		comm := must(dist.Open())
		defer comm.Close()
		dev := emulatedSetups[0].open(t)
		disttest.Run(t, comm, dev, true)
		if bytes := dev.MemoryInUse(); bytes != 0 {
			t.Errorf("%d bytes are still in use", bytes)
		}
	})
}
