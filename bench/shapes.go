package main

import (
	"math"
	"slices"

	"github.com/spargo-la/spargo"
	"github.com/spargo-la/spargo/csr"
	"github.com/spargo-la/spargo/dense"
	"github.com/spargo-la/spargo/diag"
	"github.com/spargo-la/spargo/fill"
	"github.com/spargo-la/spargo/internal/elem"
	"github.com/spargo-la/spargo/internal/par"
	"github.com/spargo-la/spargo/internal/store"
)

// A shape is a pattern that nothing is tuned to. Its size is an exponent: it
// has about 10^size entries, or that many rows if it is nearly empty.
type shape struct {
	rows, cols int
	length     func(row int) int
	banded     bool // whether entries are near the diagonal, or else scattered
}

var shapeNames = []string{"even", "tall", "wide", "empty", "hub"}

func (w workload) isShape() bool { return w.file == nil && slices.Contains(shapeNames, w.kind) }

func (w workload) shape() shape {
	n := int(math.Pow10(w.size))
	each := func(length int) func(int) int { return func(int) int { return length } }
	if w.storedAs == "dense" {
		rows := map[string]int{"even": int(math.Sqrt(float64(n))), "tall": n / 16, "wide": 16}[w.kind]
		return shape{rows: rows, cols: n / rows}
	}
	switch w.kind {
	case "even":
		return shape{n / 8, n / 8, each(8), false}
	case "tall":
		return shape{n / 4, 16, each(4), false}
	case "wide":
		return shape{16, n / 4, each(n / 16), false}
	case "empty":
		return shape{n, n, func(row int) int { return 1 - min(row%1000, 1) }, false}
	}
	return shape{n / 4, n / 4, func(row int) int {
		if row == n/8 {
			return n / 4
		}
		return 3
	}, true}
}

// shaped returns a shape with random values, in the kind that w names.
func shaped[T elem.Number](w workload) spargo.Matrix {
	s, n := w.shape(), int(math.Pow10(w.size))
	switch w.storedAs {
	case "dense":
		return must(dense.New(s.rows, s.cols, noise[T](valueStream, s.rows*s.cols)))
	case "diag":
		return diag.New(noise[T](valueStream, n))
	case "fill":
		return fill.Diag(n, T(0.5))
	case "coo":
		return shuffle(sparseShape[T](s))
	case "csc":
		return must(spargo.ToCSC[T](sparseShape[T](s)))
	}
	return sparseShape[T](s)
}

func sparseShape[T elem.Number](s shape) *csr.Matrix[T] {
	ptr := store.Make[int](s.rows + 1)
	for i := range s.rows {
		ptr[i+1] = ptr[i] + s.length(i)
	}
	idx := store.Make[int32](ptr[s.rows])
	par.Rows(ptr, func(lo, hi int) {
		for i := lo; i < hi; i++ {
			length := ptr[i+1] - ptr[i]
			for k := range length {
				e, stride := ptr[i]+k, s.cols/length
				if s.banded {
					idx[e] = int32(min(max(i-length/2, 0), s.cols-length) + k)
				} else {
					idx[e] = int32(k*stride + int(patternStream.bits(e)%uint64(stride)))
				}
			}
		}
	})
	return must(csr.New(s.rows, s.cols, ptr, idx, noise[T](valueStream, len(idx))))
}
