package kernels_test

import (
	"errors"
	"reflect"
	"strings"
	"testing"

	"github.com/x448/float16"

	"github.com/spargo-la/spargo/gpu/internal/cuda"
	"github.com/spargo-la/spargo/gpu/internal/driver"
	"github.com/spargo-la/spargo/gpu/internal/kernels"
	"github.com/spargo-la/spargo/gpu/internal/rocm"
	"github.com/spargo-la/spargo/internal/toolchain"
	"github.com/spargo-la/spargo/promote"
)

type everyField struct {
	On    bool
	C     complex64
	_     int8
	H     [3]float16.Float16
	Z     complex128
	Rows  [2]struct{ BLOCK, Σ uint16 }
	N     int
	Empty struct{}
}

// wholeLanguage uses every function and operator, with mixed types.
const wholeLanguage = `fabs(v) + sqrt(i) + rsqrt(v) + cbrt(v) + erf(v) + floor(v) + ceil(v) + trunc(v) + round(v) + rint(v) +
	exp(v) + exp2(j) + expm1(v) + log(v) + log2(v) + log10(v) + log1p(v) + sin(v) + cos(v) + tan(v) + asin(v) + acos(v) +
	atan(v) + sinh(v) + cosh(v) + tanh(v) + fmin(v, 1) + fmax(v, 2.5) + fmod(i, 3) + copysign(1, v) + hypot(v, j) +
	atan2(v, M_PI) + isnan(NAN) + isinf(INFINITY) + isfinite(v) + signbit(v) + min(i, 2) + max(v, 0) + abs(i - j) +
	pow(v, 2) + pow(M_E, i) + arg(v) + conj(v) + asinh(v) + tgamma(v) + (p.On ? p.H[2] : 0) + p.Rows[1].Σ +
	abs(exp(p.C) + log(p.C) - sqrt(-p.C) * sin(p.C) / cos(+p.C) + sinh(p.C) + cosh(p.C) + pow(p.C, 2) + pow(2, 1i)) +
	real(i ? p.C : p.Z) + imag(j ? complex(v, 1) : 0) + (p.C == 1) + (2 != p.Z) + (p.C != p.Z) + arg(1 - 2 / conj(p.C) - i)`

func TestVendorsCompileFunctions(t *testing.T) {
	for _, target := range []struct {
		kit  toolchain.Kit
		open func(dirs []string, arch string) (driver.Compiler, error)
		arch string
		wave int
	}{
		{toolchain.CUDA13, cuda.NewCompiler, "sm_90", 32},
		{toolchain.CUDA12, cuda.NewCompiler, "sm_70", 32},
		{toolchain.HIP, rocm.NewCompiler, "gfx942", 64},
	} {
		t.Run(target.kit.Name, func(t *testing.T) {
			t.Parallel()
			compiler, err := target.open(target.kit.Dirs(t), target.arch)
			if err != nil {
				t.Fatal(err)
			}
			all, none := reflect.TypeFor[everyField](), reflect.TypeFor[struct{}]()
			for _, c := range []struct {
				expression string
				t          promote.Type
				params     reflect.Type
				complaint  string
			}{
				// The compiler checks the dead branch, but spends no time on its code.
				{"true ? v + p.H[1] : " + wholeLanguage, promote.Float16, all, ""},
				{"sqrt(v) / p.C * p.Rows[i].BLOCK + 1i * j", promote.Complex128, all, ""},
				{"i < j", promote.Complex64, none, ""},
				{"v * 1i", promote.Float64, none, "the result is complex"},
				{"floor(v)", promote.Complex64, none, "a function of reals"},
				{"v + omega", promote.Float32, none, "omega"},
			} {
				f, err := kernels.NewFunction(c.expression, c.t, c.params)
				if err != nil {
					t.Fatal(err)
				}
				image, err := f.Image(kernels.Cache{}, compiler, target.wave)
				if c.complaint == "" {
					if !strings.Contains(string(image), "map_rows") {
						t.Errorf("%v: no kernel: %v", c.t, err)
					}
					continue
				}
				if !errors.Is(err, driver.ErrCompile) {
					t.Fatalf("%s: got %v", c.expression, err)
				}
				if _, why, _ := strings.Cut(err.Error(), c.expression); !strings.Contains(why, c.complaint) || strings.Contains(why, ".cu") {
					t.Errorf("%s: the message is %v", c.expression, err)
				}
			}
		})
	}
}
