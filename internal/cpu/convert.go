package cpu

import (
	"math"
	"slices"
	"unsafe"

	"github.com/x448/float16"

	"github.com/spargo-la/spargo/internal/bulk"
	"github.com/spargo-la/spargo/internal/elem"
	"github.com/spargo-la/spargo/internal/par"
	"github.com/spargo-la/spargo/internal/step"
	"github.com/spargo-la/spargo/internal/store"
	"github.com/spargo-la/spargo/promote"
)

// values is an array that knows its element type.
type values struct {
	store.Array
	t promote.Type
}

func valuesOf(m *store.Matrix) values { return values{m.Val, m.Type} }

func newValues(t promote.Type, n int) values {
	words := store.Unwritten[uint64]((n*elem.Size(t) + 7) / 8)
	return values{store.Host(words), t}.slice(0, n)
}

func (v values) slice(lo, hi int) values {
	size := elem.Size(v.t)
	return values{store.Host(store.View[byte](v.Array)[lo*size : hi*size]), v.t}
}

// stride is the number of reals in one value.
func (v values) stride() int {
	if v.t.IsComplex() {
		return 2
	}
	return 1
}

// Convert sets y's values to a part of x's.
func (Device) Convert(y, x *store.Matrix, part step.Part) {
	operands{y: y, x: x, part: part}.run(x.Len, x.Len, (*operands).convert)
}

func (o *operands) convert(piece, pieces int) bool {
	lo, hi := par.Share(o.x.Len, pieces, piece)
	convert(valuesOf(o.y).slice(lo, hi), valuesOf(o.x).slice(lo, hi), o.part)
	return true
}

func convert(y, x values, part step.Part) {
	switch {
	case y.t == x.t && part == step.Whole:
		copy(store.View[byte](y.Array), store.View[byte](x.Array))
	case y.t == promote.Float16 && x.t == promote.Float32 && part == step.Whole:
		bulk.Round(store.View[float16.Float16](y.Array), store.View[float32](x.Array))
	case y.t == promote.Float32 && x.t == promote.Float16 && part == step.Whole:
		bulk.Widen(store.View[float32](y.Array), store.View[float16.Float16](x.Array))
	case y.t == promote.Float16:
		convertToHalf(store.View[float16.Float16](y.Array), x, part)
	case y.t.Real() == promote.Float32:
		convertTo(store.View[float32](y.Array), y.stride(), x, part)
	default:
		convertTo(store.View[float64](y.Array), y.stride(), x, part)
	}
}

type float interface{ float32 | float64 }

func convertToHalf(y []float16.Float16, x values, part step.Part) {
	var wide [256]float64
	for lo := 0; lo < len(y); lo += len(wide) {
		n := min(len(wide), len(y)-lo)
		convertTo(wide[:n], 1, x.slice(lo, lo+n), part)
		for i, v := range wide[:n] {
			y[lo+i] = elem.Half(v)
		}
	}
}

// convertTo fills y, which holds stride reals for each value.
func convertTo[Y float](y []Y, stride int, x values, part step.Part) {
	switch {
	case part == step.Imaginary && !x.t.IsComplex():
		clear(y)
	case x.t == promote.Float16:
		var wide [256]float32
		for halves := range slices.Chunk(store.View[float16.Float16](x.Array), len(wide)) {
			n := len(halves)
			bulk.Widen(wide[:], halves)
			convertReals(y[:n*stride], stride, wide[:n], 1, part)
			y = y[n*stride:]
		}
	case x.t.Real() == promote.Float32:
		convertReals(y, stride, store.View[float32](x.Array), x.stride(), part)
	default:
		convertReals(y, stride, store.View[float64](x.Array), x.stride(), part)
	}
}

func convertReals[Y, X float](y []Y, yStride int, x []X, xStride int, part step.Part) {
	switch {
	case part == step.Magnitude && xStride == 2:
		for i := range y {
			y[i] = Y(magnitude(float64(x[2*i]), float64(x[2*i+1])))
		}
	case part == step.Magnitude && unsafe.Sizeof(y[0]) == 8 && unsafe.Sizeof(x[0]) == 8:
		clearSigns(store.View[uint64](store.Host(y)), store.View[uint64](store.Host(x)))
	case part == step.Magnitude:
		for i, v := range x {
			y[i] = Y(math.Abs(float64(v)))
		}
	case yStride > xStride:
		for i, v := range x {
			y[2*i], y[2*i+1] = Y(v), 0
		}
	case yStride < xStride:
		first := 0
		if part == step.Imaginary {
			first = 1
		}
		for i := range y {
			y[i] = Y(x[2*i+first])
		}
	case part == step.Conjugate && xStride == 2:
		for i := 0; i+1 < len(x); i += 2 {
			y[i], y[i+1] = Y(x[i]), -Y(x[i+1])
		}
	default:
		for i, v := range x {
			y[i] = Y(v)
		}
	}
}

// clearSigns is math.Abs on bits, which spares it two moves between registers.
func clearSigns(y, x []uint64) {
	const rest = 1<<63 - 1
	to, from, i := rawOf(y), rawOf(x), 0
	for ; i+4 <= len(x); i += 4 {
		u, v := to.four(i), from.four(i)
		u[0], u[1], u[2], u[3] = v[0]&rest, v[1]&rest, v[2]&rest, v[3]&rest
	}
	for ; i < len(x); i++ {
		y[i] = x[i] & rest
	}
}

// magnitude is math.Hypot, without its division where the squares are in range.
func magnitude(re, im float64) float64 {
	if square := re*re + im*im; isInRange(square) {
		return math.Sqrt(square)
	}
	return math.Hypot(re, im)
}

func isInRange(square float64) bool { return square > 0x1p-900 && square < 0x1p900 }
