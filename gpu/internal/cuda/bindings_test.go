package cuda

import (
	"path/filepath"
	"testing"

	"github.com/spargo-la/spargo/internal/abitest"
	"github.com/spargo-la/spargo/internal/dl"
	"github.com/spargo-la/spargo/internal/toolchain"
)

func eachKit(t *testing.T, test func(t *testing.T, kit toolchain.Kit)) {
	for _, kit := range []toolchain.Kit{toolchain.CUDA12, toolchain.CUDA13} {
		t.Run(kit.Name, func(t *testing.T) { test(t, kit) })
	}
}

func include(t *testing.T, kit toolchain.Kit, header string) string {
	return "-I" + filepath.Dir(kit.Find(t, "targets/*/include/"+header, "include/"+header))
}

var bindings = []struct {
	header, library string
	declare         func(*dl.Table) any
}{
	// The toolkit's stub exports what the driver does.
	{"cuda.h", "lib/stubs/libcuda.so", func(t *dl.Table) any { return declareDriver(t) }},
	{"nvrtc.h", "lib/libnvrtc.so.1?", func(t *dl.Table) any { return declareNVRTC(t) }},
	{"cusparse.h", "lib/libcusparse.so.12", func(t *dl.Table) any { return declareCusparse(t) }},
}

func TestBindingsMatchHeaders(t *testing.T) {
	eachKit(t, func(t *testing.T, kit toolchain.Kit) {
		for _, b := range bindings {
			var table dl.Table
			b.declare(&table)
			if err := abitest.Check(t, &table, b.header, include(t, kit, b.header)); err != nil {
				t.Error(err)
			}
		}
	})
}

func TestSymbolsResolve(t *testing.T) {
	eachKit(t, func(t *testing.T, kit toolchain.Kit) {
		for _, b := range bindings {
			var table dl.Table
			api := b.declare(&table)
			if err := dl.Load(kit.Find(t, b.library), &table); err != nil {
				t.Error(err)
			} else if names := abitest.Unbound(api); len(names) > 0 {
				t.Errorf("%s: no symbol is declared for %v", b.header, names)
			}
		}
	})
}
