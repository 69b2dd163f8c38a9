package cuda

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/spargo-la/spargo/gpu/internal/driver"
	"github.com/spargo-la/spargo/internal/dl"
)

func search(dirs []string) dl.Search {
	roots := []string{"/usr/local/cuda*", "/opt/cuda", "/usr/local/nvidia"}
	if runtime.GOOS == "windows" {
		roots = []string{filepath.Join(os.Getenv("ProgramFiles"), `NVIDIA GPU Computing Toolkit\CUDA\v*`)}
	}
	return dl.Search{
		Named:  slices.Clone(dirs),
		Homes:  []string{"CUDA_HOME", "CUDA_PATH"},
		Roots:  roots,
		Wheels: []string{"nvidia/cu13", "nvidia/cuda_nvrtc", "nvidia/cusparse"},
	}
}

// usableMajor returns the newest CUDA that serves both a driver and a card.
func usableMajor(driverMajor, sm int) int {
	if sm < 75 { // CUDA 13 dropped everything before Turing
		return oldestMajor
	}
	return min(driverMajor, newestMajor)
}

// library is a part of the CUDA toolkit.
type library struct {
	name           string
	linux, windows []string              // file names, newest first
	pip, conda     string                // package names
	major          func(path string) int // the CUDA that a file belongs to
}

var nvrtcLibrary = library{
	name:    "NVRTC",
	linux:   []string{"libnvrtc.so.13", "libnvrtc.so.12"},
	windows: []string{"nvrtc64_130_0.dll", "nvrtc64_120_0.dll"},
	pip:     "nvidia-cuda-nvrtc",
	conda:   "cuda-nvrtc",
	major:   nvrtcMajor,
}

var cusparseLibrary = library{
	name:    "cuSPARSE",
	linux:   []string{"libcusparse.so.12"},
	windows: []string{"cusparse64_12.dll"},
	pip:     "nvidia-cusparse",
	conda:   "libcusparse",
	major:   cusparseMajor,
}

func nvrtcMajor(path string) int {
	if strings.Contains(filepath.Base(path), "13") {
		return 13
	}
	return 12
}

// cusparseMajor needs clues, because the library has one name in CUDA 12 and 13.
func cusparseMajor(path string) int {
	var is13 bool
	if _, version, _ := strings.Cut(filepath.Base(dl.Resolve(path)), ".so.12."); version != "" {
		is13 = slices.Compare(dl.Numbers(version), []int{6}) >= 0
	} else {
		is13 = len(dl.Beside(path, "libnvJitLink.so.13", "nvJitLink_130_0.dll")) > 0
	}
	if is13 {
		return 13
	}
	return 12
}

// find returns the first copy of the library that is not newer than CUDA major.
func (l library) find(where dl.Search, major int) (string, error) {
	names := l.linux
	if runtime.GOOS == "windows" {
		names = l.windows
	}
	found := where.Find(names...)
	for _, path := range found {
		if l.major(path) <= major {
			return path, nil
		}
	}
	problem := fmt.Sprintf("%s (%s) was not found", l.name, strings.Join(names, " or "))
	if len(found) > 0 {
		problem = fmt.Sprintf("%s is from CUDA %d, but this driver and card need %s from CUDA %d", found[0], l.major(found[0]), l.name, major)
	}
	pip := l.pip
	if major == 12 {
		pip += "-cu12"
	}
	return "", fmt.Errorf("%w: %s; install the CUDA %d toolkit, or run `pip install %s` or "+
		"`conda install -c conda-forge %s cuda-version=%d`, or name the folder that holds it",
		driver.ErrLibrary, problem, major, pip, l.conda, major)
}

// nvrtcCompanions returns what NVRTC opens by name when it compiles, which the
// system's loader would not find in a pip installation.
func nvrtcCompanions(path string) []string {
	major := nvrtcMajor(path)
	return dl.Beside(path, fmt.Sprintf("libnvrtc-builtins.so.%d.*", major), fmt.Sprintf("nvrtc-builtins64_%d*.dll", major))
}

// cusparseCompanions returns the nvJitLink that cuSPARSE is linked to. In the
// wheels of CUDA 12 it has a folder of its own.
func cusparseCompanions(path string) []string {
	major := cusparseMajor(path)
	so, dll := fmt.Sprintf("libnvJitLink.so.%d", major), fmt.Sprintf("nvJitLink_%d0_0.dll", major)
	wheels := filepath.Join(path, "..", "..", "..")
	found := append(dl.Beside(path, so, dll), dl.Match([]string{wheels}, "nvjitlink/lib/"+so, "nvjitlink/bin/"+dll)...)
	return found[:min(len(found), 1)]
}
