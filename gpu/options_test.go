package gpu_test

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/spargo-la/spargo"
	"github.com/spargo-la/spargo/diag"
	"github.com/spargo-la/spargo/gpu"
	"github.com/spargo-la/spargo/gpu/internal/drivertest"
	"github.com/spargo-la/spargo/gpu/internal/emulator"
)

func TestOptionsTakeEffect(t *testing.T) {
	cache := filepath.Join(t.TempDir(), "kernels")
	dev, _ := emulate(t, emulator.Config{}, gpu.ConfigOf(gpu.WithMemoryLimit(1000), gpu.WithCacheDir(cache)))
	check(t, errorOf(dev.Upload(diag.New(make([]float64, 100)))))
	if _, err := dev.Upload(diag.New(make([]float64, 200))); !errors.Is(err, spargo.ErrTooLarge) {
		t.Errorf("1600 bytes under a limit of 1000: %v", err)
	}
	if files := must(os.ReadDir(cache)); len(files) == 0 {
		t.Error("the self-check's kernel was not cached")
	}
}

// The files are empty, so each vendor fails, and says which it tried.
func TestNamedLibrariesComeFirst(t *testing.T) {
	nvidia, amd := drivertest.Lay(t, "libcuda.so.1"), drivertest.Lay(t, "lib/libamdhip64.so.6")
	options := []gpu.Option{gpu.WithLibraries(t.TempDir(), nvidia), gpu.WithLibraries(amd)}
	for _, err := range []error{errorOf(gpu.Open(options...)), errorOf(gpu.Devices(options...))} {
		if !errors.Is(err, gpu.ErrNoDevice) || !strings.Contains(err.Error(), nvidia) || !strings.Contains(err.Error(), amd) {
			t.Errorf("got %v, want ErrNoDevice with the files in %s and %s", err, nvidia, amd)
		}
	}
}
