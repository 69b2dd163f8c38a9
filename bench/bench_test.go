package main

import (
	"cmp"
	"encoding/json"
	"io"
	"math"
	"math/cmplx"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/spargo-la/spargo"
	"github.com/spargo-la/spargo/csr"
	"github.com/spargo-la/spargo/dense"
	"github.com/spargo-la/spargo/internal/elem"
	"github.com/spargo-la/spargo/promote"
)

func init() { copyBytes = 1 << 16 }

func onCPU[T elem.Number](t *testing.T, kind string, size int) *operands[T] {
	return &operands[T]{workload: workload{kind: kind, size: size}, dev: cpuDevice[T]{}, storage: promote.Of[T](),
		folder: t.TempDir(), host: map[string]any{}, kept: map[any]any{}}
}

func TestEntryCounts(t *testing.T) {
	for _, c := range []struct {
		kind       string
		size, want int
	}{
		{"poisson7", 5, 7*125 - 6*25},
		{"stencil27", 5, 13 * 13 * 13},
		{"elastic", 5, 13 * 13 * 13 * 9},
		{"heisenberg", 6, 64 + 5*32},
		// The diagonal but for the vacuum, six hops on either side, and three decays.
		{"lindblad", 3, 729 - 1 + (2*6+3)*729*4/9},
		{"elements", 4, 13 * 13 * 13},
		{"pauli", 6, 64 + 5*32},
		{"longrange", 6, 64 + 15*32},
		{"lattice", 3, 512 * (1 + 18)},
		{"mesh", 8, 256 * neighbours},
	} {
		if got := onCPU[complex128](t, c.kind, c.size).hostCSR().NNZ(); got != c.want {
			t.Errorf("%s-%d has %d entries, want %d", c.kind, c.size, got, c.want)
		}
	}
}

func TestLindbladianPreservesTrace(t *testing.T) {
	const n = 27
	change := make([]complex128, n*n)
	check(spargo.MulVec(change, onCPU[complex128](t, "lindblad", 3).a(), noise[complex128](inputStream, n*n)))
	var trace complex128
	for i := range n {
		trace += change[i*n+i]
	}
	if cmplx.Abs(trace) > 1e-12 {
		t.Errorf("the trace changes at the rate %v", trace)
	}
}

func TestRMATHasItsHeaviestRow(t *testing.T) {
	const scale = 10
	rows, _, _ := must(spargo.ToCOO[float64](rmat[float64](scale))).Raw()
	draws := make([]float64, 1<<scale)
	for _, i := range rows {
		draws[i]++
	}
	if got, want := slices.Max(draws), 16<<scale*math.Pow(0.76, scale); math.Abs(got-want) > want/10 {
		t.Errorf("the heaviest row has %v draws, want about %.0f", got, want)
	}
}

func TestMeshNeighboursAreTheNearest(t *testing.T) {
	g := newGrid(600)
	for _, p := range g.points {
		distance := func(q [3]float64) float64 { return math.Hypot(math.Hypot(p[0]-q[0], p[1]-q[1]), p[2]-q[2]) }
		all := slices.SortedFunc(slices.Values(g.points), func(a, b [3]float64) int { return cmp.Compare(distance(a), distance(b)) })
		for k, j := range g.nearest(p) {
			if g.points[j] != all[k] {
				t.Fatalf("neighbour %d of %v is %v, want %v", k, p, g.points[j], all[k])
			}
		}
	}
}

func TestPermuteIsABijection(t *testing.T) {
	for _, n := range []int{1, 2, 3, 64, 65, 1000} {
		seen := map[int]bool{}
		for i := range n {
			if to := permute(i, n); to >= 0 && to < n {
				seen[to] = true
			}
		}
		if len(seen) != n {
			t.Errorf("a shuffle of %d reaches %d places", n, len(seen))
		}
	}
}

