package step

import "github.com/spargo-la/spargo/internal/store"

// Block is a matrix at its place in a larger one.
type Block struct {
	*store.Matrix
	Top, Left int
}

// Band is blocks that share their rows, from left to right.
type Band []Block

// Rearranging is the steps that move values without changing them. Lists of
// rows or columns may be in any order and have repeats.
type Rearranging interface {
	// Join returns the CSR matrix made of bands, from top to bottom, of CSR blocks with entries.
	Join(rows, cols int, bands []Band) *store.Matrix
	// Crop returns the part of a CSR matrix that is inside a window.
	Crop(m *store.Matrix, w store.Window) *store.Matrix
	// CropDense is Crop for a Dense matrix, with zeros in the cells that are cut off.
	CropDense(m *store.Matrix, w store.Window) *store.Matrix
	// PickRows and PickCols return the listed rows or columns of a CSR matrix.
	PickRows(m *store.Matrix, rows []int32) *store.Matrix
	PickCols(m *store.Matrix, cols []int32) *store.Matrix
	// PickCells returns the listed rows and columns of a Dense matrix.
	PickCells(m *store.Matrix, rows, cols []int32) *store.Matrix
	// Paste copies a Dense block into a Dense y.
	Paste(y *store.Matrix, b Block)
	// Diagonal returns the n cells from (top, left) down of a CSR or Dense matrix, as a Diag.
	Diagonal(m *store.Matrix, top, left, n int) *store.Matrix
}

// Moving is the part of Kernels that needs no arithmetic.
type Moving interface {
	Rearranging
	Transpose(m *store.Matrix) *store.Matrix
}

// HalfMoving is optional for a Device. Without it, float16 is moved as float32.
type HalfMoving interface{ HalfMoves() Moving }

// Summing is optional for Kernels. Without it, column sums are a product with ones,
// and triplets are assembled first.
type Summing interface {
	// SumColumns returns the column sums of a CSR or COO matrix as a Dense column.
	SumColumns(m *store.Matrix) *store.Matrix
	// SumDiagonal is Diagonal for a COO matrix.
	SumDiagonal(m *store.Matrix, top, left, n int) *store.Matrix
}

// Comparing is optional for Kernels. Without it, a comparison stores the difference.
type Comparing interface {
	// AreWithin reports whether |a − b| ≤ bound in every cell. Each is CSR or CSC.
	AreWithin(a, b *store.Matrix, bound float64) bool
}

// MagnitudeSumming is optional for a Device. Without it, a norm stores the magnitudes.
type MagnitudeSumming interface {
	// SumMagnitudes returns the sums of magnitudes in the rows or columns of a CSR or
	// Dense matrix, as a Dense float64 column. It may leave out empty ones.
	SumMagnitudes(m *store.Matrix, byColumn bool) *store.Matrix
}

// Refilling is the steps that compute new values for a pattern that is known.
type Refilling interface {
	// Analyse returns the pattern of the CSR sum of one or two COO matrices, which
	// have under 2³¹ triplets together, and where its values come from, in a
	// layout that only this device's Gather reads.
	Analyse(a, b *store.Matrix) (pattern, sources *store.Matrix)
	// Gather returns pattern with the sums of the values of a and b that sources names.
	// Where there are two, they are CSR, and Analyse had them from Expand.
	Gather(pattern, sources, a, b *store.Matrix) *store.Matrix
	// MulValues is Mul for CSR operands whose product has the given pattern.
	MulValues(pattern, a, b *store.Matrix) *store.Matrix
}
