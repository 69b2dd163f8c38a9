package rocm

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

func compile(t *testing.T, arch, source string) ([]byte, error) {
	c, err := NewCompiler(toolchain.HIP.Dirs(t), arch)
	if err != nil {
		t.Fatal(err)
	}
	return c.Compile("axpy.cu", source)
}

func TestCompile(t *testing.T) {
	for _, arch := range []string{"gfx90a:sramecc+:xnack-", "gfx942", "gfx1100:madeup+"} {
		image, err := compile(t, arch, axpy)
		if err != nil || !bytes.HasPrefix(image, []byte("\x7fELF")) || !bytes.Contains(image, []byte("amdhsa--"+baseArch(arch))) {
			t.Errorf("%s: got %.8q, %v; want an ELF image for it", arch, image, err)
		}
	}
}

func TestCompileErrors(t *testing.T) {
	for _, test := range []struct{ arch, source, want string }{
		{"gfx942", "int x = undeclared;", "undeclared"},
		{"gfx9999", axpy, "does not know"},
		{"gfx9-generic", axpy, "does not know"},
		{"sm_90", axpy, "does not know"},
		{"", axpy, "does not know"},
	} {
		_, err := compile(t, test.arch, test.source)
		if !errors.Is(err, driver.ErrCompile) || !strings.Contains(err.Error(), test.want) {
			t.Errorf("%q: got %v, want ErrCompile with %q", test.arch, err, test.want)
		}
	}
}
