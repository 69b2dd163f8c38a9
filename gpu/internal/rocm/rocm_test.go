package rocm

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/spargo-la/spargo/gpu/internal/driver"
	"github.com/spargo-la/spargo/gpu/internal/drivertest"
	"github.com/spargo-la/spargo/internal/toolchain"
)

func TestOnHardware(t *testing.T) { drivertest.RunOnHardware(t, Platform(nil)) }

func TestOnStandIns(t *testing.T) {
	dir, debian := t.TempDir(), debianRocsparse(t)
	standIn := filepath.Join(dir, "libamdhip64.so.6")
	drivertest.Build(t, standIn, "testdata/hip.cpp", amdPlatform)
	drivertest.Build(t, filepath.Join(dir, "librocsparse.so.1"), "testdata/rocsparse.cpp", amdPlatform, debian)
	drivertest.RunOnStandIn(t, Platform(append([]string{dir}, toolchain.HIP.Dirs(t)...)), standIn, driver.Info{
		Vendor: "AMD", Arch: "gfx90a", Driver: "HIP 6.3", Wave: 64, MaxBlocks: 1<<24 - 1,
	})
}

func TestRealRuntimeWithoutDevice(t *testing.T) {
	if _, err := os.Stat("/dev/kfd"); err == nil {
		t.Skip("this machine has an AMD GPU")
	}
	dirs := toolchain.HIP.Dirs(t)
	// Started beside the ROCm 5 that other tests load, HIP crashes at exit.
	if alone := "-test.run=^" + t.Name() + "$"; !slices.Contains(os.Args, alone) {
		if output, err := exec.Command(os.Args[0], alone).CombinedOutput(); err != nil {
			t.Errorf("%v\n%s", err, output)
		}
		return
	}
	_, err := Platform(dirs).Devices()
	if !errors.Is(err, driver.ErrNoDevice) || !strings.Contains(err.Error(), "the driver") {
		t.Errorf("got %v, want ErrNoDevice from the driver", err)
	}
}
