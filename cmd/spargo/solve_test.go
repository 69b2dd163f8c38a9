package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"math"
	"math/cmplx"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/spargo-la/spargo"
	"github.com/spargo-la/spargo/csr"
	"github.com/spargo-la/spargo/dense"
	"github.com/spargo-la/spargo/fill"
	"github.com/spargo-la/spargo/gpu"
	"github.com/spargo-la/spargo/internal/fault"
	"github.com/spargo-la/spargo/kron"
	"github.com/spargo-la/spargo/mtx"
	"github.com/spargo-la/spargo/npz"
	"github.com/spargo-la/spargo/promote"
)

func grid(below, diagonal, above float64) spargo.Matrix {
	line := fault.Must(csr.ConstBanded(12, 12, []int{-1, 0, 1}, []float64{below, diagonal, above}))
	return kron.Sum(line, line)
}

func ones(n int) spargo.Matrix { return fault.Must(dense.New(n, 1, slices.Repeat([]float64{1}, n))) }

// residualOf checks the file x.mtx with none of the solvers' code.
func residualOf(a, b spargo.Matrix) float64 {
	r := spargo.Sub(b, spargo.Mul(a, fault.Must(mtx.ReadFile("x.mtx"))))
	return fault.Must(spargo.Norm(r, spargo.NormFrobenius)) / fault.Must(spargo.Norm(b, spargo.NormFrobenius))
}

func TestTheMethodSuitsTheMatrix(t *testing.T) {
	inFolder(t, nil)
	laplacian, identity := grid(-1, 2, -1), fill.Identity(144)
	flow := spargo.Sub(grid(-1.5, 2, -0.5), spargo.Transpose(grid(-1.5, 2, -0.5)))
	for name, c := range map[string]struct {
		a    spargo.Matrix
		want recipe
	}{
		"definite":          {laplacian, recipe{cg, jacobi}},
		"negative definite": {grid(1, -2, 1), recipe{cg, jacobi}},
		"float32":           {spargo.Convert(laplacian, promote.Float32), recipe{cg, jacobi}},
		"hermitian":         {spargo.Add(grid(-1, 3, -1), spargo.Scale(0.5i, flow)), recipe{cg, jacobi}},
		"saddle point":      {spargo.Block([][]spargo.Matrix{{laplacian, identity}, {identity, nil}}), recipe{minres, none}},
		"unsymmetric":       {grid(-1.5, 2, -0.5), recipe{bicgstab, ilu0}},
		"complex symmetric": {spargo.Add(laplacian, spargo.Scale(1i, identity)), recipe{bicgstab, ilu0}},
		"no diagonal":       {spargo.Block([][]spargo.Matrix{{nil, laplacian}, {identity, nil}}), recipe{gmres, none}},
		"wide":              {spargo.HStack(laplacian, identity), recipe{lsmr, none}},
	} {
		fault.Check(npz.WriteFile("a.npz", c.a))
		s := decode[solution](t, succeed(t, "", "solve a.npz -o x.mtx --json"))
		rows, _ := c.a.Dims()
		residual := residualOf(c.a, ones(rows))
		if first := s.Attempts[0]; len(s.Attempts) != 1 || (recipe{first.Method, first.Preconditioner}) != c.want ||
			!s.Converged || residual > 1e-8 || math.Abs(residual-float64(s.Residual)) > 1e-13 {
			t.Errorf("%s: the residual is %v after\n%v", name, residual, &s)
		}
	}
}

func TestNamedMethodsAndPreconditionersAreKept(t *testing.T) {
	inFolder(t, nil)
	for _, a := range []spargo.Matrix{grid(-1, 2, -1), grid(1, -2, 1)} {
		fault.Check(mtx.WriteFile("a.mtx", a))
		for method, m := range orAuto(methodNames) {
			for preconditioner, p := range orAuto(preconditionerNames) {
				if m == lsmr && p != "" && p != none {
					continue
				}
				line := fmt.Sprintf("solve -m %s a.mtx -p %s -t 1e-11 -o x.mtx --json", method, preconditioner)
				s := decode[solution](t, succeed(t, "", line))
				if got := s.Attempts[0]; m != "" && got.Method != m || p != "" && got.Preconditioner != p || residualOf(a, ones(144)) > 1e-11 {
					t.Errorf("%s gave\n%v", line, &s)
				}
			}
		}
	}
}

