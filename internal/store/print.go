package store

import (
	"fmt"
	"slices"
	"sort"
	"strings"
	"unicode/utf8"

	"github.com/x448/float16"

	"github.com/spargo-la/spargo/internal/elem"
	"github.com/spargo-la/spargo/promote"
)

const (
	gridSize    = 12   // the most rows or columns in a grid
	gridEntries = 1000 // COO can have any number of duplicates
	listedEnds  = 3    // the entries shown from each end of a larger matrix
)

// Print returns String followed by the values of a host matrix: a grid if it is
// small, and otherwise its first and last entries, without reading the others.
func (m *Matrix) Print() string {
	count := m.Len
	if m.Kind == Fill {
		count = m.Rows
	}
	lines := []string{m.String()}
	if max(m.Rows, m.Cols) <= gridSize && count <= gridEntries {
		return strings.Join(append(lines, m.grid(count)...), "\n")
	}
	for e := 0; e < count; e++ {
		if e == listedEnds && count > 2*listedEnds {
			lines, e = append(lines, "  …"), count-listedEnds
		}
		i, j, v := m.entry(e)
		lines = append(lines, fmt.Sprintf("  (%d, %d) %s", i, j, FormatValue(v, m.Type)))
	}
	return strings.Join(lines, "\n")
}

// grid returns a line for each row, with a dot for each absent entry.
func (m *Matrix) grid(count int) (lines []string) {
	sums, cells := make([]complex128, m.Rows*m.Cols), slices.Repeat([]string{"·"}, m.Rows*m.Cols)
	for e := range count {
		i, j, v := m.entry(e)
		c := i*m.Cols + j
		sums[c] = elem.Round(sums[c]+v, elem.Computed(m.Type))
		cells[c] = FormatValue(elem.Round(sums[c], m.Type), m.Type)
	}
	widths := make([]int, m.Cols)
	for c, cell := range cells {
		widths[c%m.Cols] = max(widths[c%m.Cols], utf8.RuneCountInString(cell))
	}
	for c, cell := range cells {
		if c%m.Cols == 0 {
			lines = append(lines, "")
		}
		lines[c/m.Cols] += fmt.Sprintf("  %*s", widths[c%m.Cols], cell)
	}
	return lines
}

// entry returns the position and value of entry e, in the order of storage.
func (m *Matrix) entry(e int) (i, j int, v complex128) {
	switch m.Kind {
	case Fill:
		return e, e, m.Scalar
	case Diag:
		i, j = e, e
	case Dense:
		i, j = e/m.Cols, e%m.Cols
	case COO:
		i, j = int(View[int32](m.Row)[e]), int(View[int32](m.Idx)[e])
	case CSR:
		i, j = sort.SearchInts(View[int](m.Ptr), e+1)-1, int(View[int32](m.Idx)[e])
	case CSC:
		j, i, _ = m.T().entry(e)
	}
	return i, j, valueAt[m.Type](m.Val, e)
}

var valueAt = [...]func(Array, int) complex128{
	promote.Float16: widened[float16.Float16], promote.Float32: widened[float32], promote.Float64: widened[float64],
	promote.Complex64: widened[complex64], promote.Complex128: widened[complex128],
}

func widened[T promote.Element](a Array, e int) complex128 { return elem.Widen(View[T](a)[e]) }

// FormatValue returns a value of type t to six digits.
func FormatValue(v complex128, t promote.Type) string {
	if t.IsComplex() {
		return fmt.Sprintf("%.6g%+.6gi", real(v), imag(v))
	}
	return fmt.Sprintf("%.6g", real(v))
}
