package main

import (
	"fmt"
	"runtime"

	"github.com/spargo-la/spargo"
	"github.com/spargo-la/spargo/gpu"
	"github.com/spargo-la/spargo/internal/elem"
	"github.com/spargo-la/spargo/promote"
)

type gpuDevice[T elem.Number] struct{ dev *gpu.Device }

func (g gpuDevice[T]) Upload(m spargo.Matrix) spargo.Matrix { return must(g.dev.Upload(m)) }
func (g gpuDevice[T]) Eval(m spargo.Matrix) spargo.Matrix   { return must(g.dev.Eval(m)) }
func (g gpuDevice[T]) ToCSR(m spargo.Matrix) spargo.Matrix  { return must(g.dev.ToCSR(m)) }
func (g gpuDevice[T]) Vector(host []T) vector               { return must(gpu.NewVector(g.dev, host)) }
func (g gpuDevice[T]) Zeros(n int) vector                   { return must(gpu.MakeVector[T](g.dev, n)) }
func (g gpuDevice[T]) Copy(dst, src vector)                 { check(g.own(dst).CopyFrom(g.own(src))) }
func (g gpuDevice[T]) Diagonal(m spargo.Matrix) vector      { return must(gpu.Diagonal[T](g.dev, m, 0)) }
func (g gpuDevice[T]) RowSums(m spargo.Matrix) vector       { return must(gpu.RowSums[T](g.dev, m)) }
func (g gpuDevice[T]) ColSums(m spargo.Matrix) vector       { return must(gpu.ColSums[T](g.dev, m)) }
func (g gpuDevice[T]) Trace(m spargo.Matrix) T              { return must(gpu.Trace[T](g.dev, m)) }
func (g gpuDevice[T]) Sync()                                { check(g.dev.Sync()) }
func (g gpuDevice[T]) own(v vector) *gpu.Vector[T]          { return v.(*gpu.Vector[T]) }

func (g gpuDevice[T]) Host(v vector) []T {
	host := make([]T, g.own(v).Len())
	check(g.own(v).Read(host))
	return host
}

func (g gpuDevice[T]) Trim() {
	_ = g.dev.Trim() // a failed device shows in the next row
	runtime.GC()     // the next operands then reuse host pages that are already mapped
}

func (g gpuDevice[T]) Assembler() held[formFunc] {
	a := must(g.dev.NewAssembler())
	return held[formFunc]{a, func(m spargo.Matrix) spargo.Matrix { return must(a.ToCSR(m)) }}
}

func (g gpuDevice[T]) Chessboard(even, odd T) formFunc {
	type weights struct{ Even, Odd T }
	f := must(gpu.NewFunc[T, weights](g.dev, "v * (((i + j) & 1) ? p.Odd : p.Even)"))
	return func(m spargo.Matrix) spargo.Matrix { return must(f.Map(m, weights{even, odd})) }
}

// longNoise is the length from which uploading takes longer than compiling.
const longNoise = 1 << 26

func (g gpuDevice[T]) Noise(s stream, n int) vector {
	if n < longNoise {
		return g.Vector(noise[T](s, n))
	}
	formula := uniformInC("i")
	if promote.Of[T]().IsComplex() {
		formula = fmt.Sprintf("complex(%s, %s)", uniformInC("2 * i"), uniformInC("2 * i + 1"))
	}
	f, v := must(gpu.NewFunc[T, uint64](g.dev, formula)), g.own(g.Zeros(n))
	check(f.MapVec(v, v, uint64(s)))
	return v
}

func (g gpuDevice[T]) Dot(x, y vector) complex128 {
	return elem.Widen(must(gpu.Dot(g.own(x), g.own(y))))
}

func (g gpuDevice[T]) Mul(y vector, m spargo.Matrix, x vector, k int) {
	check(gpu.MulBlock(g.own(y), m, g.own(x), k))
}

func (g gpuDevice[T]) Prepare(m spargo.Matrix) operator {
	op := must(gpu.Prepare[T](g.dev, m))
	return operator{onBlocks(op, op.MulBlock), func(m spargo.Matrix) { check(op.Update(m)) }}
}

func (g gpuDevice[T]) Solver(m spargo.Matrix) held[blockFunc] {
	t := must(gpu.PrepareTriangular[T](g.dev, m))
	return onBlocks(t, t.SolveBlock)
}

func (g gpuDevice[T]) Norm(m spargo.Matrix, kind spargo.NormKind) float64 {
	return must(g.dev.Norm(m, kind))
}

func (g gpuDevice[T]) IsSymmetric(m spargo.Matrix, tol float64) bool {
	return must(g.dev.IsSymmetric(m, tol))
}
