package step

import (
	"github.com/spargo-la/spargo/internal/store"
	"github.com/spargo-la/spargo/promote"
)

// Coarsener is a Device that can set multigrid up.
type Coarsener interface {
	Device
	Coarsening(t promote.Type) Coarsening
}

// Coarsening is the Kernels that multigrid's set-up needs besides the algebra.
// Their matrices, Transpose's too, are CSR, a being square, and their vectors Diag or Dense.
type Coarsening interface {
	Kernels
	// RowSizes returns as a Diag each row's sum of magnitudes, with the phase of its
	// diagonal. unfit is the first row that is not finite, or whose only nonzeros
	// are off the diagonal; if there is none, it is a.Rows.
	RowSizes(a *store.Matrix) (sizes *store.Matrix, unfit int)
	// Reciprocals returns 1/v, or with root set 1/√|v|, for each value v of x that
	// has |v| > tol·|scale|, and 0 for the others.
	Reciprocals(x *store.Matrix, root bool, tol float64, scale *store.Matrix) *store.Matrix
	// DropWeak returns a with its weak entries moved onto the diagonal. An entry's
	// pull is −Re(a[i,j]·w[i])·√|w[j]/w[i]|. It is strong if that exceeds threshold
	// times the largest pull in row i and in row j, and is positive.
	DropWeak(a, w *store.Matrix, threshold float64) *store.Matrix
	// Aggregate returns the CSR matrix with a 1 at (i, g) if row i is in group g.
	// Each group grows from a root, along strong. Roots are over reach ≥ 2 steps apart,
	// and every row that has neighbours is within reach of one; which rows they are
	// is up to the device. A row left over joins the group that has its largest
	// entry in a, if any.
	Aggregate(strong, a *store.Matrix, reach int) *store.Matrix
	// Smooth returns t − omega·w·a·t for a Diag w.
	Smooth(t *store.Matrix, omega float64, w, a *store.Matrix) *store.Matrix
	// Galerkin returns r·a·p.
	Galerkin(r, a, p *store.Matrix) *store.Matrix
	// OnHost returns a copy of m on the host, or m if it is there.
	OnHost(m *store.Matrix) *store.Matrix
}
