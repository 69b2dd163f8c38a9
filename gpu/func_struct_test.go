package gpu_test

import (
	"errors"
	"flag"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strings"
	"testing"
	"unsafe"

	"github.com/x448/float16"
	"pgregory.net/rapid"

	"github.com/spargo-la/spargo"
	"github.com/spargo-la/spargo/gpu"
	"github.com/spargo-la/spargo/gpu/internal/emulator"
	"github.com/spargo-la/spargo/gpu/internal/engine"
	"github.com/spargo-la/spargo/internal/elem"
)

func wantMapped[P any](t *testing.T, dev *gpu.Device, expression string, p P, want ...float32) {
	t.Helper()
	if got := mapped[float32](t, dev, expression, p, 1, 2, 3, 4); !slices.Equal(got, want) {
		t.Errorf("%s with a %T: got %v, want %v", expression, p, got, want)
	}
}

func TestFuncReadsStructs(t *testing.T) {
	type tail struct {
		Long  int64
		Short int32
	}
	type first struct {
		A int32
		B [2]int32
	}
	type mixed struct {
		On   bool
		C    complex64
		_    int8
		None [0]float64
		tail
		H                  float16.Float16
		Pair               [2]float16.Float16
		Z                  complex128
		Tails              [2][3]tail
		T, S, BLOCK, WAVE  int8
		Half, KERNEL, M_PI uint16
		class, σ, i        uint
		_                  [0]func()
		End                struct{}
	}
	type large struct {
		Table [2000]float64
		Last  int16
	}
	h := float16.Frombits(0x287B)
	p := mixed{On: true, C: 1 + 2i, tail: tail{-1 << 40, -3}, H: h, Pair: [2]float16.Float16{h, h}, Z: 3 - 4i,
		T: -1, S: 2, BLOCK: 4, WAVE: 8, Half: math.MaxUint16, KERNEL: 2, M_PI: 3, class: 1 << 63, σ: 5, i: 6}
	p.Tails[1][2] = tail{7, 8}
	const half = 0.035003662109375
	terms := []term{
		{"p.On", 1}, {"p.C", 1 + 2i}, {"p.Z", 3 - 4i}, {"p.tail.Long", -1 << 40}, {"p.Short", -3},
		{"p.H", half}, {"p.Pair[0]", half}, {"p.On ? p.Pair[1] : 0", half}, {"p.Tails[1][2].Long * p.Tails[1][2].Short", 56},
		{"p.T + p.S + p.BLOCK + p.WAVE", 13}, {"p.Half + p.KERNEL + p.M_PI", 65540}, {"p.class", 1 << 63}, {"p.σ * p.i", 30},
	}
	onEachDevice(t, func(t *testing.T, dev *gpu.Device) {
		wantMapped(t, dev, "v + p.B[1]", first{1, [2]int32{2, 3}}, 4, 5, 6, 7)
		wantMapped(t, dev, "v * p.Long + p.Short", tail{2, 3}, 5, 7, 9, 11)
		wantMapped(t, dev, "v + p.Table[1999] + p.Last", large{[2000]float64{1999: 1}, 2}, 4, 5, 6, 7)
		wantMapped(t, dev, "p.B[(i - p.A) * 5]", first{1, [2]int32{2, 3}}, 2, 2, 3, 3) // indices are clamped
		wantTerms(t, dev, p, 0, 0, terms)
	})
}

func refusesField[F any](t *testing.T, dev *gpu.Device) {
	t.Helper()
	err := errorOf(gpu.NewFunc[float32, struct{ Outer [2]struct{ Bad F } }](dev, "v"))
	if !errors.Is(err, spargo.ErrType) || !strings.Contains(err.Error(), "p.Outer[0].Bad has type "+reflect.TypeFor[F]().String()) {
		t.Errorf("%v: got %v", reflect.TypeFor[F](), err)
	}
}

