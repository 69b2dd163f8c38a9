package spargo_test

import (
	"errors"
	"math"
	"slices"
	"testing"

	"github.com/x448/float16"

	"github.com/spargo-la/spargo"
	"github.com/spargo-la/spargo/coo"
	"github.com/spargo-la/spargo/csc"
	"github.com/spargo-la/spargo/csr"
	"github.com/spargo-la/spargo/dense"
	"github.com/spargo-la/spargo/diag"
	"github.com/spargo-la/spargo/fill"
)

// The storage kinds promise the same things, so they are tested together.

type stored interface {
	spargo.Matrix
	At(i, j int) float64
}

type compressed interface {
	stored
	NNZ() int
	Raw() (ptr []int, idx []int32, v []float64)
}

// eachCompressed runs a test with csr.New, and with csc.New of the transpose.
func eachCompressed(t *testing.T, test func(*testing.T, func(lines, length int, ptr []int, idx []int32, v []float64) (compressed, error))) {
	t.Run("csr", func(t *testing.T) {
		test(t, func(lines, length int, ptr []int, idx []int32, v []float64) (compressed, error) {
			return csr.New(lines, length, ptr, idx, v)
		})
	})
	t.Run("csc", func(t *testing.T) {
		test(t, func(lines, length int, ptr []int, idx []int32, v []float64) (compressed, error) {
			return csc.New(length, lines, ptr, idx, v)
		})
	})
}

func same[T any](a, b []T) bool { return len(a) == len(b) && &a[0] == &b[0] }

func panics(f func()) (did bool) {
	defer func() { did = recover() != nil }()
	f()
	return false
}

func errOf[T any](_ T, err error) error { return err }

func TestCompressedBorrowsOrCopies(t *testing.T) {
	eachCompressed(t, func(t *testing.T, build func(int, int, []int, []int32, []float64) (compressed, error)) {
		ptr, idx, v := []int{0, 2, 2, 3}, []int32{0, 3, 1}, []float64{1, 0, 3}
		m := must(build(3, 4, ptr, idx, v))
		if p, i, w := m.Raw(); !same(p, ptr) || !same(i, idx) || !same(w, v) || m.NNZ() != 3 {
			t.Errorf("canonical arrays became %v %v %v, or were copied", p, i, w)
		}

		ptr, idx, v = []int{0, 3, 3, 5}, []int32{3, 0, 3, 1, 1}, []float64{1, 2, 4, 8, -8}
		p, i, w := must(build(3, 4, ptr, idx, v)).Raw()
		if !slices.Equal(ptr, []int{0, 3, 3, 5}) || !slices.Equal(idx, []int32{3, 0, 3, 1, 1}) || !slices.Equal(v, []float64{1, 2, 4, 8, -8}) {
			t.Errorf("the arguments became %v %v %v", ptr, idx, v)
		}
		clear(ptr)
		clear(idx)
		clear(v)
		if !slices.Equal(p, []int{0, 2, 2, 3}) || !slices.Equal(i, []int32{0, 3, 1}) || !slices.Equal(w, []float64{2, 5, 0}) {
			t.Errorf("unsorted arrays became %v %v %v", p, i, w)
		}
	})
}

func TestCompressedRefusesBadArrays(t *testing.T) {
	eachCompressed(t, func(t *testing.T, build func(int, int, []int, []int32, []float64) (compressed, error)) {
		for name, c := range map[string]struct {
			ptr []int
			idx []int32
		}{
			"no offsets":        {nil, []int32{0, 1}},
			"too many offsets":  {[]int{0, 1, 2, 2}, []int32{0, 1}},
			"first offset":      {[]int{1, 1, 2}, []int32{0, 1}},
			"last offset":       {[]int{0, 1, 1}, []int32{0, 1}},
			"offset too large":  {[]int{0, 3, 2}, []int32{0, 1}},
			"negative offset":   {[]int{0, -1, 2}, []int32{0, 1}},
			"too few indices":   {[]int{0, 1, 2}, []int32{0}},
			"index too large":   {[]int{0, 1, 2}, []int32{0, 3}},
			"negative index":    {[]int{0, 1, 2}, []int32{-1, 0}},
			"bad and misplaced": {[]int{0, 2, 2}, []int32{3, 0}},
		} {
			if _, err := build(2, 3, c.ptr, c.idx, []float64{1, 2}); !errors.Is(err, spargo.ErrData) {
				t.Errorf("%s: got %v", name, err)
			}
		}
	})
}