func TestEveryMatrixHasARecipeThatKeepsToTheRequest(t *testing.T) {
	for bits := range 3 << 3 {
		matrix := traits{square: true, hermitian: bits&1 != 0, fullDiagonal: bits&2 != 0, large: bits&4 != 0, sign: bits>>3 - 1}
		for _, m := range orAuto(methodNames) {
			for _, p := range orAuto(preconditionerNames) {
				list := matrix.recipes(request{method: m, preconditioner: p})
				if len(list) == 0 || slices.ContainsFunc(list, func(c recipe) bool { return m != "" && c.method != m || p != "" && c.preconditioner != p }) {
					t.Errorf("%+v with %q and %q has the recipes %v", matrix, m, p, list)
				}
			}
		}
	}
}

func TestRightHandSidesAndGuesses(t *testing.T) {
	inFolder(t, nil)
	a := grid(-1, 2, -1)
	fault.Check(mtx.WriteFile("a.mtx", a))
	for name, b := range map[string]spargo.Matrix{
		"complex columns": fault.Must(dense.Random[complex128](144, 3, 1)),
		"sparse":          fault.Must(csr.Random[float32](144, 1, 0.1, 1)),
	} {
		fault.Check(npz.WriteFile("b.npz", b))
		succeed(t, "", "solve a.mtx b.npz -o x.mtx")
		if residual := residualOf(a, b); residual > 1e-8 {
			t.Errorf("%s: the residual is %v", name, residual)
		}
		if s := decode[solution](t, succeed(t, "", "solve a.mtx b.npz --guess x.mtx --json")); s.Iterations != 0 {
			t.Errorf("%s: starting from the solution gave\n%v", name, &s)
		}
	}

	inFolder(t, map[string]string{"a.mtx": market("array real general", "2 2|2|0|0|4"), "tall.mtx": market("array real general", "4 1|1|1|1|1"),
		"empty.mtx": market("coordinate real general", "0 0 0")})
	for _, c := range []struct {
		line, b string
		want    spargo.Matrix
	}{
		{"a.mtx -", "1 2|2|8", dense.Of([][]float64{{1}, {2}})},
		{"a.mtx -", "2 1|0|0", fill.Zero(2, 1)},
		{"a.mtx -", "2 0", fill.Zero(2, 0)},
		{"tall.mtx -", "4 1|1|2|3|6", dense.Of([][]float64{{3}})},
		{"empty.mtx", "", fill.Zero(0, 1)},
	} {
		x := fault.Must(mtx.Read(strings.NewReader(succeed(t, market("array real general", c.b), "solve -o - --json "+c.line))))
		if !fault.Must(spargo.EqualApprox(x, c.want, 1e-12)) {
			t.Errorf("%s with %s gave %v", c.line, c.b, x)
		}
	}
}

func TestAFailedSolveSaysWhyAndWritesNothing(t *testing.T) {
	inFolder(t, map[string]string{"x.mtx": "old", "singular.mtx": market("array real general", "2 2|1|2|2|4"),
		"hole.mtx": market("coordinate real general", "2 2 1|1 1 1")})
	fault.Check(mtx.WriteFile("a.mtx", grid(-1, 2, -1)))
	fault.Check(mtx.WriteFile("flow.mtx", grid(-9, 1, 9)))
	before := folder()
	for line, why := range map[string]string{
		"singular.mtx":             "--method lsmr",
		"hole.mtx":                 "row 1",
		"a.mtx --max-iterations 3": "--max-iterations",
		"a.mtx -t 1e-30":           "ill-conditioned",
		"flow.mtx -m cg":           "not symmetric",
	} {
		got := execute(t.Context(), nil, strings.Fields("solve --json -o x.mtx "+line)...)
		if s := decode[solution](t, got.stdout); got.code != exitUnsolved || s.Converged || !strings.Contains(s.Error, why) ||
			!strings.Contains(got.stderr, why) || !maps.Equal(before, folder()) {
			t.Errorf("%s gave %+v", line, got)
		}
	}
	if got := succeed(t, "", "solve singular.mtx -m lsmr"); !strings.Contains(got, leastSquares) {
		t.Errorf("got\n%s", got)
	}
}

