package gpu_test

import (
	"slices"
	"testing"

	"github.com/spargo-la/spargo"
	"github.com/spargo-la/spargo/diag"
	"github.com/spargo-la/spargo/gpu"
	"github.com/spargo-la/spargo/internal/reference"
	"github.com/spargo-la/spargo/promote"
)

// agreeOnReductions is agree for the reductions of a stored matrix of small values.
func agreeOnReductions[T promote.Element](t testing.TB, dev *gpu.Device, name string, host spargo.Matrix) {
	t.Helper()
	m, leaf := must(dev.Upload(host)), reference.Leaf(host)
	n := min(leaf.Rows, leaf.Cols)
	for what, v := range map[string][2][]T{
		"diagonal 0":  {must(fetch(gpu.Diagonal[T](dev, m, 0))), must(spargo.Diagonal[T](host, 0))},
		"diagonal 17": {must(fetch(gpu.Diagonal[T](dev, m, 17))), must(spargo.Diagonal[T](host, 17))},
		"diagonal -1": {must(fetch(gpu.Diagonal[T](dev, m, -1))), must(spargo.Diagonal[T](host, -1))},
		"row sums":    {must(fetch(gpu.RowSums[T](dev, m))), must(spargo.RowSums[T](host))},
		"column sums": {must(fetch(gpu.ColSums[T](dev, m))), must(spargo.ColSums[T](host))},
		"trace":       {{must(gpu.Trace[T](dev, spargo.Slice(m, 0, n, 0, n)))}, {must(spargo.Trace[T](spargo.Slice(host, 0, n, 0, n)))}},
	} {
		if !slices.Equal(v[0], v[1]) {
			t.Errorf("%s, %s: the device differs from the CPU", name, what)
		}
	}
	for _, kind := range []spargo.NormKind{spargo.NormOne, spargo.NormInf, spargo.NormFrobenius, spargo.NormMax} {
		want := reference.Norm(leaf, kind)
		for _, norm := range []float64{must(dev.Norm(m, kind)), must(spargo.Norm(host, kind))} {
			check(t, want.Check(reference.Block(promote.Float64, 1, 1, []complex128{complex(norm, 0)}).Stored))
		}
	}
	lastCell := reference.New(leaf.Value.Kind, promote.Float32, leaf.Rows, leaf.Cols, []reference.Entry{{Row: leaf.Rows - 1, Col: leaf.Cols - 1, Number: reference.Exact(1)}})
	if !must(dev.EqualApprox(m, host, 0)) || must(dev.EqualApprox(m, spargo.Add(host, lastCell.Stored), 0.001)) {
		t.Errorf("%s: EqualApprox does not tell it from a matrix with one other cell", name)
	}
	check(t, m.Close())
}

func TestReductionsGiveVectorsOfTheirOwn(t *testing.T) {
	dev := emulatedSetups[0].open(t)
	m := must(dev.Upload(diag.New([]float64{1, 2})))
	for _, v := range []*gpu.Vector[float64]{must(gpu.Diagonal[float64](dev, m, 0)), must(gpu.RowSums[float64](dev, m)), must(gpu.ColSums[float64](dev, m))} {
		check(t, v.Write([]float64{7, 7}))
	}
	if trace := must(spargo.Trace[float64](m)); trace != 3 {
		t.Errorf("writing to the vectors made the trace %v", trace)
	}
}
