package emulator

import (
	"cmp"
	"errors"
	"math"
	"slices"

	"github.com/spargo-la/spargo/gpu/internal/driver"
	"github.com/spargo-la/spargo/internal/elem"
)

// maxCount is the most entries or multiplications that a vendor's routine takes.
const maxCount = math.MaxInt32

// typed implements routines as plainly as possible.
type typed[T elem.Number] struct {
	heap  *heap
	alloc driver.Allocator
}

type entry[T elem.Number] struct {
	col int32
	val T
}

// appendRow adds a row that holds the sum of the entries, which it sorts.
func (m *matrix[T]) appendRow(entries []entry[T]) {
	slices.SortStableFunc(entries, func(a, b entry[T]) int { return cmp.Compare(a.col, b.col) })
	for i, e := range entries {
		if i > 0 && e.col == entries[i-1].col {
			m.val[len(m.val)-1] += e.val
		} else {
			m.idx, m.val = append(m.idx, e.col), append(m.val, e.val)
		}
	}
	m.ptr = append(m.ptr, int32(len(m.idx)))
}

// assemble stores the matrix whose row i is the sum of what terms(i) emits.
func (r typed[T]) assemble(rows, cols, workspace int, terms func(i int, emit func(col int32, val T))) (driver.CSR, error) {
	if _, err := r.workspace(workspace); err != nil {
		return driver.CSR{}, err
	}
	m := matrix[T]{ptr: []int32{0}}
	var entries []entry[T]
	emit := func(col int32, val T) { entries = append(entries, entry[T]{col, val}) }
	for i := range rows {
		entries = entries[:0]
		terms(i, emit)
		m.appendRow(entries)
	}
	return r.store(m, cols)
}

func (r typed[T]) add(a, b driver.CSR) (driver.CSR, error) {
	left, leftErr := r.operand(a)
	right, rightErr := r.operand(b)
	if err := errors.Join(leftErr, rightErr); err != nil {
		return driver.CSR{}, err
	}
	if a.Rows != b.Rows || a.Cols != b.Cols {
		return driver.CSR{}, faultf("cannot add %d×%d and %d×%d", a.Rows, a.Cols, b.Rows, b.Cols)
	}
	return r.assemble(a.Rows, a.Cols, 4*a.Rows, func(i int, emit func(int32, T)) {
		for _, m := range []matrix[T]{left, right} {
			idx, val := m.row(i)
			for p, j := range idx {
				emit(j, val[p])
			}
		}
	})
}

func (r typed[T]) mul(a, b driver.CSR) (driver.CSR, error) {
	left, leftErr := r.operand(a)
	right, rightErr := r.operand(b)
	if err := errors.Join(leftErr, rightErr); err != nil {
		return driver.CSR{}, err
	}
	if a.Cols != b.Rows {
		return driver.CSR{}, faultf("cannot multiply %d×%d by %d×%d", a.Rows, a.Cols, b.Rows, b.Cols)
	}
	products := 0
	for _, k := range left.idx {
		products += int(right.ptr[k+1] - right.ptr[k])
	}
	if products < 1 || products > maxCount {
		return driver.CSR{}, faultf("%d multiplications, not 1 to %d", products, maxCount)
	}
	return r.assemble(a.Rows, b.Cols, 12*products, func(i int, emit func(int32, T)) {
		inner, factors := left.row(i)
		for p, k := range inner {
			idx, val := right.row(int(k))
			for q, j := range idx {
				emit(j, factors[p]*val[q])
			}
		}
	})
}

func (r typed[T]) transpose(a driver.CSR) (driver.CSR, error) {
	m, err := r.operand(a)
	if err != nil {
		return driver.CSR{}, err
	}
	columns := make([][]entry[T], a.Cols)
	for i := range a.Rows {
		idx, val := m.row(i)
		for p, j := range idx {
			columns[j] = append(columns[j], entry[T]{int32(i), val[p]})
		}
	}
	return r.assemble(a.Cols, a.Rows, 4*a.NNZ, func(j int, emit func(int32, T)) {
		for _, e := range columns[j] {
			emit(e.col, e.val)
		}
	})
}

func (r typed[T]) mulBlock(out driver.Ptr, alpha complex128, a driver.CSR, in driver.Ptr, beta complex128, k int) error {
	m, err := r.operand(a)
	if err != nil {
		return err
	}
	if !a.Type.IsComplex() && (imag(alpha) != 0 || imag(beta) != 0) {
		return faultf("mixed types: complex scalars with a %v matrix", a.Type)
	}
	y, x, err := r.blocks(out, a, in, k)
	if err != nil {
		return err
	}
	if _, err := r.workspace(4 * (a.NNZ/32 + 1)); err != nil {
		return err
	}
	scaleProduct, scaleOld := elem.Narrow[T](alpha), elem.Narrow[T](beta)
	for i := range a.Rows {
		idx, val := m.row(i)
		for c := range k {
			var sum T
			for p, j := range idx {
				sum += val[p] * x[int(j)*k+c]
			}
			if sum *= scaleProduct; scaleProduct == 0 { // as cuSPARSE, which then reads neither a nor x
				sum = 0
			}
			if scaleOld != 0 {
				sum += scaleOld * y[i*k+c]
			}
			y[i*k+c] = sum
		}
	}
	return nil
}

func (r typed[T]) analyse(a driver.CSR, lower bool, k int) (driver.Ptr, error) {
	if _, err := r.triangle(a, lower); err != nil {
		return 0, err
	}
	if k < 1 {
		return 0, faultf("a block of %d vectors", k)
	}
	return r.workspace(4 * a.Rows * k)
}

func (r typed[T]) solve(out driver.Ptr, a driver.CSR, in driver.Ptr, lower bool, k int) error {
	m, err := r.triangle(a, lower)
	if err != nil {
		return err
	}
	x, b, err := r.blocks(out, a, in, k)
	if err != nil {
		return err
	}
	for i := range a.Rows {
		if !lower {
			i = a.Rows - 1 - i
		}
		idx, val := m.row(i)
		for c := range k {
			rest := b[i*k+c]
			for p, j := range idx {
				if int(j) != i {
					rest -= val[p] * x[int(j)*k+c]
				}
			}
			x[i*k+c] = rest / val[diagonalAt(idx, lower)]
		}
	}
	return nil
}
