package rocm

import (
	"slices"
	"strings"
	"testing"

	"github.com/spargo-la/spargo/internal/abitest"
	"github.com/spargo-la/spargo/internal/dl"
	"github.com/spargo-la/spargo/internal/toolchain"
)

const amdPlatform = "-D__HIP_PLATFORM_AMD__"

// debianRocsparse returns the path of Debian's rocSPARSE. It shares the names of
// its dependencies with the newer kit, whose copies must be loaded first.
func debianRocsparse(t *testing.T) string {
	if _, err := dl.Open(toolchain.HIP.Find(t, "lib/libamdhip64.so")); err != nil {
		t.Fatal(err)
	}
	return toolchain.Debian(t, "librocsparse-dev", "lib/*/librocsparse.so")
}

var bindings = []struct {
	header, library string
	declare         func(*dl.Table) any
}{
	{"hip_c_api.h", "lib/libamdhip64.so", func(t *dl.Table) any { return declareHIP(t) }},
	{"hip/hiprtc.h", "lib/libhiprtc.so", func(t *dl.Table) any { return declareHiprtc(t) }},
	{"amd_comgr.h", "lib/libamd_comgr.so", func(t *dl.Table) any { return declareComgr(t) }},
	{"rocsparse/rocsparse.h", "", func(t *dl.Table) any { return declareRocsparse(t) }},
}

// The only packaged headers are Debian's, from ROCm 5. They have everything but
// the device properties of ROCm 6, whose names end in R0600.
func TestBindingsMatchHeaders(t *testing.T) {
	toolchain.Debian(t, "librocsparse-dev", "include/rocsparse/rocsparse.h")
	toolchain.Debian(t, "libamdhip64-dev", "include/hip/hiprtc.h")
	toolchain.Debian(t, "libamd-comgr-dev", "include/amd_comgr.h")
	for _, b := range bindings {
		var table dl.Table
		b.declare(&table)
		table.Funcs = slices.DeleteFunc(table.Funcs, func(f dl.Func) bool { return strings.HasSuffix(f.Name, "R0600") })
		table.Structs = slices.DeleteFunc(table.Structs, func(s dl.Struct) bool { return strings.HasSuffix(s.Name, "R0600") })
		if err := abitest.Check(t, &table, b.header, amdPlatform, "-Itestdata"); err != nil {
			t.Error(err)
		}
	}
}

func TestSymbolsResolve(t *testing.T) {
	for _, b := range bindings {
		path := debianRocsparse(t)
		if b.library != "" {
			path = toolchain.HIP.Find(t, b.library)
		}
		var table dl.Table
		api := b.declare(&table)
		if err := dl.Load(path, &table); err != nil {
			t.Error(err)
		} else if names := abitest.Unbound(api); len(names) > 0 {
			t.Errorf("%s: no symbol is declared for %v", b.header, names)
		}
	}
}
