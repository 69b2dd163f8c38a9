package spargo_test

import (
	"errors"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/x448/float16"

	"github.com/spargo-la/spargo"
	"github.com/spargo-la/spargo/csr"
	"github.com/spargo-la/spargo/dense"
	"github.com/spargo-la/spargo/diag"
	"github.com/spargo-la/spargo/fill"
	"github.com/spargo-la/spargo/kron"
	"github.com/spargo-la/spargo/promote"
)

// The algebra itself is tested by internal/conformance. These are the parts
// that only the CPU's API has, and expressions too long for the reference.

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func ones(rows, cols int) *csr.Matrix[float64] {
	return must(spargo.ToCSR[float64](must(dense.New(rows, cols, slices.Repeat([]float64{1}, rows*cols)))))
}

// wantCells checks m, which has two columns, both assembled and applied.
func wantCells(t *testing.T, m spargo.Matrix, want ...float64) {
	t.Helper()
	identity, direct, prepared := []float64{1, 0, 0, 1}, make([]float64, len(want)), make([]float64, len(want))
	op := must(spargo.Prepare[float64](m))
	if rows, cols := op.Dims(); rows*cols != len(want) || cols != 2 {
		t.Fatalf("the operator is %d×%d", rows, cols)
	}
	if err := errors.Join(spargo.MulBlock(direct, m, identity, 2), op.Update(m), op.MulBlock(prepared, identity, 2)); err != nil {
		t.Fatal(err)
	}
	for name, got := range map[string][]float64{"ToDense": must(spargo.ToDense[float64](m)).Raw(), "MulBlock": direct, "Prepare": prepared} {
		if !slices.Equal(got, want) {
			t.Errorf("%s gives %v, want %v", name, got, want)
		}
	}
}

func allocated(work func()) uint64 {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	work()
	runtime.ReadMemStats(&after)
	return after.TotalAlloc - before.TotalAlloc
}

func TestSumBuiltInALoop(t *testing.T) {
	var sum spargo.Matrix = fill.Zero(2, 2)
	a := ones(2, 2)
	for i := range 10_000 {
		sum = spargo.Sub(spargo.Add(sum, spargo.Scale(i, a)), fill.Identity(2))
	}
	const total = 10_000 * 9_999 / 2
	wantCells(t, sum, total-10_000, total, total, total-10_000)
}

// Walked as trees, these would take 2⁶⁰ steps.
func TestSharedNodesAreComputedOnce(t *testing.T) {
	swap := must(spargo.ToCSR[float64](dense.Of([][]float64{{0, 1}, {1, 0}})))
	deep := func(m spargo.Matrix, level func(m spargo.Matrix) spargo.Matrix) spargo.Matrix {
		for range 60 {
			m = level(m)
		}
		return m
	}
	double := func(m spargo.Matrix) spargo.Matrix { return spargo.Add(m, spargo.Scale(1, spargo.Transpose(m))) }
	wantCells(t, deep(swap, double), 0, 1<<60, 1<<60, 0)
	wantCells(t, deep(swap, func(m spargo.Matrix) spargo.Matrix { return spargo.Mul(m, m) }), 1, 0, 0, 1)
	one := deep(diag.New([]float64{-1}), func(m spargo.Matrix) spargo.Matrix { return kron.Product(m, spargo.Scale(1, m)) })
	wantCells(t, kron.Product(one, swap), 0, 1, 1, 0)

	// Update compares the old expression with a new one, node by node.
	if err := must(spargo.Prepare[float64](deep(swap, double))).Update(deep(swap, double)); err != nil {
		t.Error(err)
	}
}

func TestExpressionsCopyTheirArguments(t *testing.T) {
	args, dims := []spargo.Matrix{diag.New([]float64{1, 2}), diag.New([]float64{3, 4})}, []int{1, 2}
	sum, product, embedded := spargo.Add(args...), spargo.Mul(args...), kron.Embed(dims, 1, args[0])
	kronProduct, kronSum := kron.Product(args[:1]...), kron.Sum(args[:1]...)
	clear(args)
	clear(dims)
	wantCells(t, sum, 4, 0, 0, 6)
	wantCells(t, product, 3, 0, 0, 8)
	for _, m := range []spargo.Matrix{embedded, kronProduct, kronSum} {
		wantCells(t, m, 1, 0, 0, 2)
	}
}

func TestScalarsAreNeutral(t *testing.T) {
	type seconds float64
	h := fill.Diag(1, float16.Fromfloat32(1))
	for _, c := range []struct {
		m     spargo.Matrix
		typ   promote.Type
		value complex128
	}{
		{spargo.Scale(2, h), promote.Float16, 2},
		{spargo.Scale(int32(-2), h), promote.Float16, -2},
		{spargo.Scale(seconds(0.5), h), promote.Float16, 0.5},
		{spargo.Scale(2+0i, h), promote.Complex64, 2},
		{spargo.Scale(float32(0.5), fill.Identity(1)), promote.Neutral, 0.5},
		{spargo.Scale(0.1i, fill.Identity(1)), promote.NeutralComplex, 0.1i},
	} {
		if got := must(spargo.Eval(c.m)).(*fill.Matrix); got.Type() != c.typ || got.Value() != c.value {
			t.Errorf("got %v %v, want %v %v", got.Type(), got.Value(), c.typ, c.value)
		}
	}
}

