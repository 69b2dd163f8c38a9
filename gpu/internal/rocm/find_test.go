package rocm

import (
	"errors"
	"path/filepath"
	"strings"
	"testing"

	"github.com/spargo-la/spargo/gpu/internal/driver"
	"github.com/spargo-la/spargo/gpu/internal/drivertest"
)

func TestROCm5IsExplained(t *testing.T) {
	_, err := Platform([]string{drivertest.Lay(t, "lib/libamdhip64.so.5")}).Devices()
	if !errors.Is(err, driver.ErrNoDevice) || !strings.Contains(err.Error(), "ROCm 5, which is too old") {
		t.Errorf("got %v, want ErrNoDevice that names ROCm 5", err)
	}
}

func TestLibrariesMatchTheRuntime(t *testing.T) {
	root := drivertest.Lay(t,
		"7/lib/libamdhip64.so.7", "7/lib/libhiprtc.so.7", "7/lib/libamd_comgr.so.3", "7/lib/librocsparse.so.1",
		"6/lib/libamdhip64.so.6", "6/lib/libhiprtc.so.6", "6/lib/libamd_comgr.so.2", "6/lib/librocsparse.so.1")
	seven, six := filepath.Join(root, "7"), filepath.Join(root, "6")
	where := search([]string{seven, six})
	for major, want := range map[int]string{6: six, 7: seven} {
		hiprtc, err1 := findHiprtc(where, major)
		comgr, err2 := findComgr(where, hiprtc)
		sparse, err3 := findSparse(where, major)
		for _, got := range []string{hiprtc, comgr, sparse} {
			if err := errors.Join(err1, err2, err3); err != nil || !strings.HasPrefix(got, want) {
				t.Errorf("ROCm %d: got %q, %v; want a file in %s", major, got, err, want)
			}
		}
	}
	if _, err := findSparse(search([]string{seven}), 6); !errors.Is(err, driver.ErrLibrary) {
		t.Errorf("the rocSPARSE of another ROCm gives %v, want ErrLibrary", err)
	}
}
