//go:build linux

// Mpi measures package dist on Poisson's equation in a cube: the time to assemble
// it and solve it by Jacobi CG, the peak memory of a rank, and what an iteration
// sends. It starts its own jobs on this machine, with one thread for each rank.
//
// Usage:
//
//	go run ./bench/mpi [-n 128] [-ranks 1,2,4] [-gpu] [-petsc PREFIX]
//
// PREFIX is a conda environment with a real PETSc. Both sides then run under its
// mpirun, in turns.
package main

import (
	"bytes"
	"context"
	_ "embed"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/spargo-la/spargo/internal/mpirun"
)

const tolerance = 1e-8 // on the true residual, relative to b

//go:embed peer/poisson.c
var peerSource string

var (
	side        = flag.Int("n", 128, "grid points along each axis")
	rankCounts  = flag.String("ranks", "2", "the sizes of the jobs, with commas between")
	repeats     = flag.Int("repeats", 3, "jobs of each size, of which the quickest counts")
	useGPU      = flag.Bool("gpu", false, "give each rank a GPU")
	petsc       = flag.String("petsc", "", "the conda environment of the peer")
	petscFormat = flag.String("petsc-format", "", "a format for the peer to convert its matrix to, such as sbaij or sell")
	isRank      = flag.Bool("rank", false, "be a rank of a job that this program has started")
)

// result is what one job reports. Memory and traffic are the most on any rank.
type result struct {
	Version               string
	Assembly, Solve       float64 // seconds
	Iterations            int
	Residual, Norm        float64
	Start, Peak           float64 // bytes resident
	Messages, Bytes, Sums float64 // in the whole solve
}

func (r result) total() float64 { return r.Assembly + r.Solve }

func main() {
	flag.Parse()
	run := compare
	if *isRank {
		run = measure
	}
	if err := run(); err != nil {
		fmt.Fprintln(os.Stderr, "mpi:", err)
		os.Exit(1)
	}
}

func compare() error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	launchers := mpirun.Launchers()
	programs := [][]string{{self, "-rank", "-n", strconv.Itoa(*side), "-gpu=" + strconv.FormatBool(*useGPU)}}
	if *petsc != "" {
		folder, err := os.MkdirTemp("", "spargo-petsc")
		if err != nil {
			return err
		}
		defer os.RemoveAll(folder)
		peer, err := buildPeer(folder)
		if err != nil {
			return err
		}
		launchers, programs = []string{filepath.Join(*petsc, "bin", "mpirun")}, append(programs, peer)
	}
	if len(launchers) == 0 {
		return errors.New("no mpirun: install Open MPI or MPICH")
	}
	load, _ := os.ReadFile("/proc/loadavg")
	fmt.Printf("Poisson %d³, Jacobi CG to %g, under %s; load %.14s\n\n", *side, tolerance, launchers[0], load)
	fmt.Println("| ranks | library | assembly | solve | Spargo's speed-up | iterations | MB a rank: start, peak | an iteration: messages, kB, sums |")
	fmt.Println("|---|---|---|---|---|---|---|---|")
	for ranks := range strings.SplitSeq(*rankCounts, ",") {
		best := make([]result, len(programs))
		for repeat := range max(*repeats, 1) {
			for i, program := range programs {
				r, err := launch(launchers[0], ranks, program)
				if err != nil {
					return err
				}
				if repeat == 0 || r.total() < best[i].total() {
					best[i] = r
				}
			}
		}
		if err := report(ranks, best[0], best[1:]); err != nil {
			return err
		}
	}
	return nil
}

// buildPeer returns the command line of the peer.
func buildPeer(folder string) ([]string, error) {
	program, libraries := filepath.Join(folder, "poisson"), filepath.Join(*petsc, "lib")
	cc := exec.Command("cc", "-O3", "-march=native", "-xc", "-", "-o", program,
		"-I"+filepath.Join(*petsc, "include"), "-L"+libraries, "-Wl,-rpath,"+libraries, "-lpetsc", "-lmpi")
	cc.Stdin, cc.Stderr = strings.NewReader(peerSource), os.Stderr
	command := []string{program, strconv.Itoa(*side), fmt.Sprint(tolerance)}
	if *petscFormat != "" {
		command = append(command, "-format", *petscFormat)
	}
	return command, cc.Run()
}

func launch(launcher, ranks string, program []string) (r result, err error) {
	cmd := mpirun.Command(context.Background(), launcher, append([]string{"-n", ranks}, program...)...)
	cmd.Env, cmd.Stderr = append(cmd.Env, "GOMAXPROCS=1", "OMP_NUM_THREADS=1"), os.Stderr
	output, err := cmd.Output()
	if err == nil {
		err = json.NewDecoder(bytes.NewReader(output[max(bytes.IndexByte(output, '{'), 0):])).Decode(&r)
	}
	if err != nil {
		return r, fmt.Errorf("%v: %w\n%s", cmd, err, output)
	}
	if !(r.Residual <= tolerance) {
		return r, fmt.Errorf("%s left a residual of %g", r.Version, r.Residual)
	}
	return r, nil
}

func report(ranks string, ours result, peers []result) error {
	each := 1 / float64(ours.Iterations)
	fmt.Printf("| %s | %s | %.3f s | %.3f s | | %d | %.0f, %.0f | %.2f, %.1f, %.2f |\n", ranks, ours.Version, ours.Assembly, ours.Solve,
		ours.Iterations, ours.Start/1e6, ours.Peak/1e6, ours.Messages*each, ours.Bytes*each/1e3, ours.Sums*each)
	for _, peer := range peers {
		fmt.Printf("| %s | %s | %.3f s | %.3f s | %.2f× | %d | %.0f, %.0f | |\n", ranks, peer.Version, peer.Assembly, peer.Solve,
			peer.total()/ours.total(), peer.Iterations, peer.Start/1e6, peer.Peak/1e6)
		if !(math.Abs(peer.Norm/ours.Norm-1) < 1e-6) {
			return fmt.Errorf("the solutions have norms %v and %v", ours.Norm, peer.Norm)
		}
	}
	return nil
}
