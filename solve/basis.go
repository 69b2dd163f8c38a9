package solve

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/cmplxs"

	"github.com/spargo-la/spargo/internal/space"
	"github.com/spargo-la/spargo/promote"
)

// widest is how many vectors are projected out together, which the registers bound.
const widest = 32

// basis is vectors of norm 1. They are allocated as they are first needed.
type basis struct {
	*space.Space
	like    *space.Vector
	vectors []*space.Vector
}

func (b *basis) at(i int) *space.Vector {
	for len(b.vectors) <= i {
		b.vectors = append(b.vectors, b.New(b.like))
	}
	return b.vectors[i]
}

// project takes from w its parts along some vectors, by classical Gram-Schmidt.
// It records how large they were if asked to.
func (b *basis) project(w *space.Vector, along []*space.Vector, record bool) {
	for group := range slices.Chunk(along, widest) {
		var parts [widest]space.Scalar
		for i, v := range group {
			parts[i] = b.Dot(v, w)
		}
		if record {
			b.Record(parts[:len(group)]...)
		}
		for i, v := range group {
			b.Add(w, v.Times(parts[i].Neg()))
		}
	}
}

// normalize divides w by its norm, which it records and returns. A w that is all
// but 0 stays shorter than 1, as its type cannot hold the factor.
func (b *basis) normalize(w *space.Vector) space.Scalar {
	norm := b.Dot(w, w).Sqrt()
	b.Record(norm)
	factor := norm.Inverse()
	if b.Type().Real() == promote.Float32 {
		factor = factor.Min(b.Real(math.MaxFloat32))
	}
	b.Set(w, w.Times(factor))
	return norm
}

// rounds says how a step of Arnoldi's method makes its new vector: each round makes
// it orthogonal to that many of the last vectors.
type rounds []int

// extend makes vector j+1, which holds the operator times vector j, part of the basis.
func (b *basis) extend(j int, depths rounds) {
	for _, depth := range depths {
		b.project(b.at(j+1), b.vectors[max(0, j+1-depth):j+1], true)
	}
	b.normalize(b.at(j + 1))
}

// column reads from what extend recorded column j of the Hessenberg matrix, and
// the norm of what the last round took away. It returns the records that are left.
func (depths rounds) column(j int, records []complex128) (column []complex128, lastTook float64, rest []complex128) {
	column = make([]complex128, j+2)
	for _, depth := range depths {
		parts := records[:min(depth, j+1)]
		cmplxs.Add(column[j+1-len(parts):j+1], parts)
		lastTook, records = cmplxs.Norm(parts, 2), records[len(parts):]
	}
	column[j+1] = records[0]
	return column, lastTook, records[1:]
}

// combine sets y, which may be vector 0, to the first vectors times the coefficients.
func (b *basis) combine(y *space.Vector, coefficients []complex128) {
	terms := make([]space.Term, len(coefficients))
	for i, c := range coefficients {
		terms[i] = b.vectors[i].Times(b.Const(c))
	}
	b.Set(y, terms...)
}
