package multigrid

import (
	"math"

	"gonum.org/v1/gonum/mat"

	"github.com/spargo-la/spargo/internal/cpu"
	"github.com/spargo-la/spargo/internal/fault"
	"github.com/spargo-la/spargo/internal/step"
	"github.com/spargo-la/spargo/internal/store"
	"github.com/spargo-la/spargo/promote"
)

// pseudoInverse returns the dense inverse of a small CSR matrix on the host. Where
// a is under noise times bulk, it acts as if a were bulk.
func pseudoInverse(a, bulk *store.Matrix, noise float64) *store.Matrix {
	n, inverse := a.Rows, cpu.Device{}.NewValues(store.Header(store.Dense, a.Rows, a.Rows), a.Type)
	if n == 0 {
		return inverse
	}
	scales := make([]float64, n)
	for i, v := range widened(bulk) {
		if real(v) > 0 {
			scales[i] = 1 / math.Sqrt(real(v))
		}
	}
	// gonum has no complex factorisations, so X + iY stands as [X −Y; Y X].
	size := n
	if a.Type.IsComplex() {
		size = 2 * n
	}
	m, ptr, idx, val := mat.NewDense(size, size, nil), store.View[int](a.Ptr), store.View[int32](a.Idx), widened(a)
	for i := range n {
		for e := ptr[i]; e < ptr[i+1]; e++ {
			j := int(idx[e])
			re, im := real(val[e])*scales[i]*scales[j], imag(val[e])*scales[i]*scales[j]
			if m.Set(i, j, re); size > n {
				m.Set(i+n, j+n, re)
				m.Set(i+n, j, im)
				m.Set(i, j+n, -im)
			}
		}
	}
	m = invert(m, noise)
	cells := make([]complex128, n*n)
	for i := range n {
		for j := range n {
			if cells[i*n+j] = complex(m.At(i, j)*scales[i]*scales[j], 0); size > n {
				cells[i*n+j] += complex(0, m.At(i+n, j)*scales[i]*scales[j])
			}
		}
	}
	cpu.Device{}.Convert(inverse, store.Block(n, n, cells), step.Whole)
	return inverse
}

func widened(m *store.Matrix) []complex128 {
	wide := cpu.Device{}.NewValues(m, promote.Complex128)
	cpu.Device{}.Convert(wide, m, step.Whole)
	return store.View[complex128](wide.Val)
}

// invert returns the inverse of m, but the identity on singular vectors whose values are noise.
func invert(m *mat.Dense, noise float64) *mat.Dense {
	var inverse, u, v mat.Dense
	if sum := mat.Sum(m); math.IsNaN(sum) || math.IsInf(sum, 0) {
		fault.Raise(fault.ErrData, "Multigrid: the coarsest matrix overflows; scale the matrix down")
	}
	if err := inverse.Inverse(m); err == nil && inverse.Norm(2)*noise < 1 {
		return &inverse
	}
	var svd mat.SVD
	if !svd.Factorize(m, mat.SVDThin) {
		fault.Raise(fault.ErrSingular, "Multigrid: the coarsest matrix has no singular value decomposition")
	}
	svd.UTo(&u)
	svd.VTo(&v)
	for j, value := range svd.Values(nil) {
		if left := u.ColView(j).(*mat.VecDense); value > noise {
			left.ScaleVec(1/value, left)
		} else {
			left.CopyVec(v.ColView(j))
		}
	}
	inverse.Mul(&v, u.T())
	return &inverse
}
