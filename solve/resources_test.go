package solve_test

import (
	"errors"
	"runtime"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/spargo-la/spargo"
	"github.com/spargo-la/spargo/csr"
	"github.com/spargo-la/spargo/diag"
	"github.com/spargo-la/spargo/kron"
	"github.com/spargo-la/spargo/solve"
)

func TestUnusedBasisTakesNoMemory(t *testing.T) {
	const n, huge = 10000, 1 << 30
	d := slices.Repeat([]float64{1, 2, 3, 4}, n/4)
	op, x := must(spargo.Prepare[float64](diag.New(d))), make([]float64, n)
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	_, linear := solve.GMRES(t.Context(), op, x, d, &solve.Settings[[]float64]{Restart: huge})
	_, eigen := solve.Lanczos(t.Context(), op, [][]float64{x}, &solve.EigenSettings{Basis: huge})
	_, evolution := solve.ExpMV(t.Context(), op, x, 1, d, &solve.ExpSettings{Basis: huge})
	runtime.ReadMemStats(&after)
	if err, vectors := errors.Join(linear, eigen, evolution), (after.TotalAlloc-before.TotalAlloc)/(8*n); err != nil || vectors > 100 {
		t.Errorf("the memory of %d vectors, and the error %v", vectors, err)
	}
}

func TestThreadsChangeNoBit(t *testing.T) {
	const side, n = 250, 250 * 250
	line := must(csr.ConstBanded(side, side, []int{-1, 0, 1}, []float64{-1, 3, -1}))
	op, b := must(spargo.Prepare[float64](kron.Sum(line, line))), floats.Span(make([]float64, n), -1, 2)
	run := func(threads int) []float64 {
		defer spargo.SetThreads(spargo.SetThreads(threads))
		x := make([]float64, 3*n)
		must(solve.MINRES(t.Context(), op, x[:n], b, nil))
		must(solve.Lanczos(t.Context(), op, [][]float64{x[n : 2*n]}, &solve.EigenSettings{Tolerance: 0.01}))
		must(solve.ExpMV(t.Context(), op, x[2*n:], -1, b, nil))
		return x
	}
	if !slices.Equal(run(1), run(3)) {
		t.Error("one thread and three differ")
	}
}
