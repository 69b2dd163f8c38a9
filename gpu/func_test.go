package gpu_test

import (
	"errors"
	"fmt"
	"log"
	"math"
	"math/cmplx"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/x448/float16"

	"github.com/spargo-la/spargo"
	"github.com/spargo-la/spargo/dense"
	"github.com/spargo-la/spargo/diag"
	"github.com/spargo-la/spargo/fill"
	"github.com/spargo-la/spargo/gpu"
	"github.com/spargo-la/spargo/gpu/internal/emulator"
	"github.com/spargo-la/spargo/gpu/internal/engine"
	"github.com/spargo-la/spargo/internal/elem"
	"github.com/spargo-la/spargo/promote"
)

type noParameters = struct{}

// mapped returns the expression's value at each of x's.
func mapped[T promote.Element, P any](t *testing.T, dev *gpu.Device, expression string, p P, x ...T) []T {
	t.Helper()
	f, err := gpu.NewFunc[T, P](dev, expression)
	check(t, err)
	y, got := must(gpu.MakeVector[T](dev, len(x))), make([]T, len(x))
	check(t, errors.Join(f.MapVec(y, must(gpu.NewVector(dev, x)), p), y.Read(got)))
	return got
}

// term is an expression with its value.
type term struct {
	text string
	want complex128
}

// byIndex returns the expression that is terms[i], so that one compilation tests many.
func byIndex(terms []term) string {
	var text strings.Builder
	for i, term := range terms {
		fmt.Fprintf(&text, "i == %d ? complex(1, 0) * (%s) :\n", i, term.text)
	}
	return text.String() + "0"
}

func wantTerms[P any](t *testing.T, dev *gpu.Device, p P, v complex128, tolerance float64, terms []term) {
	t.Helper()
	for i, got := range mapped(t, dev, byIndex(terms), p, slices.Repeat([]complex128{v}, len(terms))...) {
		if want := terms[i].want; !(cmplx.Abs(got-want) <= tolerance*cmplx.Abs(want)) {
			t.Errorf("%s is %v, want %v", terms[i].text, got, want)
		}
	}
}

func TestFuncAgreesWithCPU(t *testing.T) {
	r := rand.New(rand.NewPCG(7, 7))
	operands := []spargo.Matrix{
		fill.Zero(2, 3), fill.Identity(1100), diag.New(small[float32](r, 1100)), triplets[float64](r, shape{rows: 3, cols: 2}),
		must(dense.New(37, 61, small[float64](r, 37*61))), must(dense.New[float64](3, 0, nil)),
	}
	for _, s := range []shape{shapes[2], shapes[5]} {
		a := triplets[float32](r, s)
		operands = append(operands, a, must(spargo.ToCSR[float32](a)), must(spargo.ToCSC[float64](a)))
	}
	onEachDevice(t, func(t *testing.T, dev *gpu.Device) {
		for expression, onHost := range map[string]func(i, j int, v float64) float64{
			"v + p * i": func(i, _ int, v float64) float64 { return v + float64(8*i) },
			"v - p * j": func(_, j int, v float64) float64 { return v - float64(8*j) },
		} {
			f := must(gpu.NewFunc[float64, int8](dev, expression))
			for _, m := range operands {
				result := must(f.Map(m, 8))
				got, want := must(spargo.Eval(result)), must(spargo.Map(m, onHost))
				gotPtr, gotIdx, gotVal := must(spargo.ToCSR[float64](got)).Raw()
				ptr, idx, val := must(spargo.ToCSR[float64](want)).Raw()
				if reflect.TypeOf(got) != reflect.TypeOf(want) || got.Type() != want.Type() ||
					!slices.Equal(gotPtr, ptr) || !slices.Equal(gotIdx, idx) || !slices.Equal(gotVal, val) {
					t.Errorf("%s: the device's %v differs from the CPU's %T", expression, result, want)
				}
				check(t, result.Close())
			}
		}
		if n := dev.MemoryInUse(); n != 0 {
			t.Errorf("%d bytes are still in use", n)
		}
	})
}

func TestFuncLanguage(t *testing.T) {
	const v, w, x = -3 + 4i, 0.5 - 2i, 0.75
	p := struct {
		W complex64
		X float32
	}{w, x}
	terms := []term{
		{"i + j + 7 / 2 + 7 % 4 + (1 << 3) + (double)1 / 4", 14.25},
		{"p.X < 1 && !(p.X >= 2) ? M_PI : M_E", math.Pi},
		{"min(p.X, 2) + max(1, 2) / 4 + abs(-3) / 2 + floor(-p.X)", 0.75},
		{"sqrt(4) + pow(p.X, 2) + hypot(3, 4.0f) + isnan(NAN) + isinf(INFINITY)", 9.5625},
		{"v + p.W - 1 + p.X", v + w - 1 + x},
		{"2 - v - p.W + (1 + -v)", 3 - 2*v - w},
		{"p.W * v * 2 + p.X * +v", 2*w*v + x*v},
		{"v / p.W + p.W / v + v / 2 + 2 / v + v / complex(4, 1)", v/w + w/v + v/2 + 2/v + v/(4+1i)},
		{"1e300 * v / (1e300 * p.W)", v / w},
		{"1.5i + .5i * 2e1i - 1e-1i", 1.4i - 10},
		{"(v == complex(-3, 4)) + 2 * (v != p.W) + 4 * (v == -3) + 8 * (1 == v / v)", 11},
		{"real(v) + 10 * imag(v) + imag(2) + real(p.X)", 37.75},
		{"conj(v) + conj(2) + abs(v) + arg(v) + arg(-1)", complex(4+cmplx.Phase(v)+math.Pi, -4)},
		{"(v ? 2 : v) + (j ? v : p.W)", 2 + w},
		{"exp(v)", cmplx.Exp(v)},
		{"log(v)", cmplx.Log(v)},
		{"sqrt(v) + 2 * sqrt(conj(v)) + 4 * sqrt(-v) + sqrt(0i) + sqrt(-4 + 0i)", 11 - 4i},
		{"sqrt(v * 4e307) * sqrt(v * 1e-307)", 2 * v},
		{"sin(v) + 2 * cos(v) + 3 * sinh(v) + 4 * cosh(v)", cmplx.Sin(v) + 2*cmplx.Cos(v) + 3*cmplx.Sinh(v) + 4*cmplx.Cosh(v)},
		{"pow(v, 2) + pow(2, v) + pow(0i, 2) + pow(0i, 0)", v*v + cmplx.Pow(2, v) + 1},
	}
	onEachDevice(t, func(t *testing.T, dev *gpu.Device) { wantTerms(t, dev, p, v, 1e-14, terms) })
}