// interrupter is input that sends an interrupt once it has all been read.
type interrupter struct {
	io.Reader
	interrupt func()
}

func (i interrupter) Read(p []byte) (int, error) {
	n, err := i.Reader.Read(p)
	if err != nil {
		i.interrupt()
	}
	return n, err
}

func TestAnInterruptedSolveWritesNothing(t *testing.T) {
	inFolder(t, nil)
	ctx, interrupt := context.WithCancel(t.Context())
	if got := execute(ctx, interrupter{strings.NewReader(sample), interrupt}, "solve", "-", "-o", "x.mtx"); got.code != exitInterrupted || len(folder()) > 0 {
		t.Errorf("got %+v, and left %q", got, folder())
	}
}

func TestPublicSystemsAreSolvedOrRefused(t *testing.T) {
	table := publicMatrices(t)
	inFolder(t, nil)
	solvable := []string{"1138_bus", "ani4", "bcsstk13", "delaunay_n13", "lp_afiro", "mhd1280b", "plskz362", "west0067"}
	for _, row := range table {
		mustSolve := slices.Contains(solvable, strings.TrimSuffix(filepath.Base(row[0]), ".mtx"))
		args := []string{"solve", row[0], "-o", "x.mtx"}
		if !mustSolve {
			args = append(args, "--max-iterations", "300")
		}
		got := execute(t.Context(), nil, args...)
		switch {
		case got.code != 0 && (mustSolve || got.stderr == ""):
			t.Errorf("%s gave %+v", row[0], got)
		case got.code == 0 && !strings.Contains(got.stdout, leastSquares):
			a := fault.Must((&app{ctx: t.Context(), stderr: io.Discard}).read(row[0]))
			// Summing in another order moves an ill-conditioned system's residual by its rounding.
			rows, _ := a.Dims()
			x := fault.Must(mtx.ReadFile("x.mtx"))
			magnitudes := func(m spargo.Matrix) spargo.Matrix {
				return fault.Must(spargo.Map(m, func(_, _ int, v complex128) complex128 { return complex(cmplx.Abs(v), 0) }))
			}
			rounding := 0x1p-52 * fault.Must(spargo.Norm(spargo.Mul(magnitudes(a), magnitudes(x)), spargo.NormFrobenius)) / math.Sqrt(float64(rows))
			if residual := residualOf(a, ones(rows)); residual > 1e-8+rounding {
				t.Errorf("%s: the residual is %v after %+v", row[0], residual, got)
			}
		}
	}
}

func TestSolveOnAGPU(t *testing.T) {
	if _, err := gpu.Devices(); err != nil {
		t.Skip("this test needs a GPU, and there is none")
	}
	inFolder(t, nil)
	succeed(t, "", "devices")
	a, b := grid(-1, 2, -1), fault.Must(dense.Random[complex128](144, 2, 1))
	fault.Check(errors.Join(mtx.WriteFile("a.mtx", a), mtx.WriteFile("b.mtx", b)))
	for _, flags := range []string{"", "-m lsmr", "-p ilu0", "-p ic0", "-p multigrid"} {
		s := decode[solution](t, succeed(t, "", "solve a.mtx b.mtx -o x.mtx --json --device gpu "+flags))
		if residual := residualOf(a, b); s.Device == "CPU" || residual > 1e-8 {
			t.Errorf("%s: the residual is %v after\n%v", flags, residual, &s)
		}
	}
}
