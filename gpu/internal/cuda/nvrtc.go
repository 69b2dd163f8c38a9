package cuda

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/spargo-la/spargo/gpu/internal/driver"
	"github.com/spargo-la/spargo/gpu/internal/native"
	"github.com/spargo-la/spargo/internal/dl"
)

// NewCompiler returns NVRTC for an architecture such as "sm_90". It needs no
// device or driver. Libraries in dirs win over all others.
func NewCompiler(dirs []string, arch string) (driver.Compiler, error) {
	sm, err := parseArch(arch)
	if err != nil {
		return nil, err
	}
	return newCompiler(search(dirs), sm, usableMajor(newestMajor, sm))
}

func parseArch(arch string) (sm int, err error) {
	number, ok := strings.CutPrefix(arch, "sm_")
	if sm, err = strconv.Atoi(number); !ok || err != nil {
		return 0, fmt.Errorf("%w: %q is not an NVIDIA architecture such as sm_90", driver.ErrCompile, arch)
	}
	return sm, nil
}

func newCompiler(where dl.Search, sm, major int) (driver.Compiler, error) {
	path, err := nvrtcLibrary.find(where, major)
	if err != nil {
		return nil, err
	}
	// Older versions take a generic lambda for host code unless told otherwise.
	options := []string{"--std=c++17", "--fmad=false", "--device-as-default-execution-space"}
	return native.NewCompiler(path, fmt.Sprint("sm_", sm), options, func() (*native.RTC, error) {
		var table dl.Table
		api := declareNVRTC(&table)
		if err := dl.Load(path, &table, nvrtcCompanions(path)...); err != nil {
			return nil, fmt.Errorf("%w: %w", driver.ErrLibrary, err)
		}
		return &api.RTC, api.aimAt(sm)
	})
}

// nvrtcAPI is what Spargo uses of nvrtc.h.
type nvrtcAPI struct {
	native.RTC

	ptxSize   func(program dl.Handle, bytes *int) native.Status
	ptx       func(program dl.Handle, text *byte) native.Status
	archCount func(count *int32) native.Status
	archs     func(archs *int32) native.Status
}

func declareNVRTC(t *dl.Table) *nvrtcAPI {
	a := new(nvrtcAPI)
	t.Func("nvrtcCreateProgram", &a.Create)
	t.Func("nvrtcDestroyProgram", &a.Destroy)
	t.Func("nvrtcCompileProgram", &a.Compile)
	t.Func("nvrtcGetProgramLogSize", &a.LogSize)
	t.Func("nvrtcGetProgramLog", &a.Log)
	t.Func("nvrtcGetCUBINSize", &a.ImageSize)
	t.Func("nvrtcGetCUBIN", &a.Image)
	t.Func("nvrtcGetErrorString", &a.Explain)
	t.Func("nvrtcGetPTXSize", &a.ptxSize)
	t.Func("nvrtcGetPTX", &a.ptx)
	t.Func("nvrtcGetNumSupportedArchs", &a.archCount)
	t.Func("nvrtcGetSupportedArchs", &a.archs)
	return a
}

// aimAt chooses machine code if NVRTC knows the card. Otherwise it chooses PTX
// for the nearest older card, which the driver compiles further.
func (a *nvrtcAPI) aimAt(sm int) error {
	var count int32
	status := a.archCount(&count)
	known := make([]int32, count+1)
	if status == 0 {
		status = a.archs(&known[0])
	}
	if status != 0 {
		return fmt.Errorf("%w: listing NVRTC's architectures: %s", driver.ErrCompile, a.Explain(status))
	}
	usable := slices.DeleteFunc(known[:count], func(arch int32) bool { return int(arch) > sm })
	if len(usable) == 0 {
		return fmt.Errorf("%w: sm_%d is older than any card that this NVRTC supports", driver.ErrCompile, sm)
	}
	if nearest := int(slices.Max(usable)); nearest == sm {
		a.Target = fmt.Sprint("--gpu-architecture=sm_", sm)
	} else {
		a.Target = fmt.Sprint("--gpu-architecture=compute_", nearest)
		a.ImageSize, a.Image = a.ptxSize, a.ptx
	}
	return nil
}