func TestFuncComputesEveryHalfInFloat32(t *testing.T) {
	x := make([]float16.Float16, 1<<16)
	for bits := range x {
		x[bits] = float16.Frombits(uint16(bits))
	}
	onEachDevice(t, func(t *testing.T, dev *gpu.Device) {
		for i, got := range mapped(t, dev, "v * 3 + 1 + 1", noParameters{}, x...) {
			if want := elem.Half(float64(float32(x[i].Float32()*3) + 1 + 1)); got != want && (!got.IsNaN() || !want.IsNaN()) {
				t.Fatalf("bits %#x give %v, want %v", i, got, want)
			}
		}
	})
}

func TestFuncCompilesOnce(t *testing.T) {
	dev, host := emulate(t, emulator.Config{}, engine.Config{})
	mapped(t, dev, "v + p * i", int8(1), 1.0)
	before := host.Stats()
	got := mapped(t, dev, "v + p * i", int8(-2), 1.0, 1)
	if after := host.Stats(); got[1] != -1 || after.Compiles != before.Compiles || after.Loads != before.Loads {
		t.Errorf("got %v, with %d modules more", got, after.Loads-before.Loads)
	}
}

func TestFuncExplainsMistakes(t *testing.T) {
	type parameters struct {
		B [2]int32
		S struct{ X float64 }
	}
	dev, _ := emulate(t, emulator.Config{}, engine.Config{})
	for expression, complaint := range map[string]string{
		" ":        "empty",
		"v + rate": "rate",
		"v * 1i":   "the result is complex",
		"p.B[v]":   "not an integer",
		"p.S.Y":    `has no field "Y"`,
		"p.S":      "not a number",
		"p.S[0]":   "cannot be indexed",
		"p.B[2]":   "outside p.B",
		"p.B[-1]":  "outside p.B",
		"sin(v":    `")" is missing`,
		"v)":       `unexpected ")"`,
		"v = 1":    `unexpected "="`,
		"v; 1":     `unexpected ";"`,
		"i // 2":   `unexpected "//"`,
		"v*(1, 2)": `unexpected ","`,
	} {
		err := errorOf(gpu.NewFunc[float64, parameters](dev, expression))
		_, why, _ := strings.Cut(fmt.Sprint(err), fmt.Sprintf("%q", expression))
		if !errors.Is(err, gpu.ErrCompile) || !strings.Contains(why, complaint) || strings.Contains(why, "\n") {
			t.Errorf("%s: got %v", expression, err)
		}
	}
}

func TestFuncRefusesBadOperands(t *testing.T) {
	dev, _ := emulate(t, emulator.Config{}, engine.Config{})
	other, _ := emulate(t, emulator.Config{}, engine.Config{})
	f, x := must(gpu.NewFunc[float64, int8](dev, "v + p * i")), must(gpu.MakeVector[float64](dev, 2))
	empty, foreign := must(gpu.MakeVector[float64](dev, 0)), must(gpu.MakeVector[float64](other, 2))
	for i, c := range []struct{ got, want error }{
		{f.MapVec(empty, empty, 1), nil},
		{f.MapVec(x, empty, 1), spargo.ErrShape},
		{f.MapVec(x, nil, 1), spargo.ErrData},
		{f.MapVec(foreign, foreign, 1), gpu.ErrOtherDevice},
		{errorOf(f.Map(diag.New([]complex64{1}), 1)), spargo.ErrType},
		{new(gpu.Func[float64, int8]).MapVec(x, x, 1), spargo.ErrData},
		{errorOf(gpu.NewFunc[float64, int8](nil, "v")), gpu.ErrNoDevice},
		{errors.Join(dev.Close(), f.MapVec(x, x, 1)), spargo.ErrClosed},
	} {
		if !errors.Is(c.got, c.want) {
			t.Errorf("call %d: got %v, want %v", i, c.got, c.want)
		}
	}
}

func ExampleNewFunc() {
	dev, err := gpu.Open()
	if err != nil {
		log.Fatal(err)
	}
	defer dev.Close()

	type field struct{ Flux float64 }
	twist, err := gpu.NewFunc[complex128, field](dev, "v * exp(1i * p.Flux * (i - j))")
	if err != nil {
		log.Panic(err)
	}
	for _, flux := range []float64{0, 0.25, 0.5} { // new parameters compile nothing
		h, err := twist.Map(dense.Of([][]float64{{0, 1}, {1, 0}}), field{flux})
		if err != nil {
			log.Panic(err)
		}
		fmt.Println(h)
		h.Close()
	}
}
