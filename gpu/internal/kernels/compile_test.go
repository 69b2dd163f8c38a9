package kernels_test

import (
	"strings"
	"testing"

	"github.com/spargo-la/spargo/gpu/internal/cuda"
	"github.com/spargo-la/spargo/gpu/internal/driver"
	"github.com/spargo-la/spargo/gpu/internal/kernels"
	"github.com/spargo-la/spargo/gpu/internal/rocm"
	"github.com/spargo-la/spargo/internal/toolchain"
	"github.com/spargo-la/spargo/promote"
)

// extreme picks the modules with the smallest and the largest types, which
// between them have every kernel and every branch on a type.
func extreme(m kernels.Module) bool {
	switch m.T {
	case promote.Neutral:
		return m.S == promote.Neutral || m.S == promote.Float16 || m.S == promote.Complex128
	case promote.Float16:
		return m.S == promote.Float64
	case promote.Float32:
		return m.S == promote.Neutral || m.S == promote.Float16
	}
	return m.T == promote.Complex128 && (m.S == promote.Neutral || m.S == promote.Complex64)
}

func TestVendorsCompileEveryKernel(t *testing.T) {
	for _, target := range []struct {
		kit      toolchain.Kit
		open     func(dirs []string, arch string) (driver.Compiler, error)
		arch     string
		wave     int
		allTypes bool
	}{
		{toolchain.CUDA13, cuda.NewCompiler, "sm_90", 32, true},
		{toolchain.CUDA12, cuda.NewCompiler, "sm_70", 32, false},
		{toolchain.HIP, rocm.NewCompiler, "gfx90a", 64, false},
		{toolchain.HIP, rocm.NewCompiler, "gfx942", 64, false},
		{toolchain.HIP, rocm.NewCompiler, "gfx1100", 32, false},
	} {
		t.Run(target.kit.Name+"/"+target.arch, func(t *testing.T) {
			t.Parallel()
			compiler, err := target.open(target.kit.Dirs(t), target.arch)
			if err != nil {
				t.Fatal(err)
			}
			for _, m := range kernels.Modules() {
				if !target.allTypes && !extreme(m) {
					continue
				}
				image, err := compiler.Compile(m.Name(), m.Source(target.wave))
				if err != nil {
					t.Errorf("%s: %v", m.Name(), err)
					continue
				}
				for line := range strings.Lines(m.Source(target.wave)) {
					rest, isKernel := strings.CutPrefix(line, "KERNEL ")
					if name, _, _ := strings.Cut(rest, "("); isKernel && !strings.Contains(string(image), name) {
						t.Errorf("%s: the image lacks %s", m.Name(), name)
					}
				}
			}
		})
	}
}
