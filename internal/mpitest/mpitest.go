// Package mpitest runs a test in the ranks of MPI jobs, under each launcher that
// package mpirun finds. The test binary starts itself, so it needs no Go tools.
package mpitest

import (
	"context"
	"fmt"
	"os"
	"runtime"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/spargo-la/spargo/internal/mpirun"
	"github.com/spargo-la/spargo/internal/toolchain"
)

const rankVariable = "SPARGO_TEST_IS_RANK"

// IsRank reports whether Launch started this process.
func IsRank() bool { return os.Getenv(rankVariable) != "" }

// OnRanks runs a top-level test's body in jobs of each size, under each launcher.
func OnRanks(t *testing.T, sizes []int, body func(t *testing.T)) {
	if IsRank() {
		body(t)
		return
	}
	EachLauncher(t, func(t *testing.T, launcher string) {
		for _, size := range sizes {
			t.Run(fmt.Sprint(size, "-ranks"), func(t *testing.T) { Pass(t, launcher, size) })
		}
	})
}

// EachLauncher runs a subtest for each launcher.
func EachLauncher(t *testing.T, test func(t *testing.T, launcher string)) {
	if runtime.GOOS != "linux" {
		t.Skip("MPI is supported on Linux only")
	}
	launchers := mpirun.Launchers()
	if len(launchers) == 0 {
		toolchain.Missing(t, "no mpirun; install Open MPI or MPICH")
	}
	for _, launcher := range launchers {
		t.Run(strings.ReplaceAll(launcher, "/", "_"), func(t *testing.T) { test(t, launcher) })
	}
}

// Pass is Launch for a job that must succeed on every rank.
func Pass(t *testing.T, launcher string, size int, environment ...string) (output string) {
	t.Helper()
	output, err := Launch(t, launcher, size, environment...)
	if err != nil || strings.Count(output, "PASS\n") != size {
		t.Fatalf("%v\n%s", err, output)
	}
	return output
}

// Launch runs the top-level test that t is in as a job, and returns its output.
func Launch(t *testing.T, launcher string, size int, environment ...string) (output string, err error) {
	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
	defer cancel()
	self, err := os.Executable()
	if err != nil {
		return "", err
	}
	name, _, _ := strings.Cut(t.Name(), "/")
	// A rank that hangs shows its stack before the launcher is stopped.
	cmd := mpirun.Command(ctx, launcher, "-n", strconv.Itoa(size), self, "-test.run=^"+name+"$", "-test.timeout=110s")
	cmd.Env = append(append(cmd.Env, rankVariable+"=1"), environment...)
	text, err := cmd.CombinedOutput()
	return string(text), err
}
