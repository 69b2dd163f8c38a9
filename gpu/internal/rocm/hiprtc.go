package rocm

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spargo-la/spargo/gpu/internal/driver"
	"github.com/spargo-la/spargo/gpu/internal/native"
	"github.com/spargo-la/spargo/internal/dl"
)

// NewCompiler returns hipRTC for an architecture such as "gfx942". It needs no
// device or driver. Libraries in dirs win over all others. If hipRTC does not
// know the architecture, Compile returns ErrCompile.
func NewCompiler(dirs []string, arch string) (driver.Compiler, error) {
	return newCompiler(search(dirs), baseArch(arch), majors...)
}

func newCompiler(where dl.Search, arch string, majors ...int) (driver.Compiler, error) {
	path, err := findHiprtc(where, majors...)
	if err != nil {
		return nil, err
	}
	comgr, err := findComgr(where, path)
	if err != nil {
		return nil, err
	}
	options := []string{"-std=c++17", "-O3", "-ffp-contract=off"}
	return native.NewCompiler(path, arch, options, func() (*native.RTC, error) {
		// hipRTC kills the process for an architecture that it does not know.
		known, err := knownArchs(comgr)
		if err != nil {
			return nil, fmt.Errorf("%w: %w", driver.ErrLibrary, err)
		}
		if !slices.Contains(known, arch) {
			return nil, fmt.Errorf("%w: %s does not know the architecture %q; a newer ROCm may", driver.ErrCompile, path, arch)
		}
		var table dl.Table
		rtc := declareHiprtc(&table)
		rtc.Target = "--offload-arch=" + arch
		builtins := dl.Beside(path, names("libhiprtc-builtins.so.%d", "hiprtc-builtins0%d??.dll", majors...)...)
		if err := dl.Load(path, &table, builtins...); err != nil {
			return nil, fmt.Errorf("%w: %w", driver.ErrLibrary, err)
		}
		return rtc, nil
	})
}

func declareHiprtc(t *dl.Table) *native.RTC {
	a := new(native.RTC)
	t.Func("hiprtcCreateProgram", &a.Create)
	t.Func("hiprtcDestroyProgram", &a.Destroy)
	t.Func("hiprtcCompileProgram", &a.Compile)
	t.Func("hiprtcGetProgramLogSize", &a.LogSize)
	t.Func("hiprtcGetProgramLog", &a.Log)
	t.Func("hiprtcGetCodeSize", &a.ImageSize)
	t.Func("hiprtcGetCode", &a.Image)
	t.Func("hiprtcGetErrorString", &a.Explain)
	return a
}

// comgrAPI is what Spargo uses of amd_comgr.h.
type comgrAPI struct {
	isaCount func(count *int) native.Status
	isaName  func(index int, name **byte) native.Status
}

func declareComgr(t *dl.Table) *comgrAPI {
	a := new(comgrAPI)
	t.Func("amd_comgr_get_isa_count", &a.isaCount)
	t.Func("amd_comgr_get_isa_name", &a.isaName)
	return a
}

// knownArchs lists the targets of the code object manager at path. hipRTC opens
// that library by name, and so gets the copy loaded here.
func knownArchs(path string) ([]string, error) {
	var table dl.Table
	api := declareComgr(&table)
	if err := dl.Load(path, &table); err != nil {
		return nil, err
	}
	var count int
	var archs []string
	status := api.isaCount(&count)
	for i := 0; i < count && status == 0; i++ {
		var name *byte
		status = api.isaName(i, &name)
		archs = append(archs, strings.TrimPrefix(dl.GoString(name), "amdgcn-amd-amdhsa--"))
	}
	if status != 0 {
		return nil, fmt.Errorf("%s does not list its architectures (status %d)", path, status)
	}
	// Families such as gfx9-generic are listed but fatal too. No device reports one.
	return slices.DeleteFunc(archs, func(arch string) bool { return strings.HasSuffix(arch, "-generic") }), nil
}
