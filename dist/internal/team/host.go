package team

import "github.com/spargo-la/spargo/dist/internal/mpi"

// Host is a rank's place among those on its machine.
type Host struct {
	Rank, Size int
	// Cores is the rank's share: a core that k ranks may run on counts 1/k for each.
	Cores float64
}

// Host finds the rank's place.
func (t *Team) Host() Host {
	t.Sum()
	comm := t.comm.Host()
	defer comm.Free()
	allowed, users := mpi.Cores(), View[float64](t.buffer.take(8*mpi.MostCores))
	clear(users)
	for core, mine := range allowed {
		if mine {
			users[core] = 1
		}
	}
	wait(comm.Sum(users), nil)
	host := Host{Rank: comm.Rank, Size: comm.Size}
	for core, mine := range allowed {
		if mine {
			host.Cores += 1 / users[core]
		}
	}
	return host
}
