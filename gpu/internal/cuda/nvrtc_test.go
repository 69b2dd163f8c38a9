package cuda

import (
	"bytes"
	"errors"
	"strings"
	"testing"

	"github.com/spargo-la/spargo/gpu/internal/driver"
	"github.com/spargo-la/spargo/internal/toolchain"
)

const axpy = `
template <class T> __device__ T step(T a, T x, T y) {
  if constexpr (sizeof(T) == 8) return a * x + y; else return y;
}
extern "C" __global__ void axpy(double a, const double* x, double* y) {
  y[threadIdx.x] = step(a, x[threadIdx.x], y[threadIdx.x]);
}`

func compile(t *testing.T, kit toolchain.Kit, arch, source string) ([]byte, error) {
	c, err := NewCompiler(kit.Dirs(t), arch)
	if err != nil {
		return nil, err
	}
	return c.Compile("axpy.cu", source)
}

func TestKnownCardGetsMachineCode(t *testing.T) {
	eachKit(t, func(t *testing.T, kit toolchain.Kit) {
		image, err := compile(t, kit, "sm_90", axpy)
		if err != nil || !bytes.HasPrefix(image, []byte("\x7fELF")) {
			t.Errorf("got %.8q, %v; want an ELF image", image, err)
		}
	})
}

func TestNewerCardGetsUnfusedPTX(t *testing.T) {
	eachKit(t, func(t *testing.T, kit toolchain.Kit) {
		image, err := compile(t, kit, "sm_990", axpy)
		if ptx := string(image); err != nil || !strings.Contains(ptx, "mul.rn.f64") || strings.Contains(ptx, "fma") {
			t.Errorf("got %v and\n%s\nwant PTX with a separate multiplication", err, ptx)
		}
	})
}

func TestCompileErrors(t *testing.T) {
	for _, test := range []struct{ arch, source, want string }{
		{"sm_90", "int x = undeclared;", "undeclared"},
		{"sm_20", axpy, "older than any card"},
		{"gfx942", axpy, "not an NVIDIA architecture"},
	} {
		_, err := compile(t, toolchain.CUDA12, test.arch, test.source)
		if !errors.Is(err, driver.ErrCompile) || !strings.Contains(err.Error(), test.want) {
			t.Errorf("%s: got %v, want ErrCompile with %q", test.arch, err, test.want)
		}
	}
}
