package step

import "github.com/spargo-la/spargo/internal/store"

// SliceRows is the number of rows in a slice of a Sliced matrix.
const SliceRows = 32

// Slicing is the steps that pack a matrix of any type for many products.
type Slicing interface {
	// Slice returns a CSR matrix as Sliced, losing nothing, or m itself if that
	// is quicker to apply. With coded set, repeated values may be stored once.
	Slice(m *store.Matrix, coded bool) *store.Matrix
	// Reslice is Slice, not coded, for an m with the pattern that gave like.
	Reslice(like, m *store.Matrix) *store.Matrix
}

// KronSum is the sum over t of left_t ⊗ right_t.
type KronSum struct {
	Terms int
	// Left is CSR. For applying, it has the left factors one below another. For
	// assembling, entry (i, j) of left_t is at (i, j<<Shift + t).
	Left  *store.Matrix
	Shift int
	// Right has right_t from row t·RightStride on. It is CSR, or for applying Sliced.
	Right                  *store.Matrix
	RightRows, RightStride int
	// LeftOnly is a term whose right factor is the identity, and RightOnly another
	// whose left factor is. Either may be −1.
	LeftOnly, RightOnly int
}

// IsPlain reports whether AssembleKronSum would neither drop nor add an entry in any row.
func (s KronSum) IsPlain(w store.Window, extra *store.Matrix, tol float64) bool {
	return tol < 0 && extra.Len == 0 && w.IsRectangle() && w.C1-w.C0 == s.Left.Cols>>s.Shift*s.Right.Cols
}

// Structured is the steps on sums of Kronecker products.
type Structured interface {
	// AssembleKronSum returns as CSR the part of s inside a window, plus extra,
	// without the entries that have |v| ≤ tol. extra is Zero, Diag or CSR, and
	// already cut to the window. RightStride is RightRows. It returns nil if
	// forming each term would be far quicker.
	AssembleKronSum(s KronSum, w store.Window, extra *store.Matrix, tol float64) *store.Matrix
	// ApplyKronSum is Apply for s, whose type is this one or its real part.
	ApplyKronSum(y *store.Matrix, alpha complex128, s KronSum, x *store.Matrix, beta complex128)
	// SetEach sets y's few values, without an upload.
	SetEach(y *store.Matrix, values []complex128)
}
