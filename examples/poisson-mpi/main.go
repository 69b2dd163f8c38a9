// Poisson-mpi solves −Δu = 1 in the unit cube, with u = 0 on its faces, across the
// ranks of an MPI job. Each rank assembles its own rows, and CG does the rest.
//
// Usage:
//
//	go build ./examples/poisson-mpi
//	mpirun -n 3 ./poisson-mpi -n 23 [-gpu]
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"slices"
	"time"

	"github.com/spargo-la/spargo/csr"
	"github.com/spargo-la/spargo/dist"
	"github.com/spargo-la/spargo/gpu"
	"github.com/spargo-la/spargo/kron"
	"github.com/spargo-la/spargo/solve"
)

func main() {
	n := flag.Int("n", 64, "interior grid points along each axis")
	useGPU := flag.Bool("gpu", false, "give each rank a GPU")
	if flag.Parse(); flag.NArg() > 0 || *n < 1 {
		flag.Usage()
		os.Exit(2)
	}
	if err := run(os.Stdout, *n, *useGPU); err != nil {
		fmt.Fprintln(os.Stderr, "poisson-mpi:", err)
		os.Exit(1)
	}
}

func run(out io.Writer, n int, useGPU bool) (err error) {
	comm, err := dist.Open()
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, comm.Close()) }()
	if comm.Rank() != 0 {
		out = io.Discard
	}
	var dev *gpu.Device
	device := fmt.Sprintf("CPU, threads a rank: %d", comm.Threads())
	if useGPU {
		if dev, err = comm.OpenGPU(); err != nil {
			return err
		}
		defer dev.Close() // frees every vector and operator too
		device = dev.Info().Name
	}
	fmt.Fprintf(out, "ranks         %d (%s; %s)\n", comm.Size(), comm.Library(), device)

	start := time.Now()
	t, err := csr.ConstBanded(n, n, []int{-1, 0, 1}, []float64{-1, 2, -1})
	if err != nil {
		return err
	}
	a, err := dist.Prepare[float64](comm, kron.Sum(t, t, t), dist.WithDevice(dev))
	if err != nil {
		return err
	}
	b, u, err := a.MakeVectors()
	if err != nil {
		return err
	}
	h := 1 / float64(n+1)
	lo, hi := b.Range()
	if err := b.Write(slices.Repeat([]float64{h * h}, hi-lo)); err != nil {
		return err
	}
	fmt.Fprintf(out, "assembly      %.3f s, %d unknowns\n", time.Since(start).Seconds(), u.Len())

	start = time.Now()
	jacobi, err := solve.Jacobi(a.DiagonalBlock(), u)
	if err != nil {
		return err
	}
	result, err := solve.CG(context.Background(), a, u, b, &solve.Settings[*dist.Vector[float64]]{Tolerance: 1e-10, Preconditioner: jacobi})
	if err != nil {
		return err
	}
	fmt.Fprintf(out, "solve         %.3f s, %d iterations, relative residual %.1e\n", time.Since(start).Seconds(), result.Iterations, result.RelativeResidual)

	norm, err := dist.Norm(u)
	if err == nil {
		fmt.Fprintf(out, "solution norm %.8g\n", norm)
	}
	return err
}
