package cuda

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/spargo-la/spargo/gpu/internal/driver"
	"github.com/spargo-la/spargo/gpu/internal/drivertest"
	"github.com/spargo-la/spargo/internal/dl"
)

func TestFindInWheels(t *testing.T) {
	const wheels = "lib/python3.12/site-packages/nvidia/"
	root := drivertest.Lay(t,
		wheels+"cu13/lib/libnvrtc.so.13", wheels+"cu13/lib/libnvrtc-builtins.so.13.0",
		wheels+"cu13/lib/libcusparse.so.12", wheels+"cu13/lib/libnvJitLink.so.13",
		wheels+"cuda_nvrtc/lib/libnvrtc.so.12", wheels+"cuda_nvrtc/lib/libnvrtc-builtins.so.12.8",
		wheels+"cusparse/lib/libcusparse.so.12", wheels+"nvjitlink/lib/libnvJitLink.so.12")
	// Naming the wheels keeps this machine's own CUDA out of the test.
	where := search(dl.Match([]string{filepath.Join(root, wheels, "..")}, search(nil).Wheels...))
	cuda12 := []string{"cuda_nvrtc/lib/libnvrtc.so.12", "cuda_nvrtc/lib/libnvrtc-builtins.so.12.8",
		"cusparse/lib/libcusparse.so.12", "nvjitlink/lib/libnvJitLink.so.12"}
	cuda13 := []string{"cu13/lib/libnvrtc.so.13", "cu13/lib/libnvrtc-builtins.so.13.0",
		"cu13/lib/libcusparse.so.12", "cu13/lib/libnvJitLink.so.13"}
	for _, test := range []struct {
		driver, sm int
		want       []string
	}{{12, 90, cuda12}, {13, 90, cuda13}, {14, 90, cuda13}, {13, 70, cuda12}} {
		nvrtc, err1 := nvrtcLibrary.find(where, usableMajor(test.driver, test.sm))
		sparse, err2 := cusparseLibrary.find(where, usableMajor(test.driver, test.sm))
		got := slices.Concat([]string{nvrtc}, nvrtcCompanions(nvrtc), []string{sparse}, cusparseCompanions(sparse))
		for i := range got {
			_, got[i], _ = strings.Cut(got[i], wheels)
		}
		if err := errors.Join(err1, err2); err != nil || !slices.Equal(got, test.want) {
			t.Errorf("driver %d, sm_%d: got %v, %v; want %v", test.driver, test.sm, got, err, test.want)
		}
	}
}

func TestTooNewLibraryIsExplained(t *testing.T) {
	root := drivertest.Lay(t, "libcusparse.so.12.6.3.3")
	if err := os.Symlink("libcusparse.so.12.6.3.3", filepath.Join(root, "libcusparse.so.12")); err != nil {
		t.Fatal(err)
	}
	_, err := cusparseLibrary.find(search([]string{root}), 12)
	for _, want := range []string{"is from CUDA 13", "pip install nvidia-cusparse-cu12"} {
		if !errors.Is(err, driver.ErrLibrary) || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want ErrLibrary with %q", err, want)
		}
	}
}

func TestDamagedLibraryFailsOnlyWhenUsed(t *testing.T) {
	c, err := NewCompiler([]string{drivertest.Lay(t, "libnvrtc.so.13")}, "sm_90")
	if err != nil || c.ID() == "" {
		t.Fatal(err)
	}
	if _, err := c.Compile("empty.cu", ""); !errors.Is(err, driver.ErrLibrary) {
		t.Errorf("got %v, want ErrLibrary", err)
	}
}
