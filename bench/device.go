package main

import (
	"math/cmplx"
	"runtime"
	"runtime/debug"

	"github.com/x448/float16"

	"github.com/spargo-la/spargo"
	"github.com/spargo-la/spargo/gpu"
	"github.com/spargo-la/spargo/internal/elem"
	"github.com/spargo-la/spargo/internal/par"
	"github.com/spargo-la/spargo/internal/store"
	"github.com/spargo-la/spargo/promote"
)

// device is what a job needs from the CPU or a GPU. Its methods panic on an
// error, which ends the row and becomes its note.
type device[T elem.Number] interface {
	upload(m spargo.Matrix) spargo.Matrix
	eval(m spargo.Matrix) spargo.Matrix
	toCSR(m spargo.Matrix) spargo.Matrix

	vector(host []T) vector
	zeros(n int) vector
	copy(dst, src vector)
	dot(x, y vector) complex128

	// mul and the products of prepare set y = m·x for blocks of k columns.
	mul(y vector, m spargo.Matrix, x vector, k int)
	prepare(m spargo.Matrix) (op any, mul func(y, x vector, k int))

	sync()
	// trim gives unused memory back, so that the peers can have it.
	trim()
}

// vector is a []T on the CPU and a *gpu.Vector[T] on a GPU.
type vector any

// deviceFor returns the device for g, which is nil for the CPU.
func deviceFor[T elem.Number](g *gpu.Device) device[T] {
	if g == nil {
		return cpuDevice[T]{}
	}
	return gpuDevice[T]{g}
}

// release frees an object that lives on a GPU.
func release(object any) {
	if c, ok := object.(interface{ Close() error }); ok {
		_ = c.Close() // a failed device shows in the next row
	}
}

type cpuDevice[T elem.Number] struct{}

func (cpuDevice[T]) upload(m spargo.Matrix) spargo.Matrix { return m }
func (cpuDevice[T]) eval(m spargo.Matrix) spargo.Matrix   { return must(spargo.Eval(m)) }
func (cpuDevice[T]) vector(host []T) vector               { return host }
func (cpuDevice[T]) zeros(n int) vector                   { return store.Make[T](n) }
func (cpuDevice[T]) sync()                                {}
func (cpuDevice[T]) trim()                                { debug.FreeOSMemory() }

func (cpuDevice[T]) toCSR(m spargo.Matrix) spargo.Matrix {
	if m.Type() == promote.Float16 {
		return must(spargo.ToCSR[float16.Float16](m))
	}
	return must(spargo.ToCSR[T](m))
}

func (cpuDevice[T]) copy(dst, src vector) {
	d, s := dst.([]T), src.([]T)
	par.For(len(s), 1, func(lo, hi int) { copy(d[lo:hi], s[lo:hi]) })
}

func (cpuDevice[T]) dot(x, y vector) (sum complex128) {
	right := y.([]T)
	for i, left := range x.([]T) {
		sum += cmplx.Conj(elem.Widen(left)) * elem.Widen(right[i])
	}
	return sum
}

func (cpuDevice[T]) mul(y vector, m spargo.Matrix, x vector, k int) {
	check(spargo.MulBlock(y.([]T), m, x.([]T), k))
}

func (cpuDevice[T]) prepare(m spargo.Matrix) (any, func(y, x vector, k int)) {
	op := must(spargo.Prepare[T](m))
	return op, func(y, x vector, k int) { check(op.MulBlock(y.([]T), x.([]T), k)) }
}

type gpuDevice[T elem.Number] struct{ dev *gpu.Device }

func (g gpuDevice[T]) upload(m spargo.Matrix) spargo.Matrix { return must(g.dev.Upload(m)) }
func (g gpuDevice[T]) eval(m spargo.Matrix) spargo.Matrix   { return must(g.dev.Eval(m)) }
func (g gpuDevice[T]) toCSR(m spargo.Matrix) spargo.Matrix  { return must(g.dev.ToCSR(m)) }
func (g gpuDevice[T]) vector(host []T) vector               { return must(gpu.NewVector(g.dev, host)) }
func (g gpuDevice[T]) zeros(n int) vector                   { return must(gpu.MakeVector[T](g.dev, n)) }
func (g gpuDevice[T]) copy(dst, src vector)                 { check(g.own(dst).CopyFrom(g.own(src))) }
func (g gpuDevice[T]) sync()                                { check(g.dev.Sync()) }
func (g gpuDevice[T]) own(v vector) *gpu.Vector[T]          { return v.(*gpu.Vector[T]) }

func (g gpuDevice[T]) trim() {
	_ = g.dev.Trim() // a failed device shows in the next row
	runtime.GC()     // the next operands then reuse host pages that are already mapped
}

func (g gpuDevice[T]) dot(x, y vector) complex128 {
	return elem.Widen(must(gpu.Dot(g.own(x), g.own(y))))
}

func (g gpuDevice[T]) mul(y vector, m spargo.Matrix, x vector, k int) {
	check(gpu.MulBlock(g.own(y), m, g.own(x), k))
}

func (g gpuDevice[T]) prepare(m spargo.Matrix) (any, func(y, x vector, k int)) {
	op := must(gpu.Prepare[T](g.dev, m))
	return op, func(y, x vector, k int) { check(op.MulBlock(g.own(y), g.own(x), k)) }
}
