//go:build linux

package main

import (
	"context"
	"encoding/json"
	"errors"
	"os"
	"slices"
	"syscall"
	"time"

	"github.com/spargo-la/spargo/csr"
	"github.com/spargo-la/spargo/dist"
	"github.com/spargo-la/spargo/gpu"
	"github.com/spargo-la/spargo/internal/fault"
	"github.com/spargo-la/spargo/kron"
	"github.com/spargo-la/spargo/solve"
)

// measure is one rank's part of a job.
func measure() (err error) {
	comm, err := dist.Open()
	defer func() { err = errors.Join(err, comm.Close()) }()
	defer fault.Catch(&err)
	fault.Check(err)
	var dev *gpu.Device
	where := comm.Library()
	if *useGPU {
		dev = fault.Must(comm.OpenGPU())
		defer dev.Close()
		where += ", " + dev.Info().Name
		poisson(comm, dev) // compiles or loads the kernels
	}
	r := poisson(comm, dev)
	if r.Version = "Spargo (" + where + ")"; comm.Rank() == 0 {
		return json.NewEncoder(os.Stdout).Encode(r)
	}
	return nil
}

func poisson(comm *dist.Comm, dev *gpu.Device) result {
	together := func() time.Time {
		fault.Check(comm.Agree(nil))
		return time.Now()
	}
	resident, start := peakMemory(), together()
	t := fault.Must(csr.ConstBanded(*side, *side, []int{-1, 0, 1}, []float64{-1, 2, -1}))
	a := fault.Must(dist.Prepare[float64](comm, kron.Sum(t, t, t), dist.WithDevice(dev)))
	b, x, err := a.MakeVectors()
	fault.Check(err)
	lo, hi := b.Range()
	fault.Check(b.Write(slices.Repeat([]float64{1}, hi-lo)))
	assembled := together()

	jacobi := fault.Must(solve.Jacobi(a.DiagonalBlock(), x))
	before := comm.Traffic()
	outcome := fault.Must(solve.CG(context.Background(), a, x, b, &solve.Settings[*dist.Vector[float64]]{Tolerance: tolerance, Preconditioner: jacobi}))
	after, solved := comm.Traffic(), together()

	most := func(mine int) float64 {
		all := make([]float64, comm.Size())
		all[comm.Rank()] = float64(mine)
		fault.Check(comm.Sum(all))
		return slices.Max(all)
	}
	return result{
		Assembly: assembled.Sub(start).Seconds(), Solve: solved.Sub(assembled).Seconds(),
		Start: most(resident), Peak: most(peakMemory()),
		Iterations: outcome.Iterations, Residual: outcome.RelativeResidual, Norm: fault.Must(dist.Norm(x)),
		Messages: most(after.Messages - before.Messages), Bytes: most(after.Bytes - before.Bytes), Sums: most(after.Sums - before.Sums),
	}
}

func peakMemory() (bytes int) {
	var usage syscall.Rusage
	fault.Check(syscall.Getrusage(syscall.RUSAGE_SELF, &usage))
	return int(usage.Maxrss) * 1024
}
