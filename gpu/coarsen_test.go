package gpu_test

import (
	"math/cmplx"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/spargo-la/spargo"
	"github.com/spargo-la/spargo/coo"
	"github.com/spargo-la/spargo/gpu"
	"github.com/spargo-la/spargo/gpu/internal/engine"
	"github.com/spargo-la/spargo/internal/cpu"
	"github.com/spargo-la/spargo/internal/expr"
	"github.com/spargo-la/spargo/internal/plan"
	"github.com/spargo-la/spargo/internal/step"
	"github.com/spargo-la/spargo/internal/store"
)

// network is a Hermitian matrix with uneven links, a hub, and some rows with no links or no entries.
func network(n, degree int) spargo.Matrix {
	b, random := coo.NewBuilder[complex128](n, n), rand.New(rand.NewPCG(1, 2))
	link := func(i, j int, size float64) {
		v := cmplx.Rect(size, random.Float64()/4)
		b.Add(i, j, -v)
		b.Add(j, i, -cmplx.Conj(v))
		b.Add(i, i, complex(size, 0))
		b.Add(j, j, complex(size, 0))
	}
	for i := 1; i < n-8; i++ {
		link(0, i, 1e-3*random.Float64())
		for range degree {
			link(i, (i+1+random.IntN(3*degree))%(n-8), random.Float64())
		}
	}
	b.Add(n-1, n-1, 3)
	return must(b.Matrix())
}

func TestCoarseningStepsMatchTheHost(t *testing.T) {
	onEachDevice(t, func(t *testing.T, dev *gpu.Device) {
		for _, m := range []spargo.Matrix{spargo.Real(network(320, 1)), network(301, 8)} {
			check(t, gpu.EngineOf(dev).Do(func(c *engine.Call) { compareCoarsening(t, c, m) }))
		}
	})
}

func compareCoarsening(t *testing.T, c *engine.Call, m spargo.Matrix) {
	host, device := cpu.Device{}.Coarsening(m.Type()), c.Coarsening(m.Type())
	both := func(name string, compute func(k step.Coarsening, load func(*store.Matrix) *store.Matrix) *store.Matrix) *store.Matrix {
		want, got := compute(host, cpu.Device{}.Load), device.OnHost(compute(device, c.Load))
		if got.Len != want.Len || want.Kind == store.CSR && !(cpu.Device{}).SamePattern(got, want) {
			t.Fatalf("%s: the %v differs in pattern from the host's %v", name, got, want)
		}
		host.Axpby(got, -1, want, 1)
		if worst, size := real(cpu.Device{}.Reduce(got, step.Largest, 1)), real(cpu.Device{}.Reduce(want, step.Largest, 1)); !(worst <= 1e-13*size) {
			t.Errorf("%s: off by %g in %g", name, worst, size)
		}
		return want
	}
	type loader = func(*store.Matrix) *store.Matrix
	a := plan.To(cpu.Device{}, expr.Of(m), store.CSR, m.Type())
	sizes := both("RowSizes", func(k step.Coarsening, load loader) *store.Matrix {
		sizes, _ := k.RowSizes(load(a))
		return sizes
	})
	both("roots", func(k step.Coarsening, load loader) *store.Matrix {
		return k.Reciprocals(load(sizes), true, 0, load(sizes))
	})
	w := both("Reciprocals", func(k step.Coarsening, load loader) *store.Matrix {
		return k.Reciprocals(load(sizes), false, 0, load(sizes))
	})
	strong := both("DropWeak", func(k step.Coarsening, load loader) *store.Matrix { return k.DropWeak(load(a), load(w), 0.35) })
	if strong.Len >= a.Len || strong.Len <= a.Rows {
		t.Fatalf("%d of %d entries are strong, which tests nothing", strong.Len, a.Len)
	}
	groups := host.Aggregate(strong, a, 2)
	p := both("Smooth", func(k step.Coarsening, load loader) *store.Matrix {
		return k.Smooth(load(groups), 1.5, load(w), load(strong))
	})
	both("Galerkin", func(k step.Coarsening, load loader) *store.Matrix {
		return k.Galerkin(k.Transpose(load(p)), load(a), load(p))
	})
	for reach := 2; reach <= 3; reach++ {
		checkGroups(t, host.Aggregate(strong, a, reach), strong, reach)
		checkGroups(t, device.OnHost(device.Aggregate(c.Load(strong), c.Load(a), reach)), strong, reach)
	}
}

// checkGroups wants each row with strong links in one group, and each group to
// have several such rows, all within reach of one of them.
func checkGroups(t *testing.T, groups, strong *store.Matrix, reach int) {
	t.Helper()
	row := func(m *store.Matrix, i int32) []int32 {
		ptr := store.View[int](m.Ptr)
		return store.View[int32](m.Idx)[ptr[i]:ptr[i+1]]
	}
	members := make([][]int32, groups.Cols)
	for i := range int32(strong.Rows) {
		switch in := row(groups, i); {
		case len(row(strong, i)) < 2:
		case len(in) != 1:
			t.Fatalf("row %d is in the groups %v", i, in)
		default:
			members[in[0]] = append(members[in[0]], i)
		}
	}
	for g, rows := range members {
		if len(rows) < 2 || !slices.ContainsFunc(rows, func(root int32) bool {
			near := []int32{root}
			for range reach {
				for _, i := range near {
					near = append(near, row(strong, i)...)
				}
			}
			return !slices.ContainsFunc(rows, func(i int32) bool { return !slices.Contains(near, i) })
		}) {
			t.Fatalf("group %d, of the rows %v, has no root", g, rows)
		}
	}
	if sum := (cpu.Device{}).Reduce(groups, step.Sum, 1); sum != complex(float64(groups.Len), 0) {
		t.Errorf("%d ones add up to %v", groups.Len, sum)
	}
}