func TestDisagreementIsReported(t *testing.T) {
	o := onCPU[float64](t, "", 0)
	measured := func(name string, seconds float64, cells ...float64) measurement {
		m := must(spargo.ToCSR[float64](must(dense.New(2, 2, cells))))
		return measurement{Name: name, Seconds: seconds, Digest: o.digestMatrix(m)}
	}
	for name, cells := range map[string][]float64{
		"value":      {1, 2.000001, 0, 3},
		"transposed": {1, 0, 2, 3},
		"swapped":    {2, 1, 0, 3},
		"extra":      {1, 2, 1e-300, 3},
	} {
		r := &result{
			Ours:  measured("Spargo", 1, 1, 2, 0, 3),
			Peers: []measurement{measured(name, 2, cells...), measured("right", 4, 1, 2, 0, 3)},
		}
		r.judge(promote.Float64, 1)
		var out strings.Builder
		table{out: &out}.row(r)
		if !r.failed() || r.Best.Name != "right" || !strings.Contains(out.String(), name+": DISAGREES") {
			t.Errorf("the best peer is %q, and the row is %s", r.Best.Name, &out)
		}
	}
}

func TestOnlyAPeerThatDropsZerosMayHaveFewerEntries(t *testing.T) {
	o := onCPU[float64](t, "", 0)
	m := must(csr.ConstBanded(3, 3, []int{0, 1}, []float64{1, 0}))
	ours, theirs := o.digestMatrix(m), o.digestMatrix(o.dev.ToCSR(spargo.Prune(m, 0)))
	for _, theirs.DropsZeros = range []bool{false, true} {
		if how := ours.differs(theirs, promote.Float64); (how == "") != theirs.DropsZeros {
			t.Errorf("with DropsZeros %v the difference is %q", theirs.DropsZeros, how)
		}
	}
}

func TestEveryRowNamesAJob(t *testing.T) {
	for _, set := range strings.Split(setNames, ", ") {
		if set == "files" {
			continue
		}
		for _, g := range slices.Concat(must(suite(set, false)), must(suite(set, true))) {
			for _, r := range g.rows {
				if jobs[r.job].Op == "" {
					t.Errorf("%s/%s is no job", r.job, g)
				}
			}
		}
	}
}

// The sets operators and products have no small sizes to run.
func TestLargeOnlyJobsRunSmall(t *testing.T) {
	for _, g := range slices.Concat(must(suite("operators", true)), must(suite("products", false))) {
		o := onCPU[float64](t, g.kind, 4)
		for _, r := range g.rows {
			if m := o.measure("Spargo", jobs[r.job], 0); m.Error != "" {
				t.Errorf("%s/%s: %s", r.job, o, m.Error)
			}
		}
	}
}

// runSolvers runs the set solvers at small sizes, and returns the rows.
func runSolvers(t *testing.T, python string, kind promote.Type) []*result {
	t.Helper()
	var out strings.Builder
	b := &bench{options: options{elem: kind}, machine: machine{CopyRate: 1}, folder: t.TempDir(), table: table{out: &out}, log: json.NewEncoder(io.Discard)}
	if python != "" {
		b.others = &peers{python: python, device: "cpu", folder: b.folder}
		defer func() { _ = b.others.stop() }()
	}
	for _, g := range solvers(false) {
		if g.size = map[string]int{"poisson7": 12, "heisenberg": 8, "zeeman": 8, "lindblad": 2}[g.kind]; g.kind == "poisson7" {
			g.rows = slices.DeleteFunc(g.rows, func(r row) bool { return r.job == "cg100" }) // too many for so few rows
		}
		b.runGroup(g)
	}
	if slices.ContainsFunc(b.results, (*result).failed) {
		t.Errorf("%v: a row failed:\n%s", kind, &out)
	}
	return b.results
}

func TestSolversRunInEveryType(t *testing.T) {
	for kind := promote.Float16; kind <= promote.Complex128; kind++ {
		for _, r := range runSolvers(t, "", kind) {
			if r.Ours.Reached.Iterations == 0 || r.Job == "multigrid" && r.Ours.Reached.Iterations >= r.Best.Reached.Iterations {
				t.Errorf("%v: %s took %v, and its peer %v", kind, r.Job, r.Ours.Reached, r.Best.Reached)
			}
		}
	}
}

