// Package simd has the inner loops of the CPU's products with vectors, and the
// packed layout that the quickest of them read. A Ranking serves its sparse products.
//
// Each loop exists as AVX2 and AVX-512 assembly, which gen writes from one
// description, and as a twin in Go, for other processors and the purego build
// tag. They add the same terms, but may round differently.
package simd

//go:generate go run -C gen . -pkg simd -out ../kernels_amd64.s

import (
	"github.com/spargo-la/spargo/internal/elem"
	"github.com/spargo-la/spargo/internal/store"
	"github.com/spargo-la/spargo/promote"
)

// Level is a set of instructions that the loops are written in.
type Level uint8

// The levels. A processor that has one has those before it.
const (
	Go Level = iota
	AVX2
	AVX512
)

// String returns the level's name.
func (l Level) String() string { return [...]string{"Go", "AVX2", "AVX-512"}[l] }

// Active is the level in use: the best that the processor has. Tests lower it.
var Active = detect()

// Product describes Y = Alpha·a·X + Beta·Y for row-major blocks.
type Product struct {
	// Type is that of X and Y. It holds a's type, and is not float16.
	Type promote.Type
	// Y has only the rows that are computed, and X one for each column of a.
	Y, X []byte
	// Width is the number of values in a row of either. Those of X are Stride
	// apart, which may be more than Width only for a CSR matrix.
	Width, Stride int
	Alpha         complex128
	// Beta is 0 if Y must not be read.
	Beta float64
	// Stream says that Y is too large to be worth keeping in the cache.
	Stream bool
}

// Rows computes rows lo to hi of the product with a CSR or Sliced matrix. For
// the latter, lo starts a slice. A row's result does not depend on lo or hi.
//
// A CSR matrix may borrow a user's arrays, so Rows checks each index as it reads
// it. It stops and reports false at one that is out of range.
func (p *Product) Rows(a *store.Matrix, lo, hi int) bool {
	if lo == hi {
		return true
	}
	size := elem.Size(p.Type)
	if len(p.Y) < (hi-lo)*p.Width*size || len(p.X) < ((a.Cols-1)*p.Stride+p.Width)*size || p.Width < 1 || hi > a.Rows ||
		a.Kind == store.Sliced && (lo%SliceRows != 0 || p.Width != p.Stride) {
		panic("simd: the blocks do not fit the matrix")
	}
	if Active == Go {
		return p.inGo(a, lo, hi, 0)
	}
	return p.inAssembly(a, lo, hi)
}

// AddColumns adds the product with columns lo to hi of a CSC matrix to Y, which
// starts at row top. It ignores Alpha and Beta, and checks indices as Rows does.
func (p *Product) AddColumns(a *store.Matrix, lo, hi, top int) bool {
	if lo >= hi || len(p.Y) == 0 {
		return lo <= hi
	}
	if len(p.X) < hi*p.Width*elem.Size(p.Type) || p.Width != p.Stride {
		panic("simd: the blocks do not fit the matrix")
	}
	if Active == Go || p.Width > 1 {
		return p.inGo(a, lo, hi, top)
	}
	return p.columnsInAssembly(a.T(), lo, hi, top)
}
