package multigrid

import (
	"math"
	"math/cmplx"
	"slices"

	"github.com/spargo-la/spargo/internal/cpu"
	"github.com/spargo-la/spargo/internal/fault"
	"github.com/spargo-la/spargo/internal/step"
	"github.com/spargo-la/spargo/internal/store"
)

const sampledRows = 32

// sample returns the matrix that picks some of n rows. Steps of the golden ratio
// do not fall in with the lines of a mesh.
func (b builder) sample(n int) *store.Matrix {
	ptr, idx := make([]int, sampledRows+1), make([]int32, sampledRows)
	for i := range idx {
		ptr[i+1], idx[i] = i+1, int32(float64(n)*math.Mod(float64(i+1)*math.Phi, 1))
	}
	picks := fault.Must(cpu.NewCompressed(store.CSR, sampledRows, n, ptr, idx, slices.Repeat([]float32{1}, sampledRows)))
	return b.part(b.dev.Load(picks), step.Whole)
}

// fillsIn reports whether the next level would have too many entries. That happens
// in graphs where a few steps lead everywhere.
func (b builder) fillsIn(l Level) bool {
	rows, most := l.Restrict.Rows, 3*l.A.Len
	if rows*rows <= most {
		return false
	}
	defer b.dev.Release(b.dev.Mark(), nil)
	return b.Mul(b.Mul(b.Mul(b.sample(rows), l.Restrict), l.A), l.Prolong).Len*rows/sampledRows > most
}

// isSkewed reports whether Σ a[i,j]·a[j,i] falls well short of Σ |a[i,j]|², which it
// equals in every row of a Hermitian matrix.
func (b builder) isSkewed(a *store.Matrix) bool {
	defer b.dev.Release(b.dev.Mark(), nil)
	picks := b.sample(a.Rows)
	rows := b.Mul(picks, a)
	largest := real(b.dev.Reduce(rows, step.Largest, 1))
	if largest == 0 {
		return false
	}
	b.Axpby(rows, complex(1/largest, 0), rows, 0) // or the products could overflow
	mirrored := b.dev.Reduce(b.Hadamard(picks, b.Mul(rows, a)), step.Sum, 1/largest)
	return cmplx.Abs(mirrored) < 0.9*real(b.dev.Reduce(rows, step.SumOfSquares, 1))
}
