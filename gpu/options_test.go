package gpu_test

import (
	"errors"
	"os"
	"path/filepath"
	"testing"

	"github.com/spargo-la/spargo"
	"github.com/spargo-la/spargo/diag"
	"github.com/spargo-la/spargo/gpu"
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
