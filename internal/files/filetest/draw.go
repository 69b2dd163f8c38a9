package filetest

import (
	"math"

	"github.com/x448/float16"
	"pgregory.net/rapid"

	"github.com/spargo-la/spargo"
	"github.com/spargo-la/spargo/coo"
	"github.com/spargo-la/spargo/dense"
	"github.com/spargo-la/spargo/diag"
	"github.com/spargo-la/spargo/fill"
	"github.com/spargo-la/spargo/internal/elem"
	"github.com/spargo-la/spargo/internal/fault"
	"github.com/spargo-la/spargo/promote"
)

// AnyReal draws from all float64s, and often the special ones.
var AnyReal = rapid.OneOf(rapid.Float64(), rapid.Map(rapid.Uint64(), math.Float64frombits),
	rapid.SampledFrom([]float64{0, math.Copysign(0, -1), 1, -7, 0.1, 1e9, math.Inf(1), math.Inf(-1), math.NaN()}))

// DrawAll returns a matrix of every kind, and an expression, in every element type.
func DrawAll(t *rapid.T, rows, cols int, part *rapid.Generator[float64]) (all []spargo.Matrix) {
	for _, draw := range drawers {
		all = append(all, draw(t, rows, cols, part)...)
	}
	return all
}

// Draw returns one of the matrices of DrawAll.
func Draw(t *rapid.T, rows, cols int, part *rapid.Generator[float64]) spargo.Matrix {
	kinds := rapid.SampledFrom(drawers).Draw(t, "type")(t, rows, cols, part)
	return kinds[rapid.IntRange(0, len(kinds)-1).Draw(t, "kind")]
}

var drawers = []func(*rapid.T, int, int, *rapid.Generator[float64]) []spargo.Matrix{
	drawKinds[float16.Float16], drawKinds[float32], drawKinds[float64], drawKinds[complex64], drawKinds[complex128]}

func drawKinds[T promote.Element](t *rapid.T, rows, cols int, part *rapid.Generator[float64]) []spargo.Matrix {
	values := func(n int) []T {
		v := make([]T, n)
		for e := range v {
			v[e] = elem.Narrow[T](complex(part.Draw(t, "real"), part.Draw(t, "imaginary")))
		}
		return v
	}
	b := coo.NewBuilder[T](rows, cols)
	for _, v := range values(rapid.IntRange(0, rows*cols).Draw(t, "entries")) {
		b.Add(rapid.IntRange(0, rows-1).Draw(t, "row"), rapid.IntRange(0, cols-1).Draw(t, "column"), v)
	}
	a := fault.Must(b.Matrix())
	kinds := []spargo.Matrix{a, fault.Must(spargo.ToCSR[T](a)), fault.Must(spargo.ToCSC[T](a)),
		fault.Must(dense.New(rows, cols, values(rows*cols))), fill.Zero(rows, cols), spargo.Mul(a, diag.New(values(cols)))}
	if rows == cols {
		kinds = append(kinds, diag.New(values(rows)), fill.Diag(rows, values(1)[0]), fill.Identity(rows))
	}
	return kinds
}
