package main

import (
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/spargo-la/spargo"
	"github.com/spargo-la/spargo/dense"
	"github.com/spargo-la/spargo/fill"
)

func TestRun(t *testing.T) {
	paths := []string{""}
	if dir := os.Getenv("SPARGO_MATRICES"); dir != "" {
		paths = append(paths, filepath.Join(dir, "real", "lp_afiro.mtx"), filepath.Join(dir, "real", "mhd1280b.mtx"),
			filepath.Join(dir, "format", "array_real_general.mtx"), filepath.Join(dir, "format", "empty_3x4.mtx"))
	}
	for _, path := range paths {
		var out strings.Builder
		if err := run(&out, path); err != nil || !strings.Contains(out.String(), "complex128") || !strings.Contains(out.String(), "check    ok") {
			t.Errorf("%q: error %v, output\n%s", path, err, &out)
		}
	}
}

func TestCheckCatchesAWrongResult(t *testing.T) {
	if check(io.Discard, dense.Of([][]float64{{1}}), spargo.Scale(shift, fill.Identity(len(levels)))) == nil {
		t.Error("a result without its product passed")
	}
}
