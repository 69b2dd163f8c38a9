package cpu

import (
	"math"
	"math/cmplx"
	"sync"
	"unsafe"

	"github.com/spargo-la/spargo/internal/elem"
	"github.com/spargo-la/spargo/internal/par"
	"github.com/spargo-la/spargo/internal/step"
	"github.com/spargo-la/spargo/internal/store"
	"github.com/spargo-la/spargo/promote"
)

// realPart, abs and fromReal serve inner loops: their tests are constants for each type.
func realPart[T elem.Number](v T) float64 {
	if unsafe.Alignof(v) == 4 {
		return float64(*(*float32)(unsafe.Pointer(&v)))
	}
	return *(*float64)(unsafe.Pointer(&v))
}

func isComplex[T elem.Number](v T) bool { return unsafe.Sizeof(v) > unsafe.Alignof(v) }

func abs[T elem.Number](v T) float64 {
	if isComplex(v) {
		return cmplx.Abs(elem.Widen(v))
	}
	return math.Abs(realPart(v))
}

func fromReal[T elem.Number](x float64) (v T) {
	if unsafe.Alignof(v) == 4 {
		*(*float32)(unsafe.Pointer(&v)) = float32(x)
	} else {
		*(*float64)(unsafe.Pointer(&v)) = x
	}
	return v
}

// withSize returns the number with v's phase and the given size. Zero counts as positive.
func withSize[T elem.Number](v T, size float64) T {
	if isComplex(v) && v != 0 {
		return v / fromReal[T](abs(v)) * fromReal[T](size)
	}
	if realPart(v) < 0 {
		size = -size
	}
	return fromReal[T](size)
}

// Coarsening returns multigrid's steps on type t.
func (Device) Coarsening(t promote.Type) step.Coarsening { return kernelsOf(t).(step.Coarsening) }

func (kernels[T]) OnHost(m *store.Matrix) *store.Matrix { return m }

func (k kernels[T]) RowSizes(a *store.Matrix) (sizes *store.Matrix, unfit int) {
	sizes, unfit = Device{}.NewValues(store.Header(store.Diag, a.Rows, a.Rows), a.Type), a.Rows
	ptr, idx, val := k.arrays(a)
	out := store.View[T](sizes.Val)
	var mu sync.Mutex
	par.Rows(ptr, func(lo, hi int) {
		first := a.Rows
		for i := lo; i < hi; i++ {
			sum, diagonal := rowSize(idx[ptr[i]:ptr[i+1]], val[ptr[i]:ptr[i+1]], int32(i))
			out[i] = withSize(diagonal, sum)
			if out[i]-out[i] != 0 || diagonal == 0 && sum != 0 {
				first = min(first, i)
			}
		}
		mu.Lock()
		defer mu.Unlock()
		unfit = min(unfit, first)
	})
	return sizes, unfit
}

func rowSize[T elem.Number](idx []int32, val []T, row int32) (sum float64, diagonal T) {
	for e, v := range val[:len(idx)] {
		if isComplex(v) {
			sum += abs(v)
		} else { // abs is too large to be inlined
			sum += math.Abs(realPart(v))
		}
		if idx[e] == row {
			diagonal = v
		}
	}
	return sum, diagonal
}

func (kernels[T]) Reciprocals(x *store.Matrix, root bool, tol float64, scale *store.Matrix) *store.Matrix {
	y := Device{}.NewValues(x, x.Type)
	out, in, scales := store.View[T](y.Val), store.View[T](x.Val), store.View[T](scale.Val)
	par.For(x.Len, 2, func(lo, hi int) {
		for i := lo; i < hi; i++ {
			switch size := abs(in[i]); {
			case size <= tol*abs(scales[i]):
				out[i] = 0
			case root:
				out[i] = fromReal[T](1 / math.Sqrt(size))
			default:
				out[i] = 1 / in[i]
			}
		}
	})
	return y
}

// strength tells the strong entries of a matrix from the weak.
type strength[T elem.Number] struct {
	*compressed[T]
	w     raw[T]
	nodes raw[node]
}

// node has √|w| for a row, and the pull that its strong entries exceed.
type node struct{ root, least float64 }

// factor returns what, with the column's root, turns an entry of row i into its pull.
func (s *strength[T]) factor(i int) T { return withSize(-*s.w.at(i), s.nodes.at(i).root) }

func (s *strength[T]) largestPull(i int) float64 {
	// Floats that are not negative compare as their bits do, which takes no branch.
	idx, val, nodes, factor, largest := s.idx, s.val, s.nodes, s.factor(i), int64(0)
	for e, end := s.row(i); e < end; e++ {
		j := int(*idx.at(e))
		pull := realPart(times(*val.at(e), factor)) * nodes.at(j).root
		largest = max(largest, int64(math.Float64bits(pull))&int64(oneIf(j == i)-1))
	}
	return math.Float64frombits(uint64(largest))
}

// mark notes which entries of row i stay, and counts them.
func (s *strength[T]) mark(stays raw[uint8], i int) (count int) {
	idx, val, nodes, factor, least := s.idx, s.val, s.nodes, s.factor(i), s.nodes.at(i).least
	for e, end := s.row(i); e < end; e++ {
		j := int(*idx.at(e))
		pull := realPart(times(*val.at(e), factor)) * nodes.at(j).root
		stay := oneIf(pull > least)&oneIf(pull > nodes.at(j).least) | oneIf(j == i)
		*stays.at(e), count = uint8(stay), count+stay
	}
	return count
}

func (k kernels[T]) DropWeak(a, w *store.Matrix, threshold float64) *store.Matrix {
	ptr, idx, val := k.arrays(a)
	s := &strength[T]{compressedOf[T](a), rawOf(store.View[T](w.Val)), rawOf(store.Unwritten[node](a.Rows))}
	eachRow := func(do func(i int)) {
		par.Rows(ptr, func(lo, hi int) {
			for i := lo; i < hi; i++ {
				do(i)
			}
		})
	}
	eachRow(func(i int) { s.nodes.at(i).root = math.Sqrt(abs(*s.w.at(i))) })
	eachRow(func(i int) { s.nodes.at(i).least = threshold * s.largestPull(i) })
	c, stays := newCSR(a.Rows, a.Cols, a.Type), store.Unwritten[uint8](a.Len)
	starts := store.View[int](c.Ptr)
	eachRow(func(i int) { starts[i+1] = s.mark(rawOf(stays), i) })
	kept := accumulate(starts)
	if kept == a.Len {
		return a
	}
	addEntries(c, kept)
	_, outIdx, outVal := k.arrays(c)
	eachRow(func(i int) {
		var weak T
		out, diagonal := starts[i], -1
		for e := ptr[i]; e < ptr[i+1]; e++ {
			if stays[e] == 0 {
				weak += val[e]
				continue
			}
			if int(idx[e]) == i {
				diagonal = out
			}
			outIdx[out], outVal[out] = idx[e], val[e]
			out++
		}
		if diagonal >= 0 {
			outVal[diagonal] += weak
		}
	})
	return c
}
