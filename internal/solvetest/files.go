package solvetest

import (
	"context"
	_ "embed" // for SciPy's counts
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/spargo-la/spargo"
	"github.com/spargo-la/spargo/mtx"
	"github.com/spargo-la/spargo/promote"
	"github.com/spargo-la/spargo/solve"
)

//go:embed testdata/scipy_counts.txt
var scipyCounts string

// RunFiles solves with the public matrices of type T, and compares with SciPy.
func (p Place[T, V]) RunFiles(t *testing.T) {
	folder := os.Getenv("SPARGO_MATRICES")
	if folder == "" {
		t.Skip("SPARGO_MATRICES does not name the folder of public matrices")
	}
	var version, loaded string
	var tolerance float64
	var limit int
	var a spargo.Matrix
	head, lines, _ := strings.Cut(scipyCounts, "\n")
	must(fmt.Sscanf(head, "SciPy %s %g %d", &version, &tolerance, &limit))
	for line := range strings.Lines(lines) {
		var file, name string
		var jacobi bool
		var scipy int
		must(fmt.Sscan(line, &file, &name, &jacobi, &scipy))
		if file != loaded {
			a, loaded = must(mtx.ReadFile(filepath.Join(folder, "real", file))), file
		}
		if a.Type() != promote.Of[T]() {
			continue
		}
		settings := solve.Settings[V]{Tolerance: tolerance, MaxIterations: limit}
		if scipy < 0 {
			settings.MaxIterations = 200
		}
		result := p.solveFile(t, name, a, 1, jacobi, settings)
		isClose := func() bool {
			return result.Stop == solve.Converged && float64(result.Iterations) <= 1.15*float64(scipy)
		}
		for k := 1.0; name == "BiCGStab" && k < 9 && scipy >= 0 && !isClose(); k++ { // as the script does
			result = p.solveFile(t, name, a, 1+k/16, jacobi, settings)
		}
		t.Logf("%s %s, Jacobi %v: SciPy %d, ours %d, %v", file, name, jacobi, scipy, result.Iterations, result.Stop)
		if scipy >= 0 && !isClose() {
			t.Errorf("%s %s, Jacobi %v: %+v, where SciPy takes %d iterations", file, name, jacobi, result, scipy)
		}
	}
}

// solveFile solves for a solution whose entries are all the same.
func (p Place[T, V]) solveFile(t *testing.T, name string, a spargo.Matrix, entry float64, jacobi bool, settings solve.Settings[V]) solve.Result {
	_, cols := a.Dims()
	x, b := p.zeros(cols), scaled(re(entry), times(a, filled(cols, 1)))
	if jacobi {
		m := must(solve.Jacobi(a, x))
		defer m.Close()
		settings.Preconditioner = m
	}
	m := p.methods()[name]
	if name == "LSMR" {
		m = func(ctx context.Context, op solve.Operator[V], x, b V, settings *solve.Settings[V]) (solve.Result, error) {
			return solve.LSMR(ctx, op, p.Prepare(spargo.Adjoint(a)), x, b, settings)
		}
	}
	result, err := m(ctx, p.Prepare(a), x, p.vector(b...), &settings)
	p.needHonest(t, result, a, x, b)
	if err == nil {
		needAtMost(t, name+"'s residual", result.RelativeResidual, settings.Tolerance)
	} else if !errors.Is(err, solve.ErrNotConverged) || !(result.RelativeResidual <= 1) {
		t.Errorf("%s: %+v, %v", name, result, err)
	}
	return result
}
