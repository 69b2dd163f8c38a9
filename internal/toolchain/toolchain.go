// Package toolchain finds the vendors' libraries and headers for tests.
//
// The variables SPARGO_CUDA12, SPARGO_CUDA13 and SPARGO_HIP name conda
// environments. AMD's headers come from Debian's librocsparse-dev,
// libamdhip64-dev and libamd-comgr-dev. A missing tool skips the test, or fails
// it if CI=true.
package toolchain

import (
	"os"
	"os/exec"
	"testing"

	"github.com/spargo-la/spargo/internal/dl"
)

// Kit is an installation of one vendor's tools.
type Kit struct {
	Name     string // for subtests
	variable string
	packages string // from conda-forge
}

const cudaPackages = "cuda-nvrtc-dev libcusparse-dev cuda-cudart-dev cuda-driver-dev cuda-crt-dev_linux-64"

// The kits that the tests use.
var (
	CUDA12 = Kit{"cuda12", "SPARGO_CUDA12", "cuda-version=12 " + cudaPackages}
	CUDA13 = Kit{"cuda13", "SPARGO_CUDA13", "cuda-version=13 " + cudaPackages}
	HIP    = Kit{"hip", "SPARGO_HIP", "hip-runtime-amd"}
)

// Dirs returns the folders of the kit's libraries, for NewCompiler.
func (k Kit) Dirs(t testing.TB) []string {
	t.Helper()
	return []string{k.Find(t, "lib")}
}

// Find returns the first path in the kit that matches one of the patterns.
func (k Kit) Find(t testing.TB, patterns ...string) string {
	t.Helper()
	needLoader(t)
	found := dl.Match([]string{os.Getenv(k.variable)}, patterns...)
	if len(found) == 0 {
		Missing(t, "no "+patterns[0]+" in $"+k.variable+"; set it to the full path of a conda environment with "+k.packages)
	}
	return found[0]
}

// Debian returns the first path below /usr that matches pattern, which the
// named package provides.
func Debian(t testing.TB, pkg, pattern string) string {
	t.Helper()
	needLoader(t)
	found := dl.Match([]string{"/usr"}, pattern)
	if len(found) == 0 {
		Missing(t, "no /usr/"+pattern+"; install "+pkg)
	}
	return found[0]
}

// CXX returns the path of g++.
func CXX(t testing.TB) string {
	t.Helper()
	path, err := exec.LookPath("g++")
	if err != nil {
		Missing(t, "no g++; install it")
	}
	return path
}

// Missing ends a test that lacks a tool.
func Missing(t testing.TB, why string) {
	t.Helper()
	if os.Getenv("CI") == "true" {
		t.Fatal(why)
	}
	t.Skip(why)
}

func needLoader(t testing.TB) {
	t.Helper()
	if !dl.Supported {
		t.Skip("shared libraries cannot be loaded on this platform")
	}
}
