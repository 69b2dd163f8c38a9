package main

import (
	"math"
	"slices"

	"github.com/spargo-la/spargo"
	"github.com/spargo-la/spargo/csr"
	"github.com/spargo-la/spargo/dense"
	"github.com/spargo-la/spargo/fill"
	"github.com/spargo-la/spargo/internal/cpu"
	"github.com/spargo-la/spargo/internal/fault"
)

// problem is A·x = b, with the columns of x and b one after another.
type problem[T float64 | complex128] struct {
	a       *csr.Matrix[T]
	x, b    []T
	columns int
}

func newProblem[T float64 | complex128](a, b, guess spargo.Matrix) problem[T] {
	rows, cols := a.Dims()
	p := problem[T]{columns: 1}
	if b != nil {
		b = upright(b, "right-hand side", rows, "rows")
		_, p.columns = b.Dims()
	}
	const workVectors = 4 // of each length; no method takes fewer
	if bytes := 8 * float64(rows+cols) * float64(p.columns+workVectors); bytes > float64(cpu.Device{}.Limit()) {
		fault.Raise(fault.ErrTooLarge, "the vectors of a %d×%d system need over %.3g bytes, which is more than there is", rows, cols, bytes)
	}
	if b == nil {
		b = fault.Must(dense.New(rows, 1, slices.Repeat([]T{1}, rows)))
	}
	if guess == nil {
		guess = fill.Zero(cols, p.columns)
	}
	guess = upright(guess, "guess", cols, "columns")
	if _, columns := guess.Dims(); columns != p.columns {
		fault.Raise(fault.ErrShape, "the guess has %d columns, but the right-hand side has %d", columns, p.columns)
	}
	byColumn := func(name string, m spargo.Matrix) []T {
		return slices.Clone(fault.Must(spargo.ToDense[T](spargo.Transpose(finite(name, m)))).Raw())
	}
	p.a = fault.Must(spargo.ToCSR[T](a))
	finite("matrix", p.a)
	p.b, p.x = byColumn("right-hand side", b), byColumn("guess", guess)
	return p
}

// upright returns m with the given number of rows. A vector may have been saved as a row.
func upright(m spargo.Matrix, name string, length int, of string) spargo.Matrix {
	switch rows, cols := m.Dims(); {
	case rows == length:
	case rows == 1 && cols == length:
		return spargo.Transpose(m)
	default:
		fault.Raise(fault.ErrShape, "the %s is %d×%d, but the matrix has %d %s", name, rows, cols, length, of)
	}
	return m
}

func finite(name string, m spargo.Matrix) spargo.Matrix {
	if !(fault.Must(spargo.Norm(m, spargo.NormMax)) <= math.MaxFloat64) {
		fault.Raise(fault.ErrData, "the %s has NaN or Inf", name)
	}
	return m
}