func TestSolversAgreeWithSciPy(t *testing.T) {
	for _, r := range runSolvers(t, pythonWithSciPy(t), promote.Float64) {
		if r.Best.Reached == (convergence{}) || slices.ContainsFunc(r.Peers, func(m measurement) bool { return m.Error != "" }) {
			t.Errorf("%s/%s has the peers %+v", r.Job, r.Workload, r.Peers)
		}
	}
}

func TestFileJobsKeepTheMatrix(t *testing.T) {
	o := onCPU[float64](t, "rmat", 4)
	want := o.digestMatrix(o.hostCSR())
	for name, j := range jobs {
		if strings.HasPrefix(name, "read") || strings.HasPrefix(name, "write") {
			if m := o.measure("Spargo", j, 0); m.Error != "" || want.differs(m.Digest, promote.Float64) != "" {
				t.Errorf("%s gives %+v, want the digest %+v", name, m, want)
			}
		}
	}
}

func TestOperatorsAreSymmetric(t *testing.T) {
	for _, kind := range []string{"longrange", "mixed", "lattice", "jaynes", "pauli"} {
		if !must(spargo.IsSymmetric(onCPU[float64](t, kind, 4).a(), 1e-14)) {
			t.Errorf("%s is not symmetric", kind)
		}
	}
}

func TestSampledProductRejectsAnotherOperator(t *testing.T) {
	if m := onCPU[float64](t, "longrange", 8).measure("Spargo", jobs["apply-sampled"], 0); !strings.Contains(m.Error, "should be") {
		t.Errorf("the error is %q", m.Error)
	}
}

// runSmallest runs each job once or so, and returns the table.
func runSmallest(t *testing.T, flags ...string) string {
	t.Helper()
	var out strings.Builder
	flags = append(flags, "-size=small,algebra,shapes", "-time=0", "-run=/(poisson7-3|heisenberg-4|lindblad-2|rmat-4|elements-4|dense-10|tall-2|wide-2|hub-2|random-100)$")
	if err := run(parseFlags(flags), &out); err != nil {
		t.Errorf("%v: %v\n%s", flags, err, &out)
	}
	return out.String()
}

func TestRowsRunInEveryType(t *testing.T) {
	for elem := promote.Float16; elem <= promote.Complex128; elem++ {
		runSmallest(t, "-peers=false", "-type="+elem.String())
	}
}

func TestEveryShapeRunsInEveryKind(t *testing.T) {
	var out strings.Builder
	if err := run(parseFlags([]string{"-peers=false", "-size=sweep", "-time=0", "-run=(float16|complex128)-2$"}), &out); err != nil {
		t.Errorf("%v\n%s", err, &out)
	}
}

func TestRowPredictedToPassTheLimitIsLeftOut(t *testing.T) {
	row := func(size int, seconds float64) *result {
		return &result{series: "spmv/hub", size: size, Ours: measurement{Seconds: seconds}}
	}
	earlier := []*result{row(2, 1), row(5, 1.002)}
	if !tooSlow(row(8, 0), earlier, 1.9) || tooSlow(row(8, 0), earlier, 2.1) {
		t.Error("2 ms more at a thousandth of the size does not predict 2 s")
	}
}

func TestMissingPythonIsNotFatal(t *testing.T) {
	if out := runSmallest(t, "-python="+t.TempDir()+"/absent"); !strings.Contains(out, "Peers: none") {
		t.Errorf("the header does not say so:\n%s", out)
	}
}

func pythonWithSciPy(t *testing.T) string {
	t.Helper()
	python := cmp.Or(os.Getenv("SPARGO_PYTHON"), "python3")
	if exec.Command(python, "-c", "import scipy").Run() != nil {
		if os.Getenv("CI") == "true" {
			t.Fatal(python, "has no SciPy")
		}
		t.Skip(python, "has no SciPy")
	}
	return python
}

func TestPeersAgree(t *testing.T) {
	if out := runSmallest(t, "-python="+pythonWithSciPy(t)); strings.Contains(out, "Error") || strings.Contains(out, "stopped") {
		t.Errorf("a peer failed:\n%s", out)
	}
}
