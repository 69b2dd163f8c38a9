package cpu

import (
	"slices"

	"github.com/spargo-la/spargo/internal/par"
	"github.com/spargo-la/spargo/internal/store"
	"github.com/spargo-la/spargo/promote"
)

// sorter sorts triplets whose values are 32-bit integers. It only moves values,
// so it does not matter that it takes them for floats.
var sorter kernels[float32]

// numbered returns triplets for sorter, each with its position as its value.
func numbered(rows, cols int, i, j []int32) *store.Matrix {
	return &store.Matrix{Kind: store.COO, Type: promote.Float32, Rows: rows, Cols: cols, Len: len(i),
		Row: store.Host(i), Idx: store.Host(j), Val: store.Host(countUp(len(i)))}
}

func countUp(n int) []int32 {
	positions := store.Make[int32](n)
	for e := range positions {
		positions[e] = int32(e)
	}
	return positions
}

func (kernels[T]) Analyse(a, b *store.Matrix) (pattern, sources *store.Matrix) {
	both := func(x, y store.Array) []int32 {
		return append(slices.Clip(store.View[int32](x)), store.View[int32](y)...)
	}
	sorted := sorter.groupByRow(numbered(a.Rows, a.Cols, both(a.Row, b.Row), both(a.Idx, b.Idx)))
	ptr, idx, origin := sorter.arrays(sorted)
	par.Rows(ptr, func(lo, hi int) {
		var s rowSorter[float32]
		for i := lo; i < hi; i++ {
			s.sort(idx[ptr[i]:ptr[i+1]], origin[ptr[i]:ptr[i+1]])
		}
	})
	starts := store.Make[int](len(idx) + 1)[:0]
	for i, e := 0, 0; i < a.Rows; i++ {
		for first := e; e < ptr[i+1]; e++ {
			if j := idx[e]; e == first || j != idx[len(starts)-1] {
				idx[len(starts)], starts = j, append(starts, e)
			}
		}
		ptr[i+1] = len(starts)
	}
	n := len(starts)
	sources = &store.Matrix{Kind: store.CSR, Rows: n, Len: len(idx), Idx: sorted.Val}
	if n < len(idx) { // copied, so that the room for duplicates is let go
		sources.Ptr, idx = store.Host(slices.Clone(append(starts, len(idx)))), slices.Clone(idx[:n])
	}
	return &store.Matrix{Kind: store.CSR, Rows: a.Rows, Cols: a.Cols, Len: n, Ptr: sorted.Ptr, Idx: store.Host(idx)}, sources
}

func (kernels[T]) Gather(pattern, sources, a, b *store.Matrix) *store.Matrix {
	c := Device{}.NewValues(pattern, a.Type)
	out, first, second := store.View[T](c.Val), store.View[T](a.Val), store.View[T](b.Val)
	starts, from := store.View[int](sources.Ptr), store.View[int32](sources.Idx)
	value := func(s int32) T {
		if int(s) < len(first) {
			return first[s]
		}
		return second[int(s)-len(first)]
	}
	par.For(c.Len, 1, func(lo, hi int) {
		if starts == nil {
			for e := lo; e < hi; e++ {
				out[e] = value(from[e])
			}
			return
		}
		for e := lo; e < hi; e++ {
			sum := value(from[starts[e]])
			for s := starts[e] + 1; s < starts[e+1]; s++ {
				sum += value(from[s])
			}
			out[e] = sum
		}
	})
	return c
}
