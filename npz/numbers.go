package npz

import (
	"unsafe"

	"github.com/spargo-la/spargo/internal/store"
	"github.com/spargo-la/spargo/promote"
)

// valueType returns the element type that holds x's values.
func (x *array) valueType() promote.Type {
	x.require(x.kind != 'S' && x.kind != 'U', "it has text, not numbers")
	for t, d := range dtypes {
		if x.kind == d.kind && x.size == d.size {
			return t
		}
	}
	if x.kind == 'c' {
		return promote.Complex128
	}
	return promote.Float64
}

var dtypes = map[promote.Type]dtype{
	promote.Float16:    {nativeOrder, 'f', 2},
	promote.Float32:    {nativeOrder, 'f', 4},
	promote.Float64:    {nativeOrder, 'f', 8},
	promote.Complex64:  {nativeOrder, 'c', 8},
	promote.Complex128: {nativeOrder, 'c', 16},
}

// values reads x, whose valueType is T.
func values[T promote.Element](x *array) []T {
	var convert func(dst []float64, src []byte)
	switch {
	case x.kind == 'b':
		convert = fromBools
	case x.isInteger():
		convert = fromIntegers[float64](x, "is not an integer that a float64 holds exactly; to round it, save the matrix as float64")
	case x.size == dtypes[promote.Of[T]()].size:
		return load[T](x, nil)
	default:
		convert = x.fromLongDoubles
	}
	return load(x, func(dst []T, src []byte) { convert(store.View[float64](store.Host(dst)), src) })
}

// integers reads an array of indices, offsets or sizes.
func integers[T int32 | int](x *array) []T {
	x.require(x.isInteger() || x.count() == 0, "its type is %v, not an integer", x.dtype)
	if x.kind == 'i' && x.size == int(unsafe.Sizeof(T(0))) {
		return load[T](x, nil)
	}
	return load(x, fromIntegers[T](x, "is out of range"))
}

func fromBools(dst []float64, src []byte) {
	for e, b := range src {
		dst[e] = float64(min(b, 1))
	}
}

type (
	integer interface {
		int8 | int16 | int32 | int64 | uint8 | uint16 | uint32 | uint64
	}
	number interface{ int32 | int | float64 }
)

// fromIntegers returns the conversion of x's elements, which refuses any that it would change.
func fromIntegers[T number](x *array, complaint string) func(dst []T, src []byte) {
	convert := map[dtype]func([]T, []byte) any{
		{0, 'i', 1}: exactly[T, int8], {0, 'i', 2}: exactly[T, int16], {0, 'i', 4}: exactly[T, int32], {0, 'i', 8}: exactly[T, int64],
		{0, 'u', 1}: exactly[T, uint8], {0, 'u', 2}: exactly[T, uint16], {0, 'u', 4}: exactly[T, uint32], {0, 'u', 8}: exactly[T, uint64],
	}[dtype{0, x.kind, x.size}]
	return func(dst []T, src []byte) {
		changed := convert(dst, src)
		x.require(changed == nil, "%d %s", changed, complaint)
	}
}

// exactly converts up to the first element that T does not hold, and returns that.
func exactly[T number, S integer](dst []T, src []byte) (changed any) {
	for e, v := range store.View[S](store.Host(src)) {
		t := T(v)
		// Some machines saturate on the way back, which hides that the largest S was rounded up.
		if S(t) != v || (t < 0) != (v < 0) || v+1 < v && t-1 == t {
			return v
		}
		dst[e] = t
	}
	return nil
}