func TestOtherKindsRefuseBadArrays(t *testing.T) {
	one := []float64{1}
	for name, err := range map[string]error{
		"rows":            errOf(coo.New(2, 3, nil, []int32{0}, one)),
		"columns":         errOf(coo.New(2, 3, []int32{0}, []int32{0, 1}, one)),
		"row too large":   errOf(coo.New(2, 3, []int32{2}, []int32{0}, one)),
		"negative column": errOf(coo.New(2, 3, []int32{0}, []int32{-1}, one)),
		"cells":           errOf(dense.New(2, 3, one)),
	} {
		if !errors.Is(err, spargo.ErrData) {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestConstructorsCheckSizes(t *testing.T) {
	for cols, want := range map[int]error{-1: spargo.ErrShape, math.MaxInt32 + 1: spargo.ErrTooLarge, 0: nil, math.MaxInt32: nil} {
		for name, err := range map[string]error{
			"coo":         errOf(coo.New[float32](0, cols, nil, nil, nil)),
			"builder":     errOf(coo.NewBuilder[float32](0, cols).Matrix()),
			"csr":         errOf(csr.New[float32](0, cols, []int{0}, nil, nil)),
			"csc":         errOf(csc.New[float32](cols, 0, []int{0}, nil, nil)),
			"dense":       errOf(dense.New[float32](0, cols, nil)),
			"Banded":      errOf(csr.Banded(0, cols, []int{0}, [][]float32{{}})),
			"ConstBanded": errOf(csr.ConstBanded(0, cols, []int{0}, []float32{1})),
		} {
			if !errors.Is(err, want) {
				t.Errorf("%s with size %d: got %v, want %v", name, cols, err, want)
			}
		}
	}
}

func TestOtherKindsBorrow(t *testing.T) {
	i, j, v := []int32{1, 0, 1}, []int32{1, 0, 1}, []float64{1, 2, 3}
	if gotI, gotJ, gotV := must(coo.New(2, 2, i, j, v)).Raw(); !same(gotI, i) || !same(gotJ, j) || !same(gotV, v) {
		t.Error("coo.New copied")
	}
	if !same(must(dense.New(1, 3, v)).Raw(), v) || !same(diag.New(v).Raw(), v) {
		t.Error("dense.New or diag.New copied")
	}
	literal := dense.Of([][]float64{v})
	if clear(v); !slices.Equal(literal.Raw(), []float64{1, 2, 3}) {
		t.Error("dense.Of borrowed")
	}
}

func TestWithValuesSharesThePattern(t *testing.T) {
	old, v := dense.Of([][]float64{{1, 0}, {2, 3}}), []float64{4, 5, 6}
	r, c, o := must(spargo.ToCSR[float64](old)), must(spargo.ToCSC[float64](old)), must(spargo.ToCOO[float64](old))
	for _, pair := range [][2]compressed{{r, must(r.WithValues(v))}, {c, must(c.WithValues(v))}} {
		ptr, idx, _ := pair[0].Raw()
		if p, i, w := pair[1].Raw(); !same(p, ptr) || !same(i, idx) || !same(w, v) || pair[0].At(1, 1) != 3 {
			t.Errorf("%T copied, or changed the original", pair[0])
		}
	}
	rows, cols, _ := o.Raw()
	if i, j, w := must(o.WithValues(v)).Raw(); !same(i, rows) || !same(j, cols) || !same(w, v) || o.At(1, 1) != 3 {
		t.Error("COO copied, or changed the original")
	}
	for _, err := range []error{errOf(r.WithValues(nil)), errOf(c.WithValues(v[:2])), errOf(o.WithValues(append(v, 7)))} {
		if !errors.Is(err, spargo.ErrData) {
			t.Errorf("a wrong length: got %v", err)
		}
	}
}

func TestAt(t *testing.T) {
	check := func(m stored, want [][]float64) {
		for i, row := range want {
			for j, v := range row {
				if got := m.At(i, j); got != v {
					t.Errorf("%T at (%d, %d) is %v, want %v", m, i, j, got, v)
				}
			}
		}
		for _, at := range [][2]int{{-1, 0}, {0, -1}, {len(want), 0}, {0, len(want[0])}} {
			if !panics(func() { m.At(at[0], at[1]) }) {
				t.Errorf("%T at %v did not panic", m, at)
			}
		}
	}
	cells := [][]float64{{0, 1, 0}, {2, 0, 3}}
	d := dense.Of(cells)
	duplicates := must(coo.New(2, 3, []int32{1, 0, 1, 1}, []int32{2, 1, 0, 2}, []float64{5, 1, 2, -2}))
	for _, m := range []stored{d, duplicates, must(spargo.ToCSR[float64](d)), must(spargo.ToCSC[float64](d))} {
		check(m, cells)
	}
	check(diag.New([]float64{1, 2}), [][]float64{{1, 0}, {0, 2}})
}

func TestHalfDuplicatesAreRoundedOnce(t *testing.T) {
	h, zeros := float16.Fromfloat32, []int32{0, 0, 0}
	v := []float16.Float16{h(2048), h(1), h(1)}
	a, b := must(coo.New(1, 1, zeros, zeros, v)).At(0, 0), must(csr.New(1, 1, []int{0, 3}, zeros, v)).At(0, 0)
	if a != h(2050) || b != h(2050) {
		t.Errorf("COO has %v and CSR %v, want 2050", a, b)
	}
}

func TestBadLiteralsPanic(t *testing.T) {
	for name, f := range map[string]func(){
		"ragged":   func() { dense.Of([][]float64{{1, 2}, {3}}) },
		"Diag":     func() { fill.Diag(-1, 1.0) },
		"Identity": func() { fill.Identity(-1) },
		"Zero":     func() { fill.Zero(1, -1) },
	} {
		if !panics(f) {
			t.Errorf("%s did not panic", name)
		}
	}
}
