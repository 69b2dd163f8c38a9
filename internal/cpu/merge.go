package cpu

import (
	"github.com/spargo-la/spargo/internal/bulk"
	"github.com/spargo-la/spargo/internal/elem"
	"github.com/spargo-la/spargo/internal/par"
	"github.com/spargo-la/spargo/internal/step"
	"github.com/spargo-la/spargo/internal/store"
)

// mergeWork counts the rows and entries of two CSR matrices before a row.
func mergeWork(a, b *store.Matrix) func(row int) int {
	aPtr, bPtr := store.View[int](a.Ptr), store.View[int](b.Ptr)
	return func(i int) int { return aPtr[i] + bPtr[i] + i }
}

// merge returns the sum of two CSR matrices, on the union of their patterns, or
// their elementwise product, on the intersection.
func merge[T elem.Number](a, b *store.Matrix, op step.Op) *store.Matrix {
	c, work := newCSR(a.Rows, a.Cols, a.Type), mergeWork(a, b)
	m := merger[T]{compressedOf[T](a), compressedOf[T](b), op, isPredictable(a, b)}
	if isSmall(work(a.Rows)) {
		writeUncounted(c, work, m.write)
		return c
	}
	par.Weighted(a.Rows, work, func(lo, hi int) { countMerged(store.View[int](c.Ptr)[lo+1:hi+1], a, b, op, lo) })
	writeCounted(c, work, m.write)
	return c
}

// countMerged finds the lengths of a merge's rows from top on.
func countMerged(lengths []int, a, b *store.Matrix, op step.Op, top int) {
	x := bulk.Pattern{Ptr: store.View[int](a.Ptr)[top:], Idx: store.View[int32](a.Idx)}
	y := bulk.Pattern{Ptr: store.View[int](b.Ptr)[top:], Idx: store.View[int32](b.Idx)}
	if bulk.CountCommon(lengths, x, y); op == step.Plus {
		for i, common := range lengths {
			lengths[i] = x.Ptr[i+1] - x.Ptr[i] + y.Ptr[i+1] - y.Ptr[i] - common
		}
	}
}

type merger[T elem.Number] struct {
	a, b     *compressed[T]
	op       step.Op
	branches bool // on the columns pay
}

func (m merger[T]) write(idx []int32, val []T, lengths []int, lo, hi int) {
	a, b, c := m.a, m.b, &compressed[T]{idx: rawOf(idx), val: rawOf(val)}
	for i, out := lo, 0; i < hi; i++ {
		p, pEnd := a.row(i)
		q, qEnd := b.row(i)
		first := out
		switch {
		case m.op == step.Times:
			out = multiplyRows(c, a, b, out, p, pEnd, q, qEnd, len(idx))
		case m.branches:
			out = addBranching(c, a, b, out, p, pEnd, q, qEnd)
		default:
			out = addBranchless(c, a, b, out, p, pEnd, q, qEnd)
		}
		if lengths != nil {
			lengths[i] = out - first
		}
	}
}

// isPredictable reports whether the processor would guess the steps of merging
// a and b. It tries some rows on a model, which expects the step that followed
// the same recent steps the last time.
func isPredictable(a, b *store.Matrix) bool {
	const samples, longest = 4, 1024
	x, y := compressedOf[byte](a), compressedOf[byte](b)
	var next [1 << 10]uint8
	steps, misses, history := 0, 0, uint32(0)
	take := func(step uint8) {
		guess := &next[history*0x9e3779b1>>22]
		steps, misses, *guess, history = steps+1, misses+oneIf(*guess != step), step, history<<2|uint32(step)
	}
	for s := range samples {
		enough := (s + 1) * min((a.Len+b.Len)/(32*samples), longest)
		for i := (2*s + 1) * a.Rows / (2*samples + 1); i < a.Rows && steps < enough; i++ {
			p, pEnd := x.row(i)
			q, qEnd := y.row(i)
			for p < pEnd && q < qEnd && steps < enough {
				fromA, fromB := oneIf(*x.idx.at(p) <= *y.idx.at(q)), oneIf(*x.idx.at(p) >= *y.idx.at(q))
				take(uint8(fromA + 2*fromB))
				p, q = p+fromA, q+fromB
			}
			take(0)
		}
	}
	return 4*misses <= steps+64
}