func TestFuncRefusesPointers(t *testing.T) {
	dev, _ := emulate(t, emulator.Config{}, engine.Config{})
	refusesField[*int](t, dev)
	refusesField[[]float32](t, dev)
	refusesField[string](t, dev)
	refusesField[map[int]int](t, dev)
	refusesField[any](t, dev)
	refusesField[func()](t, dev)
	refusesField[chan int](t, dev)
	refusesField[unsafe.Pointer](t, dev)
}

func TestFuncAssertsTheLayout(t *testing.T) {
	widen := func(source string) string {
		return strings.Replace(source, "signed short field0", "signed int field0", 1)
	}
	dev, _ := emulate(t, emulator.Config{Rewrite: widen}, engine.Config{CacheDir: t.TempDir()})
	if err := errorOf(gpu.NewFunc[float32, struct{ A, B int16 }](dev, "v")); !strings.Contains(fmt.Sprint(err), "the size of p.A differs") {
		t.Errorf("got %v", err)
	}
}

var scalars = []any{
	false, int8(0), int16(0), int32(0), int64(0), 0, uint8(0), uint16(0), uint32(0), uint64(0), uint(0), uintptr(0),
	float16.Float16(0), float32(0), 0.0, complex64(0), 0i,
}

func drawStruct(t *rapid.T, depth, fields int) reflect.Type {
	var list []reflect.StructField
	for i := range fields {
		typ := reflect.TypeOf(rapid.SampledFrom(scalars).Draw(t, "scalar"))
		if depth > 0 && rapid.Bool().Draw(t, "nested") {
			typ = drawStruct(t, depth-1, rapid.IntRange(0, 3).Draw(t, "fields"))
		}
		if length := rapid.IntRange(-3, 2).Draw(t, "length"); length >= 0 {
			typ = reflect.ArrayOf(length, typ)
		}
		list = append(list, reflect.StructField{Name: fmt.Sprint("F", i), Type: typ})
	}
	return reflect.StructOf(list)
}

// number gives each scalar in v a value of its own, and appends the terms that read them.
func number(terms []term, v reflect.Value, path string) []term {
	n := len(terms)%127 + 1
	want := complex(float64(n), 0)
	switch {
	case v.Kind() == reflect.Struct:
		for f, field := range v.Fields() {
			terms = number(terms, field, path+"."+f.Name)
		}
		return terms
	case v.Kind() == reflect.Array:
		for i := range v.Len() {
			terms = number(terms, v.Index(i), fmt.Sprintf("%s[%d]", path, i))
		}
		return terms
	case v.Kind() == reflect.Bool:
		v.SetBool(true)
		want = 1
	case v.Type() == reflect.TypeFor[float16.Float16]():
		v.Set(reflect.ValueOf(elem.Half(float64(n))))
	case v.CanComplex():
		want -= 2i
		v.SetComplex(want)
	case v.CanUint():
		v.SetUint(uint64(n))
	default:
		v.Set(reflect.ValueOf(-n).Convert(v.Type()))
		want = -want
	}
	return append(terms, term{path, want})
}

func TestFuncReadsRandomStructs(t *testing.T) {
	// Each case runs a compiler, so the default is a few cases with many fields.
	if checks := flag.Lookup("rapid.checks"); checks.Value.String() == checks.DefValue {
		check(t, checks.Value.Set("4"))
		defer func() { check(t, checks.Value.Set(checks.DefValue)) }()
	}
	dev, _ := emulate(t, emulator.Config{}, engine.Config{CacheDir: t.TempDir()})
	rapid.Check(t, func(t *rapid.T) {
		p := reflect.New(drawStruct(t, 2, 24)).Elem()
		terms := number(nil, p, "p")
		x, got := must(gpu.MakeVector[complex128](dev, len(terms))), make([]complex128, len(terms))
		if err := errors.Join(gpu.MapInPlace(x, byIndex(terms), p), x.Read(got)); err != nil {
			t.Fatal(err)
		}
		for i, term := range terms {
			if got[i] != term.want {
				t.Fatalf("%s of %v is %v, want %v", term.text, p.Type(), got[i], term.want)
			}
		}
	})
}
