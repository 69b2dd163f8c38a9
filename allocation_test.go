// The race detector makes pools drop what they hold.

//go:build !race

package spargo_test

import (
	"math"
	"runtime"
	"slices"
	"testing"

	"github.com/x448/float16"

	"github.com/spargo-la/spargo"
	"github.com/spargo-la/spargo/csr"
	"github.com/spargo-la/spargo/dense"
	"github.com/spargo-la/spargo/diag"
	"github.com/spargo-la/spargo/fill"
	"github.com/spargo-la/spargo/internal/par"
	"github.com/spargo-la/spargo/kron"
	"github.com/spargo-la/spargo/promote"
)

func TestPreparedProductsAllocateNothing(t *testing.T) {
	defer func(grain int) { par.Grain = grain }(par.Grain)
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(3))
	par.Grain = 16
	const n = 64
	ones := slices.Repeat([]float16.Float16{float16.Fromfloat32(1)}, n*n)
	ptr, idx := make([]int, n+1), make([]int32, n)
	for i := range n {
		ptr[i+1], idx[i] = i+1, int32(i*11%n)
	}
	scattered, _ := csr.New(n, n, ptr, idx, ones[:n])
	banded, _ := csr.Banded(n, n, []int{0, 1}, [][]float16.Float16{ones[:n], ones[:n-1]})
	full, _ := dense.New(n, n, ones)
	small, _ := dense.New(8, 8, ones[:n])
	for name, m := range map[string]spargo.Matrix{
		"scattered": scattered, "banded": banded, "adjoint": spargo.Adjoint(scattered), "dense": full, "zero": fill.Zero(n, n),
		"sum":     spargo.Add(banded, spargo.Scale(2, diag.New(ones[:n])), spargo.Scale(3, fill.Identity(n))),
		"product": spargo.Mul(banded, scattered, full, spargo.Add(banded, spargo.Mul(full, full))),
		"kron":    spargo.Add(kron.Sum(small, small), kron.Product(small, small)),
	} {
		t.Run(name, func(t *testing.T) {
			checkAllocations(t, m, ones[0])
			checkAllocations(t, m, 2.0)
			checkAllocations(t, m, complex64(1i))
		})
	}
}

func checkAllocations[T promote.Element](t *testing.T, m spargo.Matrix, scalar T) {
	op, err := spargo.Prepare[T](m, spargo.MatrixFree)
	if err != nil {
		t.Fatal(err)
	}
	rows, cols := op.Dims()
	y, x := make([]T, 3*rows), make([]T, 3*cols)
	products := func() {
		if op.MulVec(y[:rows], x[:cols]) != nil || op.MulBlockAdd(y, scalar, x, scalar, 3) != nil {
			t.Fatal("a product failed")
		}
	}
	if n := testing.AllocsPerRun(10, products); n != 0 {
		t.Errorf("%T: %v allocations on one thread", scalar, n)
	}
	// AllocsPerRun allows one thread. The runtime sometimes allocates for more, so the best run counts.
	fewest := uint64(math.MaxUint64)
	for run := 0; run < 100 && fewest > 0; run++ {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		products()
		runtime.ReadMemStats(&after)
		fewest = min(fewest, after.Mallocs-before.Mallocs)
	}
	if fewest != 0 {
		t.Errorf("%T: %v allocations on three threads", scalar, fewest)
	}
}
