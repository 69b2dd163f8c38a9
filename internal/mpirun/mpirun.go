// Package mpirun starts tests and benchmarks as MPI jobs, on this machine and
// over shared memory only.
package mpirun

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"syscall"
	"time"
)

// Launchers returns the paths in $SPARGO_MPIRUN, which is a list like $PATH, or
// else those of the launchers on the path.
func Launchers() (paths []string) {
	if named := os.Getenv("SPARGO_MPIRUN"); named != "" {
		return filepath.SplitList(named)
	}
	var programs []string
	for _, name := range []string{"mpirun.openmpi", "mpirun.mpich", "mpirun"} {
		path, err := exec.LookPath(name)
		if program, _ := filepath.EvalSymlinks(path); err == nil && !slices.Contains(programs, program) {
			paths, programs = append(paths, path), append(programs, program)
		}
	}
	return paths
}

// Settings is the environment that keeps a job to this machine, and lets it run
// as root and with more ranks than cores. Each MPI ignores the others' lines.
var Settings = []string{
	"OMPI_ALLOW_RUN_AS_ROOT=1", "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1",
	"OMPI_MCA_pml=ob1", "OMPI_MCA_btl=self,vader", "OMPI_MCA_osc=sm",
	"OMPI_MCA_plm_rsh_agent=false", "OMPI_MCA_oob_tcp_if_include=lo",
	"OMPI_MCA_rmaps_base_oversubscribe=1", "PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe",
	"OMPI_MCA_hwloc_base_binding_policy=none", "PRTE_MCA_hwloc_default_binding_policy=none",
	"HYDRA_LAUNCHER=fork", "HYDRA_IFACE=lo", "MPIR_CVAR_CH4_NETMOD=ucx", "UCX_TLS=self,sm",
}

// Command returns the command that runs a launcher with the given arguments.
func Command(ctx context.Context, launcher string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, launcher, args...)
	cmd.Env = append(os.Environ(), Settings...)
	// A launcher that is killed outright leaves its ranks running.
	cmd.Cancel, cmd.WaitDelay = func() error { return cmd.Process.Signal(syscall.SIGTERM) }, 5*time.Second
	return cmd
}
