package cuda

import (
	"errors"
	"fmt"
	"math"
	"path/filepath"
	"strings"
	"testing"

	"github.com/spargo-la/spargo/gpu/internal/driver"
	"github.com/spargo-la/spargo/gpu/internal/drivertest"
	"github.com/spargo-la/spargo/internal/toolchain"
)

func TestOnHardware(t *testing.T) { drivertest.RunOnHardware(t, Platform(nil)) }

func TestOnStandIns(t *testing.T) {
	for pools, kit := range []toolchain.Kit{toolchain.CUDA12, toolchain.CUDA13} {
		t.Run(fmt.Sprintf("%s pools=%d", kit.Name, pools), func(t *testing.T) {
			dir, headers, libs := t.TempDir(), include(t, kit, "cuda.h"), kit.Dirs(t)[0]
			standIn := filepath.Join(dir, "libcuda.so.1")
			drivertest.Build(t, standIn, "testdata/driver.cpp", headers, fmt.Sprint("-DPOOLS=", pools), fmt.Sprint("-DVERSION=", 12040+1000*pools))
			drivertest.Build(t, filepath.Join(dir, "libcusparse.so.12"), "testdata/cusparse.cpp", headers, "-L"+libs, "-Wl,-rpath,"+libs, "-lcusparse")
			drivertest.RunOnStandIn(t, Platform([]string{dir, libs}), standIn, driver.Info{
				Vendor: "NVIDIA", Arch: "sm_86", Driver: fmt.Sprintf("CUDA %d.4", 12+pools), Wave: 32, MaxBlocks: math.MaxInt32,
			})
		})
	}
}

func TestOldDriverIsRefused(t *testing.T) {
	dir := t.TempDir()
	drivertest.Build(t, filepath.Join(dir, "libcuda.so.1"), "testdata/driver.cpp", include(t, toolchain.CUDA12, "cuda.h"), "-DVERSION=11080")
	_, err := Platform([]string{dir}).Devices()
	if !errors.Is(err, driver.ErrNoDevice) || !strings.Contains(err.Error(), "only CUDA 11.8; update") {
		t.Errorf("got %v, want ErrNoDevice with the version", err)
	}
}
