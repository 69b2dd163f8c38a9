package spargo_test

import (
	"errors"
	"fmt"
	"reflect"
	"runtime"
	"slices"
	"sync/atomic"
	"testing"

	"github.com/x448/float16"

	"github.com/spargo-la/spargo"
	"github.com/spargo-la/spargo/coo"
	"github.com/spargo-la/spargo/csc"
	"github.com/spargo-la/spargo/csr"
	"github.com/spargo-la/spargo/dense"
	"github.com/spargo-la/spargo/diag"
	"github.com/spargo-la/spargo/fill"
	"github.com/spargo-la/spargo/promote"
)

func label(i, j int, v float64) float64 { return v + float64(100*i+10*j) }

func wantMapped(t *testing.T, m spargo.Matrix, want ...float64) {
	t.Helper()
	rows, cols := m.Dims()
	cells, got := must(spargo.ToDense[float64](m)), make([]float64, rows*cols)
	for e := range got {
		got[e] = cells.At(e/cols, e%cols)
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestMapKeepsTheKind(t *testing.T) {
	cells := dense.Of([][]float32{{0, 1, 2}, {3, 0, 0}})
	byColumn := must(spargo.ToCSC[float32](cells))
	repeated := must(coo.New(2, 3, []int32{1, 0, 0, 1}, []int32{0, 2, 1, 0}, []float32{1, 2, 1, 2}))
	sparse := []float64{0, 11, 22, 103, 0, 0}
	for name, c := range map[string]struct {
		m, kind spargo.Matrix
		want    []float64
	}{
		"dense":      {cells, &dense.Matrix[float64]{}, []float64{0, 11, 22, 103, 110, 120}},
		"CSR":        {must(spargo.ToCSR[float32](cells)), &csr.Matrix[float64]{}, sparse},
		"CSC":        {byColumn, &csc.Matrix[float64]{}, sparse},
		"duplicates": {repeated, &coo.Matrix[float64]{}, sparse},
		"transpose":  {spargo.Transpose(byColumn), &csc.Matrix[float64]{}, []float64{0, 13, 101, 0, 202, 0}},
		"sum":        {spargo.Sub(repeated, byColumn), &csr.Matrix[float64]{}, []float64{0, 10, 20, 100, 0, 0}},
		"diagonal":   {diag.New([]float64{1, 0}), &diag.Matrix[float64]{}, []float64{1, 0, 0, 110}},
		"identity":   {fill.Identity(2), &diag.Matrix[float64]{}, []float64{1, 0, 0, 111}},
		"zero":       {fill.Zero(1, 2), &fill.Matrix{}, []float64{0, 0}},
		"empty":      {must(dense.New[float64](3, 0, nil)), &dense.Matrix[float64]{}, nil},
	} {
		t.Run(name, func(t *testing.T) {
			got := must(spargo.Map(c.m, label))
			if reflect.TypeOf(got) != reflect.TypeOf(c.kind) || got.Type() != promote.Float64 {
				t.Errorf("got a %T of %v", got, got.Type())
			}
			wantMapped(t, got, c.want...)
		})
	}
}

func TestMapSharesThePattern(t *testing.T) {
	a := ones(2, 2)
	ptr, idx, v := a.Raw()
	gotPtr, gotIdx, _ := must(spargo.Map(a, label)).(*csr.Matrix[float64]).Raw()
	if !same(ptr, gotPtr) || !same(idx, gotIdx) || !slices.Equal(v, []float64{1, 1, 1, 1}) {
		t.Errorf("the pattern was copied, or the operand changed to %v", v)
	}
	// New values follow the triplets' order, which shows that it was kept.
	unsorted := must(coo.New(1, 2, []int32{0, 0}, []int32{1, 0}, []float64{1, 1}))
	wantMapped(t, must(must(spargo.Map(unsorted, label)).(*coo.Matrix[float64]).WithValues([]float64{5, 6})), 6, 5)
}

func TestMapSumsHalfDuplicatesInFloat32(t *testing.T) {
	h, zeros := float16.Fromfloat32, []int32{0, 0, 0}
	m := must(coo.New(1, 1, zeros, zeros, []float16.Float16{h(2048), h(1), h(1)}))
	wantMapped(t, must(spargo.Map(m, func(_, _ int, v float16.Float16) float16.Float16 { return h(-v.Float32()) })), -2050)
}

func TestMapSplitsRowsBetweenCores(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(4))
	const rows, cols = 7, 20_001
	v := slices.Repeat([]float64{1}, rows*cols)
	clear(v[2*cols : 4*cols])
	cells := must(dense.New(rows, cols, v))
	for _, m := range []spargo.Matrix{cells, must(spargo.ToCSR[float64](cells)), must(spargo.ToCSC[float64](cells))} {
		got := must(spargo.ToDense[float64](must(spargo.Map(m, func(i, j int, v float64) float64 { return v * float64(i*cols+j) }))))
		for e := range v {
			if g := got.At(e/cols, e%cols); g != v[e]*float64(e) {
				t.Fatalf("%T: cell %d is %v", m, e, g)
			}
		}
	}
}

func TestMapPanicsOnTheCallersGoroutine(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(4))
	var calls atomic.Int32
	defer func() {
		if r := recover(); r != "from f" {
			t.Errorf("recovered %v", r)
		}
	}()
	x := make([]float64, 1<<17)
	t.Error(spargo.MapVec(x, x, func(int, float64) float64 {
		for calls.Add(1); calls.Load() < 2; { // until a second goroutine is here too
			runtime.Gosched()
		}
		panic("from f")
	}))
}

func TestMapRefusesBadOperands(t *testing.T) {
	x, keep := make([]float64, 4), func(_ int, v float64) float64 { return v }
	for i, c := range []struct{ got, want error }{
		{errOf(spargo.Map(diag.New([]complex64{1}), label)), spargo.ErrType},
		{errOf(spargo.Map(spargo.Add(ones(1, 2), ones(2, 1)), label)), spargo.ErrShape},
		{errOf(spargo.Map(fill.Identity(1<<40), label)), spargo.ErrTooLarge},
		{errOf(spargo.Map(nil, label)), spargo.ErrData},
		{errOf(spargo.Map[float64](ones(1, 1), nil)), spargo.ErrData},
		{spargo.MapVec(x, x, nil), spargo.ErrData},
		{spargo.MapVec(x[:1], x[2:], keep), spargo.ErrShape},
		{spargo.MapVec(x[1:], x[:3], keep), spargo.ErrAlias},
		{spargo.MapVec(x[:2], x[2:], keep), nil},
		{spargo.MapVec(nil, x[:0], keep), nil},
	} {
		if !errors.Is(c.got, c.want) {
			t.Errorf("call %d: got %v, want %v", i, c.got, c.want)
		}
	}
}

func ExampleMap() {
	a, _ := spargo.ToCSR[float64](dense.Of([][]float64{{1, 0}, {2, 3}}))
	m, err := spargo.Map(a, func(i, j int, v complex128) complex128 { return v * complex(1, float64(i-j)) })
	if err != nil {
		panic(err)
	}
	fmt.Println(m.(*csr.Matrix[complex128]).Raw())
	// Output: [0 1 3] [0 0 1] [(1+0i) (2+2i) (3+0i)]
}

func ExampleMapVec() {
	x := []float64{1, 2, 3}
	err := spargo.MapVec(x, x, func(i int, v float64) float64 { return v*v + float64(i) })
	fmt.Println(x, err)
	// Output: [1 5 11] <nil>
}
