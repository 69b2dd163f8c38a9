package reference_test

import (
	"fmt"
	"math"
	"testing"

	"github.com/spargo-la/spargo"
	"github.com/spargo-la/spargo/csr"
	"github.com/spargo-la/spargo/dense"
	"github.com/spargo-la/spargo/diag"
	"github.com/spargo-la/spargo/internal/reference"
	"github.com/spargo-la/spargo/internal/store"
	"github.com/spargo-la/spargo/promote"
)

func Example() {
	e := reference.Kron(reference.Leaf(dense.Of([][]float32{{1, 2}})), reference.Leaf(diag.New([]float64{3, 0})))
	want := reference.Eval(e)
	got, _ := spargo.Eval(e.Matrix())
	fmt.Println(want)
	fmt.Println(want.Check(got))
	// Output:
	// 2×4 float64 CSR { 0,0:3 0,2:6 }
	// <nil>
}

func one[T promote.Element](v T) *reference.Expr { return reference.Leaf(diag.New([]T{v})) }

func TestCheckIsSharp(t *testing.T) {
	exact, rounded := reference.Add(one[float32](1), one[float32](2)), reference.Add(one[float32](0.1), one[float32](0.2))
	inf, sum := math.Inf(1), float32(0.1)+float32(0.2)
	row := func(cells ...complex128) *reference.Expr {
		return reference.FromCells(store.CSR, promote.Float64, 1, 2, cells)
	}
	for name, c := range map[string]struct {
		e, got *reference.Expr
		right  bool
	}{
		"exact":             {exact, one[float32](3), true},
		"exact, a bit off":  {exact, one(math.Nextafter32(3, 4)), false},
		"rounded":           {rounded, one(math.Nextafter32(sum, 1)), true},
		"rounded, far off":  {rounded, one(sum * (1 + 0x1p-20)), false},
		"NaN for a number":  {rounded, one(float32(math.NaN())), false},
		"NaN for Inf":       {one(inf), one(math.NaN()), false},
		"−Inf for Inf":      {one(inf), one(-inf), false},
		"finite for Inf":    {one(complex(inf, 0)), one(1i), false},
		"an imaginary part": {one(1 + 0i), one(1 + 1i), false},
		"type":              {exact, one(3.0), false},
		"kind":              {exact, reference.Fill(promote.Float32, 1, 3), false},
		"position":          {row(1, 0), row(0, 1), false},
		"a dropped zero":    {reference.Scale(0.0, row(1, 0)), row(0, 0), false},
	} {
		if err := reference.Eval(c.e).Check(c.got.Stored); (err == nil) != c.right {
			t.Errorf("%s: Check returned %v", name, err)
		}
	}
}

func TestRoundingCanLeaveThePatternOpen(t *testing.T) {
	almostZero := reference.Sub(reference.Add(one(0.1), one(0.2)), one(0.3))
	if v := reference.Eval(reference.Prune(almostZero, 0)); v != nil {
		t.Errorf("got %v, though some orders give exactly 0", v)
	}
	if v := reference.Eval(reference.Prune(almostZero, 1e-9)); v == nil || len(v.Entries) != 0 {
		t.Errorf("got %v, want no entries", v)
	}
}

func TestReadRefusesBrokenArrays(t *testing.T) {
	for name, spoil := range map[string]func(ptr []int, idx []int32){
		"unsorted":     func(_ []int, idx []int32) { idx[0] = 2 },
		"repeated":     func(_ []int, idx []int32) { idx[0] = 1 },
		"out of range": func(_ []int, idx []int32) { idx[1] = 3 },
		"offsets":      func(ptr []int, _ []int32) { ptr[1] = 1 },
	} {
		ptr, idx := []int{0, 2}, []int32{0, 1}
		m, err := csr.New(1, 3, ptr, idx, []float64{1, 2})
		if err != nil {
			t.Fatal(err)
		}
		spoil(ptr, idx)
		if _, err := reference.Read(m); err == nil {
			t.Errorf("%s: no error", name)
		}
	}
}
