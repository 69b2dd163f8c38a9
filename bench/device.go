package main

import (
	"github.com/spargo-la/spargo"
	"github.com/spargo-la/spargo/gpu"
	"github.com/spargo-la/spargo/internal/elem"
)

// device is what a job needs from the CPU or a GPU. Its methods panic on an
// error, which ends the row and becomes its note.
type device[T elem.Number] interface {
	Upload(m spargo.Matrix) spargo.Matrix
	Eval(m spargo.Matrix) spargo.Matrix
	ToCSR(m spargo.Matrix) spargo.Matrix
	Assembler() held[formFunc]
	// Chessboard returns a Map that multiplies an entry by even or odd, as i + j is.
	Chessboard(even, odd T) formFunc

	Vector(host []T) vector
	Host(v vector) []T
	Zeros(n int) vector
	Noise(s stream, n int) vector
	Copy(dst, src vector)
	Dot(x, y vector) complex128

	Mul(y vector, m spargo.Matrix, x vector, k int)
	Prepare(m spargo.Matrix) operator
	Solver(m spargo.Matrix) held[blockFunc]

	Diagonal(m spargo.Matrix) vector
	RowSums(m spargo.Matrix) vector
	ColSums(m spargo.Matrix) vector
	Trace(m spargo.Matrix) T
	Norm(m spargo.Matrix, kind spargo.NormKind) float64
	IsSymmetric(m spargo.Matrix, tol float64) bool

	Sync()
	// Trim gives unused memory back, so that the peers can have it.
	Trim()
}

type (
	// vector is a []T on the CPU and a *gpu.Vector[T] on a GPU.
	vector any
	// formFunc computes an expression.
	formFunc = func(m spargo.Matrix) spargo.Matrix
	// blockFunc sets y from x, both blocks of k columns.
	blockFunc = func(y, x vector, k int)
)

// held is a function with the object that must be released after it.
type held[F any] struct {
	object any
	call   F
}

func (h held[F]) Close() error { release(h.object); return nil }

// operator is a prepared matrix, whose call multiplies.
type operator struct {
	held[blockFunc]
	update func(m spargo.Matrix)
}

// onBlocks wraps a method of object that takes one device's vectors.
func onBlocks[V any](object any, method func(y, x V, k int) error) held[blockFunc] {
	return held[blockFunc]{object, func(y, x vector, k int) { check(method(y.(V), x.(V), k)) }}
}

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
