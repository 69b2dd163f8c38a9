package simd

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"math/cmplx"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/x448/float16"

	"github.com/spargo-la/spargo/internal/elem"
	"github.com/spargo-la/spargo/internal/fault"
	"github.com/spargo-la/spargo/internal/par"
	"github.com/spargo-la/spargo/internal/store"
	"github.com/spargo-la/spargo/promote"
)

var allTypes = []promote.Type{promote.Float16, promote.Float32, promote.Float64, promote.Complex64, promote.Complex128}

// onEachLevel runs a test on each level that the processor has.
func onEachLevel(t *testing.T, test func(t *testing.T)) {
	defer func(best Level) { Active = best }(Active)
	for level := range Active + 1 {
		Active = level
		t.Run(level.String(), test)
	}
}

// forEachTypes runs a test on each type of matrix, with each type of vectors that holds it.
func forEachTypes(t *testing.T, test func(t *testing.T, s source, matrix, vectors promote.Type)) {
	for _, matrix := range allTypes {
		for _, vectors := range allTypes[1:] {
			if elem.Holds(vectors, matrix) {
				t.Run(fmt.Sprint(matrix, "×", vectors), func(t *testing.T) {
					onEachLevel(t, func(t *testing.T) { test(t, source{rand.New(rand.NewPCG(1, 2))}, matrix, vectors) })
				})
			}
		}
	}
}

// source draws small whole numbers, whose sums are exact in any order.
type source struct{ *rand.Rand }

// numbers draws n values, of which about the given share is not finite.
func (s source) numbers(n int, t promote.Type, wild float64) []complex128 {
	part := func() float64 {
		if s.Float64() < wild {
			return []float64{math.NaN(), math.Inf(1), math.Inf(-1)}[s.IntN(3)]
		}
		return float64(s.IntN(9) - 4)
	}
	v := make([]complex128, n)
	for i := range v {
		v[i] = elem.Round(complex(part(), part()), t)
	}
	return v
}

// sample is a matrix whose diagonals are whole or have holes, and are constant or not.
type sample struct {
	ptr []int
	idx []int32
	val []complex128
}

func (s source) sample(rows, cols int, t promote.Type, wild float64) sample {
	type diagonal struct {
		offset int
		filled float64
		values []complex128
	}
	var diagonals []diagonal
	for _, at := range slices.Sorted(slices.Values(s.Perm(rows + cols)[:s.IntN(min(rows+cols, 24))])) {
		diagonals = append(diagonals, diagonal{at - rows, []float64{1, 1, 0.6, 0.1}[s.IntN(4)], s.numbers([]int{1, 8, rows}[s.IntN(3)], t, wild)})
	}
	m := sample{ptr: []int{0}}
	for i := range rows {
		for _, d := range diagonals {
			if j := i + d.offset; j >= 0 && j < cols && s.Float64() < d.filled {
				m.idx, m.val = append(m.idx, int32(j)), append(m.val, d.values[i%len(d.values)])
			}
		}
		m.ptr = append(m.ptr, len(m.idx))
	}
	return m
}

func (m sample) csr(t *testing.T, cols int, typ promote.Type) *store.Matrix {
	return &store.Matrix{Kind: store.CSR, Type: typ, Rows: len(m.ptr) - 1, Cols: cols, Len: len(m.idx),
		Ptr: fenced(t, store.Host(m.ptr), true), Idx: fenced(t, store.Host(m.idx), true), Val: fenced(t, encode(m.val, typ), true)}
}

func encode(v []complex128, t promote.Type) store.Array {
	return map[promote.Type]func([]complex128) store.Array{promote.Float16: encodeAs[float16.Float16], promote.Float32: encodeAs[float32],
		promote.Float64: encodeAs[float64], promote.Complex64: encodeAs[complex64], promote.Complex128: encodeAs[complex128]}[t](v)
}

func encodeAs[T promote.Element](v []complex128) store.Array {
	out := make([]T, len(v))
	for i, c := range v {
		out[i] = elem.Narrow[T](c)
	}
	return store.Host(out)
}

// reals returns the real numbers in an array of vectors.
func reals(a store.Array, t promote.Type) (v []float64) {
	if t.Real() == promote.Float64 {
		return store.View[float64](a)
	}
	for _, f := range store.View[float32](a) {
		v = append(v, float64(f))
	}
	return v
}

func same(a, b float64) bool { return a == b || math.IsNaN(a) && math.IsNaN(b) }

// times is the product of a stored value with one of a vector.
func times(v, x complex128, isComplex bool) complex128 {
	if isComplex {
		return v * x
	}
	return complex(real(v)*real(x), real(v)*imag(x))
}