func TestOverlappingOutput(t *testing.T) {
	v := []float64{1, 2, 3, 4}
	d, other := diag.New(v[:2]), []float64{5, 6}
	op := must(spargo.Prepare[float64](d))
	for name, err := range map[string]error{
		"part of x":           spargo.MulVec(v[:2], ones(2, 2), v[1:3]),
		"part of x, prepared": must(spargo.Prepare[float64](ones(2, 2))).MulVecAdd(v[1:3], 2, v[:2], 1),
		"an operand":          spargo.MulVec(v[1:3], kron.Product(fill.Identity(1), d), other),
		"a prepared operand":  op.MulVec(v[1:3], other),
	} {
		if !errors.Is(err, spargo.ErrAlias) {
			t.Errorf("y overlaps %s: got %v", name, err)
		}
	}
	if err := op.MulVec(v[2:], v[:2]); err != nil || !slices.Equal(v, []float64{1, 2, 1, 4}) {
		t.Errorf("neighbouring slices: got %v, %v", v, err)
	}
}

func TestSetMemoryLimit(t *testing.T) {
	const limit = 1 << 20
	column, row := ones(2000, 1), ones(1, 2000)
	tall, blocks := ones(2000, 100), must(spargo.Eval(kron.Product(fill.Identity(100), ones(1, 20))))
	machine := spargo.SetMemoryLimit(limit)
	defer spargo.SetMemoryLimit(0)
	for name, work := range map[string]func() (any, error){
		"kron":     func() (any, error) { return spargo.Eval(kron.Product(column, row)) },
		"product":  func() (any, error) { return spargo.Eval(spargo.Mul(column, row)) },
		"counted":  func() (any, error) { return spargo.Eval(spargo.Mul(tall, blocks)) },
		"dense":    func() (any, error) { return spargo.ToDense[float64](fill.Zero(2000, 2000)) },
		"identity": func() (any, error) { return spargo.ToCSR[float64](fill.Identity(1 << 22)) },
		"banded":   func() (any, error) { return csr.ConstBanded(1<<22, 1<<22, []int{0}, []float64{1}) },
	} {
		var err error
		if bytes := allocated(func() { _, err = work() }); !errors.Is(err, spargo.ErrTooLarge) || bytes > limit {
			t.Errorf("%s: got %v after allocating %d bytes", name, err, bytes)
		}
	}
	if got := must(spargo.ToDense[float64](spargo.Mul(row, column))).At(0, 0); got != 2000 {
		t.Errorf("a small result is %v, want 2000", got)
	}
	if set, restored := spargo.SetMemoryLimit(0), spargo.SetMemoryLimit(0); set != limit || restored != machine {
		t.Errorf("the limits were %d and %d, want %d and %d", set, restored, limit, machine)
	}
}

func TestWorkspaceFollowsTheResult(t *testing.T) {
	a := ones(600, 600)
	if bytes := allocated(func() { must(spargo.Eval(spargo.Mul(a, a))) }); bytes > 2*12*600*600 {
		t.Errorf("the square of 600×600 ones took %d bytes, over twice its size", bytes)
	}
}

func TestNarrowMatrixStaysNarrow(t *testing.T) {
	a := must(spargo.Eval(spargo.Convert(spargo.Transpose(must(spargo.ToCSC[float64](ones(300, 300)))), promote.Float16)))
	for _, m := range []spargo.Matrix{a, spargo.Scale(2i, spargo.Adjoint(a))} {
		if text := must(spargo.Prepare[complex128](m)).Explain(); !strings.Contains(text, "300×300 float16") {
			t.Errorf("the operator is\n%s", text)
		}
	}
}

func TestNewScalarsFormNothing(t *testing.T) {
	a, b := ones(20, 20), dense.Of([][]float64{{0, 1}, {1, 0}})
	h := func(f float64) spargo.Matrix {
		return spargo.Add(kron.Product(a, b, a), spargo.Scale(f, kron.Product(b, a, a)), kron.Product(a, a, spargo.Scale(f, b)))
	}
	op := must(spargo.Prepare[float64](h(1)))
	for _, f := range []float64{2, 0, -1} {
		var err error
		if bytes := allocated(func() { err = op.Update(h(f)) }); err != nil || bytes > 400*400 {
			t.Errorf("f = %v: got %v after allocating %d bytes", f, err, bytes)
		}
	}
}

func TestGoroutinesShareAnExpression(t *testing.T) {
	a := ones(2, 2)
	m := spargo.Add(spargo.Mul(a, spargo.Transpose(a)), kron.Sum(a))
	var wg sync.WaitGroup
	for range 8 {
		wg.Go(func() { wantCells(t, m, 3, 3, 3, 3) })
	}
	wg.Wait()
}
