// Package store describes stored matrices in one form for every kind, element
// type and device, so that the planner is written once.
package store

import (
	"fmt"
	"math"

	"github.com/spargo-la/spargo/internal/elem"
	"github.com/spargo-la/spargo/internal/fault"
	"github.com/spargo-la/spargo/promote"
)

// Kind is a storage layout.
type Kind uint8

// The kinds, with the arrays that each uses.
const (
	Zero   Kind = iota // none
	Fill               // none: Scalar on the diagonal
	Diag               // Val
	Dense              // Val, row-major
	COO                // Row, Idx, Val, in any order and with duplicates
	CSR                // Ptr, Idx, Val, sorted and unique in each row
	CSC                // the CSR arrays of the transpose
	Sliced             // a device's own packing of CSR, which only products take
)

// String returns the kind's name.
func (k Kind) String() string {
	return [...]string{"zero", "fill", "diagonal", "dense", "COO", "CSR", "CSC", "sliced"}[k]
}

// IsSparse reports whether the kind stores indices.
func (k Kind) IsSparse() bool { return k >= COO }

// IsDiagonal reports whether the kind is Fill or Diag.
func (k Kind) IsDiagonal() bool { return k == Fill || k == Diag }

// HasValues reports whether the kind has an array of values.
func (k Kind) HasValues() bool { return k >= Diag }

// MaxDim is the most rows or columns that a kind with arrays can have.
const MaxDim = math.MaxInt32

// Matrix is a stored matrix. Only the step that makes one writes to it.
type Matrix struct {
	Kind       Kind
	Type       promote.Type
	Rows, Cols int
	Len        int // of Val, and of Row and Idx where used
	Scalar     complex128
	Ptr        Array // []int on the host
	Row, Idx   Array // []int32
	Val        Array
	// ForBlocks is the CSR form of a Sliced matrix, where that is the quicker with
	// many vectors, or has rows that the slices leave out.
	ForBlocks *Matrix
	// Owner is set on a user's device matrix until a step has loaded it.
	Owner Owner
}

// Owner holds the device memory of a user's matrix.
type Owner interface {
	// Err says why the matrix cannot be used, or is nil.
	Err() error
	// Download copies the matrix to the host.
	Download() (*Matrix, error)
}

// Block returns the dense host matrix that shares v.
func Block[T promote.Element](rows, cols int, v []T) *Matrix {
	return &Matrix{Kind: Dense, Type: promote.Of[T](), Rows: rows, Cols: cols, Len: len(v), Val: Host(v)}
}

// Header returns the header of a Diag or Dense matrix that has no values yet.
func Header(kind Kind, rows, cols int) *Matrix {
	m := &Matrix{Kind: kind, Rows: rows, Cols: cols, Len: rows}
	if kind == Dense {
		m.Len = Times(rows, cols)
	}
	return m
}

// Clone returns a copy of the header that shares the arrays.
func (m *Matrix) Clone() *Matrix {
	c := *m
	return &c
}

// Arrays returns the addresses of all four arrays, used or not.
func (m *Matrix) Arrays() [4]*Array { return [...]*Array{&m.Ptr, &m.Row, &m.Idx, &m.Val} }

// T returns the transpose over the same arrays. A dense m must be a vector.
func (m *Matrix) T() *Matrix {
	t := m.Clone()
	t.Rows, t.Cols = m.Cols, m.Rows
	switch m.Kind {
	case COO:
		t.Row, t.Idx = m.Idx, m.Row
	case CSR:
		t.Kind = CSC
	case CSC:
		t.Kind = CSR
	}
	return t
}

// SharesPattern reports whether two sparse matrices use the same index arrays.
func (m *Matrix) SharesPattern(o *Matrix) bool {
	return m.Ptr == o.Ptr && m.Row == o.Row && m.Idx == o.Idx
}

// IsRelabelled reports whether m is CSR that was prepared with a second numbering of its
// columns, the most used first, so that their part of a vector stays in the cache. Row
// then holds the entries' new columns, followed by the old column for each new one.
func (m *Matrix) IsRelabelled() bool { return m.Kind == CSR && m.Row != (Array{}) }

// String describes the matrix without its values.
func (m *Matrix) String() string {
	s := fmt.Sprintf("%d×%d %v %v", m.Rows, m.Cols, m.Type, m.Kind)
	if m.Kind.IsSparse() {
		s += fmt.Sprintf(" with %d entries", m.Len)
	}
	return s
}

// CheckSize raises ErrTooLarge unless the arrays that m's header describes can
// be indexed and take at most limit bytes.
func (m *Matrix) CheckSize(limit int) {
	if !m.Kind.HasValues() {
		return
	}
	fault.Check(CheckDims(m.Rows, m.Cols))
	entry, offsets := elem.Size(m.Type), 0
	switch m.Kind {
	case COO:
		entry += 8
	case CSR:
		entry, offsets = entry+4, m.Rows+1
	case CSC:
		entry, offsets = entry+4, m.Cols+1
	}
	if bytes := float64(m.Len)*float64(entry) + 8*float64(offsets); bytes > float64(limit) {
		fault.Raise(fault.ErrTooLarge, "a %v needs %.0f bytes; the limit is %d", m, bytes, limit)
	}
}

// CheckDims returns an error unless a kind with arrays can be rows×cols.
func CheckDims(rows, cols int) error {
	switch {
	case rows < 0 || cols < 0:
		return fault.New(fault.ErrShape, "%d×%d has a negative size", rows, cols)
	case rows > MaxDim || cols > MaxDim:
		return fault.New(fault.ErrTooLarge, "%d×%d cannot be stored: the most rows or columns is %d", rows, cols, MaxDim)
	}
	return nil
}

// Times returns a·b for sizes a, b ≥ 0, or math.MaxInt if that overflows.
func Times(a, b int) int {
	if b != 0 && a > math.MaxInt/b {
		return math.MaxInt
	}
	return a * b
}
