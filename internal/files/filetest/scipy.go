package filetest

import (
	_ "embed"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/spargo-la/spargo"
	"github.com/spargo-la/spargo/internal/fault"
	"github.com/spargo-la/spargo/internal/store"
)

//go:embed exchange.py
var script string

// Exchange is a folder of files that cross between Spargo and SciPy. Beside each
// lies a file of its shape and cells, as complex128, from the side that wrote it.
type Exchange struct {
	t              *testing.T
	python, folder string
	files          int
}

// NewExchange uses the Python of SPARGO_PYTHON. Without one it skips the test,
// or fails it in CI.
func NewExchange(t *testing.T) *Exchange {
	python := os.Getenv("SPARGO_PYTHON")
	if python == "" {
		const why = "SPARGO_PYTHON does not name a Python with SciPy"
		if os.Getenv("CI") == "true" {
			t.Fatal(why)
		}
		t.Skip(why)
	}
	return &Exchange{t: t, python: python, folder: t.TempDir()}
}

// Samples returns the matrices of DrawAll, the same in every run.
func Samples(rows, cols int, part *rapid.Generator[float64]) []spargo.Matrix {
	return rapid.Custom(func(t *rapid.T) []spargo.Matrix { return DrawAll(t, rows, cols, part) }).Example(1)
}

// Offer returns the path, ending in name, where the caller must write m.
func (x *Exchange) Offer(m spargo.Matrix, name string) string {
	x.files++
	path := filepath.Join(x.folder, fmt.Sprintf("ours-%d-%s", x.files, name))
	fault.Check(os.WriteFile(path+".cells", store.View[byte](store.Host(cells(m))), 0o600))
	return path
}

// Run has SciPy check what was offered and write it again, with samples of its
// own in the format, mtx or npz. Then it checks what read makes of those.
func (x *Exchange) Run(format string, read func(path string) (spargo.Matrix, error)) {
	if out, err := exec.CommandContext(x.t.Context(), x.python, "-c", script, format, x.folder).CombinedOutput(); err != nil {
		x.t.Fatalf("SciPy: %v\n%s", err, out)
	}
	paths := fault.Must(filepath.Glob(filepath.Join(x.folder, "theirs-*.cells")))
	if len(paths) <= x.files {
		x.t.Errorf("SciPy wrote %d files, for %d of ours", len(paths), x.files)
	}
	x.t.Logf("SciPy read %d files and wrote %d", x.files, len(paths))
	for _, path := range paths {
		want := store.View[complex128](store.Host(fault.Must(os.ReadFile(path))))
		m, err := read(strings.TrimSuffix(path, ".cells"))
		if err != nil {
			x.t.Error(err)
		} else if got := cells(m); !sameCells(got, want) {
			x.t.Errorf("%s:\n got %v\nwant %v", filepath.Base(path), got, want)
		}
	}
}
