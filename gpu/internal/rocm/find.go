package rocm

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"

	"github.com/spargo-la/spargo/gpu/internal/driver"
	"github.com/spargo-la/spargo/internal/dl"
)

// majors are the versions of ROCm that the bindings serve, newest first.
var majors = []int{7, 6}

func search(dirs []string) dl.Search {
	roots := []string{"/opt/rocm*"}
	if runtime.GOOS == "windows" {
		roots = []string{filepath.Join(os.Getenv("ProgramFiles"), `AMD\ROCm\*`)}
	}
	return dl.Search{
		Named:  slices.Clone(dirs),
		Homes:  []string{"ROCM_PATH", "HIP_PATH"},
		Roots:  roots,
		Wheels: []string{"_rocm_sdk_core", "_rocm_sdk_libraries*"},
	}
}

// names returns a library's file names on this system for each major version.
func names(linux, windows string, majors ...int) []string {
	var names []string
	for _, major := range majors {
		names = append(names, fmt.Sprintf(bySystem(linux, windows), major))
	}
	return names
}

func bySystem(linux, windows string) string {
	if runtime.GOOS == "windows" {
		return windows
	}
	return linux
}

func runtimeNames(majors ...int) []string {
	return names("libamdhip64.so.%d", "amdhip64_%d.dll", majors...)
}

// majorOf returns the version in the name of a HIP runtime.
func majorOf(path string) int {
	numbers := dl.Numbers(filepath.Base(path))
	return numbers[len(numbers)-1]
}

func findRuntime(where dl.Search) (string, error) {
	for _, find := range []func(...string) []string{where.FindNamed, where.Find} {
		if found := find(runtimeNames(majors...)...); len(found) > 0 {
			return found[0], nil
		}
		if old := find(bySystem("libamdhip64.so.5", "amdhip64.dll")); len(old) > 0 {
			return "", fmt.Errorf("%s is from ROCm 5, which is too old; install ROCm 6 or 7", old[0])
		}
	}
	return "", fmt.Errorf("the HIP runtime %v was not found; it comes with ROCm 6 and 7", runtimeNames(majors...))
}

func findHiprtc(where dl.Search, majors ...int) (string, error) {
	patterns := names("libhiprtc.so.%d", "hiprtc0%d??.dll", majors...)
	if found := where.Find(patterns...); len(found) > 0 {
		return found[0], nil
	}
	return "", missing("hipRTC", patterns, "hip-runtime-amd")
}

// findComgr returns the library that does hipRTC's work.
func findComgr(where dl.Search, hiprtc string) (string, error) {
	patterns := []string{bySystem("libamd_comgr.so.[2-9]", "amd_comgr*.dll")}
	found := dl.Beside(hiprtc, patterns...)
	if len(found) == 0 {
		found = where.Find(patterns...)
	}
	if len(found) == 0 {
		return "", missing("the code object manager", patterns, "comgr")
	}
	return found[0], nil
}

// findSparse passes over a copy that belongs to another runtime, which it would
// load beside ours. The library's own name is the same in ROCm 6 and 7.
func findSparse(where dl.Search, major int) (string, error) {
	name := bySystem("librocsparse.so.1", "rocsparse.dll")
	for _, path := range where.Find(name) {
		if len(dl.Beside(path, runtimeNames(major)...)) > 0 || len(dl.Beside(path, runtimeNames(majors...)...)) == 0 {
			return path, nil
		}
	}
	return "", missing(fmt.Sprint("the rocSPARSE of ROCm ", major), []string{name}, "rocsparse")
}

func missing(what string, files []string, pkg string) error {
	return fmt.Errorf("%w: %s %v was not found; install ROCm's package %s (on Windows, the HIP SDK), "+
		"set ROCM_PATH, or name the folder that holds it", driver.ErrLibrary, what, files, pkg)
}
