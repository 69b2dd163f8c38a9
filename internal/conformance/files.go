package conformance

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/spargo-la/spargo/internal/reference"
	"github.com/spargo-la/spargo/internal/store"
	"github.com/spargo-la/spargo/mtx"
)

// entriesPerCheck scales the largest file to an engine with little time.
const entriesPerCheck = 100

// runFiles runs the main operations on public matrices.
func runFiles(t *testing.T, engine Engine) {
	folder := os.Getenv("SPARGO_MATRICES")
	if folder == "" {
		t.Skip("SPARGO_MATRICES does not name the folder of public matrices")
	}
	paths, _ := filepath.Glob(filepath.Join(folder, "real", "*.mtx"))
	if len(paths) == 0 {
		t.Fatalf("%s has no files real/*.mtx", folder)
	}
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			m, err := mtx.ReadFile(path)
			if err != nil {
				t.Fatal(err)
			}
			a := reference.Leaf(m)
			if entries := len(a.Value.Entries); engine.Checks() < FullChecks && entries > entriesPerCheck*engine.Checks() {
				t.Skipf("%d entries are too many for an engine that runs %d checks", entries, engine.Checks())
			}
			try(t, engine, alternately(), func(tr *trial) { checkFile(tr, a) })
		})
	}
}

func checkFile(tr *trial, triplets *reference.Expr) {
	s := newSource(1, general)
	a := reference.Leaf(tr.eval(assembled(triplets)))
	adjoint, d := reference.Adjoint(a), diagonal(c64, 2+1i, 0, -0.3)
	tr.eval(reference.Kron(triplets, d))
	tr.eval(reference.Kron(d, adjoint))
	if a.Rows == a.Cols {
		tr.eval(reference.Add(a, adjoint))
	}
	tr.eval(reference.Mul(a, adjoint))
	tr.eval(reference.Mul(s.leaf(store.Diag, f32, a.Rows, a.Rows, scattered), a, s.block(f64, a.Cols, 3)))
	for _, e := range []*reference.Expr{a, adjoint} {
		tr.mulBlock(e, s.block(a.Type, e.Cols, 1))
		tr.apply(tr.prepare(e, c128), e, product{y: s.block(c128, e.Rows, 2), alpha: -0.5i, x: s.block(c128, e.Cols, 2), beta: 3})
	}
}
