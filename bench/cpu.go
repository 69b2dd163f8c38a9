package main

import (
	"math/cmplx"
	"runtime"
	"runtime/debug"

	"github.com/x448/float16"

	"github.com/spargo-la/spargo"
	"github.com/spargo-la/spargo/internal/elem"
	"github.com/spargo-la/spargo/internal/par"
	"github.com/spargo-la/spargo/internal/store"
	"github.com/spargo-la/spargo/promote"
)

type cpuDevice[T elem.Number] struct{}

func (cpuDevice[T]) Upload(m spargo.Matrix) spargo.Matrix { return m }
func (cpuDevice[T]) Eval(m spargo.Matrix) spargo.Matrix   { return must(spargo.Eval(m)) }
func (cpuDevice[T]) Vector(host []T) vector               { return host }
func (cpuDevice[T]) Host(v vector) []T                    { return v.([]T) }
func (cpuDevice[T]) Zeros(n int) vector                   { return store.Make[T](n) }
func (cpuDevice[T]) Noise(s stream, n int) vector         { return noise[T](s, n) }
func (cpuDevice[T]) Diagonal(m spargo.Matrix) vector      { return must(spargo.Diagonal[T](m, 0)) }
func (cpuDevice[T]) RowSums(m spargo.Matrix) vector       { return must(spargo.RowSums[T](m)) }
func (cpuDevice[T]) ColSums(m spargo.Matrix) vector       { return must(spargo.ColSums[T](m)) }
func (cpuDevice[T]) Trace(m spargo.Matrix) T              { return must(spargo.Trace[T](m)) }
func (cpuDevice[T]) Sync()                                {}

// Trim makes room for the peers. It leaves a small heap alone, as malloc leaves
// theirs, or else every run of a small row would meet fresh pages.
func (cpuDevice[T]) Trim() {
	const smallHeap = 256 << 20
	var m runtime.MemStats
	if runtime.ReadMemStats(&m); m.HeapSys-m.HeapReleased > smallHeap {
		debug.FreeOSMemory()
	}
}

func (cpuDevice[T]) ToCSR(m spargo.Matrix) spargo.Matrix {
	if m.Type() == promote.Float16 {
		return must(spargo.ToCSR[float16.Float16](m))
	}
	return must(spargo.ToCSR[T](m))
}

func (cpuDevice[T]) Assembler() held[formFunc] {
	var half spargo.Assembler[float16.Float16]
	var full spargo.Assembler[T]
	return held[formFunc]{call: func(m spargo.Matrix) spargo.Matrix {
		if m.Type() == promote.Float16 {
			return must(half.ToCSR(m))
		}
		return must(full.ToCSR(m))
	}}
}

func (cpuDevice[T]) Chessboard(even, odd T) formFunc {
	weights := [2]T{even, odd}
	return func(m spargo.Matrix) spargo.Matrix {
		return must(spargo.Map(m, func(i, j int, v T) T { return v * weights[(i+j)&1] }))
	}
}

func (cpuDevice[T]) Copy(dst, src vector) {
	d, s := dst.([]T), src.([]T)
	par.For(len(s), 1, func(lo, hi int) { copy(d[lo:hi], s[lo:hi]) })
}

func (cpuDevice[T]) Dot(x, y vector) (sum complex128) {
	right := y.([]T)
	for i, left := range x.([]T) {
		sum += cmplx.Conj(elem.Widen(left)) * elem.Widen(right[i])
	}
	return sum
}

func (cpuDevice[T]) Mul(y vector, m spargo.Matrix, x vector, k int) {
	check(spargo.MulBlock(y.([]T), m, x.([]T), k))
}

func (cpuDevice[T]) Prepare(m spargo.Matrix) operator {
	op := must(spargo.Prepare[T](m))
	return operator{onBlocks(op, op.MulBlock), func(m spargo.Matrix) { check(op.Update(m)) }}
}

func (cpuDevice[T]) Solver(m spargo.Matrix) held[blockFunc] {
	t := must(spargo.PrepareTriangular[T](m))
	return onBlocks(t, t.SolveBlock)
}

func (cpuDevice[T]) Norm(m spargo.Matrix, kind spargo.NormKind) float64 {
	return must(spargo.Norm(m, kind))
}

func (cpuDevice[T]) IsSymmetric(m spargo.Matrix, tol float64) bool {
	return must(spargo.IsSymmetric(m, tol))
}