// check compares rows lo to hi of a product with the definition. Its arrays end,
// or else start, at a page that cannot be read.
func (s source) check(t *testing.T, m sample, a *store.Matrix, p Product, lo, hi int, wild float64) {
	t.Helper()
	x, y := s.numbers((a.Cols-1)*p.Stride+p.Width, p.Type, wild), s.numbers((hi-lo)*p.Width, p.Type, 0)
	want := make([]complex128, len(y))
	for at := range y {
		var sum complex128
		for i, e := lo+at/p.Width, m.ptr[lo+at/p.Width]; e < m.ptr[i+1]; e++ {
			sum += times(m.val[e], x[int(m.idx[e])*p.Stride+at%p.Width], a.Type.IsComplex())
		}
		want[at] = times(p.Alpha, sum, imag(p.Alpha) != 0) + times(complex(p.Beta, 0), y[at], false)
		if p.Beta == 0 {
			y[at] = cmplx.NaN()
		}
	}
	got := fenced(t, encode(y, p.Type), s.IntN(2) == 0)
	p.X, p.Y = store.View[byte](fenced(t, encode(x, p.Type), s.IntN(2) == 0)), store.View[byte](got)
	if !p.Rows(a, lo, hi) || !slices.EqualFunc(reals(got, p.Type), reals(encode(want, p.Type), p.Type), same) {
		t.Fatalf("rows %d to %d of a %v, width %d, stride %d, alpha %v, beta %v:\ngot  %v\nwant %v",
			lo, hi, a, p.Width, p.Stride, p.Alpha, p.Beta, reals(got, p.Type), want)
	}
}

func (s source) product(t promote.Type, width int) Product {
	return Product{Type: t, Width: width, Stride: width, Stream: s.IntN(2) == 0,
		Alpha: elem.Round([]complex128{1, -2, 1 + 2i}[s.IntN(3)], t), Beta: []float64{0, math.Copysign(0, -1), 1, -3}[s.IntN(4)]}
}

func TestProductsFollowTheDefinition(t *testing.T) {
	defer func(grain int) { par.Grain = grain }(par.Grain)
	par.Grain = 64
	forEachTypes(t, func(t *testing.T, s source, matrix, vectors promote.Type) {
		for round := range 100 {
			rows, cols, wild := 1+s.IntN(150), 1+s.IntN(150), []float64{0, 0.03}[round%2]
			width := []int{1, 1, 1, 2, 3 + s.IntN(14), 8 << s.IntN(3), 1 + s.IntN(40), 1 + s.IntN(300)}[round/2%8]
			m := s.sample(rows, cols, matrix, wild)
			a, lo := m.csr(t, cols, matrix), s.IntN(rows)/SliceRows*SliceRows
			hi := []int{rows, lo + 1 + s.IntN(rows-lo)}[s.IntN(2)]
			if width > 40 {
				hi = min(hi, lo+3)
			}
			sliced := Pack(a, math.MaxInt)
			for _, array := range sliced.Arrays() {
				*array = fenced(t, *array, true)
			}
			s.check(t, m, sliced, s.product(vectors, width), lo, hi, wild)
			p := s.product(vectors, width)
			p.Stride += s.IntN(2) * s.IntN(3)
			s.check(t, m, a, p, lo+s.IntN(hi-lo), hi, wild)
		}
	})
}

func TestUprightSlotsFollowTheDefinition(t *testing.T) {
	forEachTypes(t, func(t *testing.T, s source, matrix, vectors promote.Type) {
		for round := range 40 {
			rows, cols, wild := 1+s.IntN(100), 8+s.IntN(100), []float64{0, 0.03}[round%2]
			h, filled, values := new(hubs), make([]float64, cols), make([][]complex128, cols)
			for n, j := range s.Perm(cols) {
				if values[j] = s.numbers([]int{1, rows}[s.IntN(2)], matrix, wild); n < 4 {
					h.add(int32(j))
					filled[j] = []float64{1, 0.5, 0.05}[s.IntN(3)]
				}
			}
			m := sample{ptr: []int{0}}
			for i := range rows {
				for j := range cols {
					if j == i || s.Float64() < filled[j] {
						m.idx, m.val = append(m.idx, int32(j)), append(m.val, values[j][i%len(values[j])])
					}
				}
				m.ptr = append(m.ptr, len(m.idx))
			}
			sliced := packers[elem.Size(matrix)](m.csr(t, cols, matrix), h, 5*(rows/SliceRows+1))
			width := []int{1, 1, 2, 3 + s.IntN(70)}[round/2%4]
			s.check(t, m, sliced, s.product(vectors, width), s.IntN(rows)/SliceRows*SliceRows, rows, wild)
		}
	})
}

// Rows with far-flung columns are read ahead, but never past the last.
func TestScatteredColumns(t *testing.T) {
	onEachLevel(t, func(t *testing.T) {
		s := source{rand.New(rand.NewPCG(3, 4))}
		for _, width := range []int{1, 5} {
			cols, m := 1<<17/width+1, sample{ptr: []int{0}}
			for range 100 {
				for j := s.IntN(cols); j < cols; j += 1 + s.IntN(cols/8) {
					m.idx = append(m.idx, int32(j))
				}
				m.ptr = append(m.ptr, len(m.idx))
			}
			m.val = s.numbers(len(m.idx), promote.Float64, 0)
			for _, hi := range []int{60, 100} {
				s.check(t, m, m.csr(t, cols, promote.Float64), s.product(promote.Float64, width), 3, hi, 0)
			}
		}
	})
}

