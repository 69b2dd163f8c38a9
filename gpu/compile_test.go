package gpu_test

import (
	"errors"
	"runtime"
	"slices"
	"testing"

	"github.com/spargo-la/spargo/gpu/internal/cuda"
	"github.com/spargo-la/spargo/gpu/internal/driver"
	"github.com/spargo-la/spargo/gpu/internal/kernels"
	"github.com/spargo-la/spargo/gpu/internal/rocm"
	"github.com/spargo-la/spargo/internal/par"
)

// This also fills the kernel cache, on all cores, for the tests that follow.
func TestCardCompilesEveryModule(t *testing.T) {
	platform := map[string]driver.Platform{"NVIDIA": cuda.Platform(nil), "AMD": rocm.Platform(nil)}[cardSetups[0].open(t).Info().Vendor]
	drv, modules, cache := must(platform.Open(0)), kernels.Modules(), kernels.OpenCache("")
	errs, workers := make([]error, len(modules)), runtime.GOMAXPROCS(0)
	par.Each(workers, func(w int) {
		for i := w; i < len(modules); i += workers {
			_, errs[i] = cache.Image(drv.Compiler(), modules[i].Name(), modules[i].Source(drv.Info().Wave))
		}
	})
	check(t, errors.Join(slices.Concat(errs, []error{drv.Close()})...))
}