func TestChangedIndicesAreRefused(t *testing.T) {
	changes := []func(m sample){
		func(m sample) { m.idx[2] = 5 }, func(m sample) { m.idx[0] = -1 }, func(m sample) { m.idx[5] = math.MaxInt32 - 1 },
		func(m sample) { m.ptr[0] = -1 }, func(m sample) { m.ptr[1] = 1 << 30 }, func(m sample) { m.ptr[2] = 7 },
	}
	forEachTypes(t, func(t *testing.T, s source, matrix, vectors promote.Type) {
		for i, change := range changes {
			m := sample{[]int{0, 5, 6}, []int32{0, 1, 2, 3, 4, 2}, s.numbers(6, matrix, 0)}
			change(m)
			a := m.csr(t, 5, matrix)
			for _, width := range []int{1, 2, 9} {
				p := s.product(vectors, width)
				p.X, p.Y = make([]byte, 5*width*elem.Size(vectors)), make([]byte, 2*width*elem.Size(vectors))
				if p.Rows(a, 0, 2) {
					t.Errorf("change %d went unseen at width %d", i, width)
				}
			}
			err := func() (err error) {
				defer fault.Catch(&err)
				Pack(a, math.MaxInt)
				return nil
			}()
			if !errors.Is(err, fault.ErrData) {
				t.Errorf("change %d: Pack gave %v", i, err)
			}
		}
	})
}

func bidiagonal(rows int, value func(e int) complex128) (m sample) {
	m.ptr = []int{0}
	for i := range rows {
		m.idx, m.val = append(m.idx, int32(i), int32(i+1)), append(m.val, value(2*i), value(2*i+1))
		m.ptr = append(m.ptr, len(m.idx))
	}
	return m
}

func TestPackCountsSlotsAndSharesRepeats(t *testing.T) {
	const count = 1 << 10
	a := bidiagonal(count*SliceRows, func(e int) complex128 { return complex(float64(e%2), 0) }).csr(t, count*SliceRows+1, promote.Float64)
	if Pack(a, 2*count-1) != nil {
		t.Error("Pack took more slots than it may")
	}
	if size := Bytes(Pack(a, 2*count)); size > 20*count {
		t.Errorf("%d equal slices take %d bytes", count, size)
	}
}

func TestOnlyHopelessMatricesGoUntried(t *testing.T) {
	const n = 1 << 15
	s := source{rand.New(rand.NewPCG(1, 2))}
	for name, c := range map[string]struct {
		scatteredRows int
		hopeless      bool
	}{"banded": {0, false}, "a scattered part": {n / 16, false}, "scattered": {n, true}} {
		m := sample{ptr: []int{0}}
		for i := range n {
			first := i
			if i < c.scatteredRows {
				first = s.IntN(n)
			}
			for j := range 3 {
				m.idx = append(m.idx, int32(first+j))
			}
			m.ptr = append(m.ptr, len(m.idx))
		}
		m.val = make([]complex128, len(m.idx))
		a := m.csr(t, n+2, promote.Float64)
		h, most := findHubs(a), a.Len/5
		if sampled, packed := isHopeless(a, h, most), pack[uint64](a, h, most) == nil; sampled != c.hopeless || packed != c.hopeless {
			t.Errorf("%s: hopeless is %v by the sample, and %v by packing", name, sampled, packed)
		}
	}
}

func TestPackTellsZerosApart(t *testing.T) {
	a := bidiagonal(2, func(e int) complex128 { return complex(math.Copysign(0, float64(e-2)), 0) }).csr(t, 3, promote.Float64)
	negative := math.Copysign(0, -1)
	if got := store.View[byte](Pack(a, 2).Val); !bytes.HasPrefix(got, store.View[byte](store.Host([]float64{negative, 0, negative, 0}))) {
		t.Errorf("the values are %v", got)
	}
}

func TestRanksCountSmallerKeys(t *testing.T) {
	onEachLevel(t, func(t *testing.T) {
		s, r := source{rand.New(rand.NewPCG(1, 2))}, new(Ranking)
		for round := range 20 * MostKeys {
			keys, want := r.Keys[:round%(MostKeys+1)], uint64(0)
			for i := range keys {
				keys[i] = math.MaxInt32 - 1 - s.Int32N([]int32{3, 100, math.MaxInt32}[round%3])
			}
			sorted, got := slices.Sorted(slices.Values(keys)), r.Rank(len(keys))
			for i, key := range keys {
				rank := slices.Index(sorted, key)
				if want |= 1 << rank; int(r.Ranks[i]) != rank {
					t.Fatalf("%v have the ranks %v", keys, r.Ranks[:len(keys)])
				}
			}
			if got != want {
				t.Fatalf("%v take the ranks %b, not %b", keys, got, want)
			}
		}
	})
}
