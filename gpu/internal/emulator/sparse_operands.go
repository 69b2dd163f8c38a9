package emulator

import (
	"errors"
	"unsafe"

	"github.com/spargo-la/spargo/gpu/internal/driver"
	"github.com/spargo-la/spargo/internal/elem"
	"github.com/spargo-la/spargo/promote"
)

// matrix is a CSR matrix in device or host memory.
type matrix[T elem.Number] struct {
	ptr, idx []int32
	val      []T
}

func (m matrix[T]) row(i int) ([]int32, []T) {
	return m.idx[m.ptr[i]:m.ptr[i+1]], m.val[m.ptr[i]:m.ptr[i+1]]
}

func sizeOf[E any]() int { return int(unsafe.Sizeof(*new(E))) }

// view returns the n > 0 elements at p, which must be aligned as on a GPU.
func view[E any](h *heap, p driver.Ptr, n int) ([]E, error) {
	if p%driver.Ptr(sizeOf[E]()) != 0 {
		return nil, faultf("%#x is not aligned to %d bytes", p, sizeOf[E]())
	}
	b, err := h.bytes(p, n*sizeOf[E]())
	if err != nil {
		return nil, err
	}
	return unsafe.Slice((*E)(unsafe.Pointer(&b[0])), n), nil
}

func (r typed[T]) view(a driver.CSR) (matrix[T], error) {
	ptr, ptrErr := view[int32](r.heap, a.Ptr, a.Rows+1)
	idx, idxErr := view[int32](r.heap, a.Idx, a.NNZ)
	val, valErr := view[T](r.heap, a.Val, a.NNZ)
	return matrix[T]{ptr, idx, val}, errors.Join(ptrErr, idxErr, valErr)
}

// operand returns a if it is all that [driver.CSR] promises.
func (r typed[T]) operand(a driver.CSR) (matrix[T], error) {
	if a.Type != promote.Of[T]() {
		return matrix[T]{}, faultf("mixed types %v and %v", promote.Of[T](), a.Type)
	}
	if min(a.Rows, a.Cols, a.NNZ) < 1 {
		return matrix[T]{}, faultf("empty operand: %d×%d with %d entries", a.Rows, a.Cols, a.NNZ)
	}
	if max(a.Rows, a.Cols, a.NNZ) > maxCount {
		return matrix[T]{}, faultf("operand beyond 32 bits: %d×%d with %d entries", a.Rows, a.Cols, a.NNZ)
	}
	m, err := r.view(a)
	if err != nil {
		return m, err
	}
	if m.ptr[0] != 0 || int(m.ptr[a.Rows]) != a.NNZ {
		return m, faultf("offsets run from %d to %d, not from 0 to %d", m.ptr[0], m.ptr[a.Rows], a.NNZ)
	}
	for i := range a.Rows {
		if m.ptr[i] > m.ptr[i+1] || int(m.ptr[i+1]) > a.NNZ {
			return m, faultf("offsets are out of order at row %d", i)
		}
		previous := int32(-1)
		idx, _ := m.row(i)
		for _, j := range idx {
			if j <= previous || int(j) >= a.Cols {
				return m, faultf("columns of row %d are unsorted, repeated or out of range", i)
			}
			previous = j
		}
	}
	return m, nil
}

// triangle returns a if it is triangular, with a stored diagonal free of zeros.
func (r typed[T]) triangle(a driver.CSR, lower bool) (matrix[T], error) {
	m, err := r.operand(a)
	if err != nil {
		return m, err
	}
	if a.Rows != a.Cols {
		return m, faultf("a %d×%d matrix is not square", a.Rows, a.Cols)
	}
	for i := range a.Rows {
		idx, val := m.row(i)
		d := diagonalAt(idx, lower)
		if len(idx) == 0 || int(idx[d]) != i || val[d] == 0 {
			return m, faultf("row %d leaves the triangle, or its diagonal is absent or zero", i)
		}
	}
	return m, nil
}

// diagonalAt returns where a row of a triangle has its diagonal.
func diagonalAt(idx []int32, lower bool) int {
	if lower {
		return len(idx) - 1
	}
	return 0
}

// blocks returns the output and the input of a product or solve with a.
func (r typed[T]) blocks(out driver.Ptr, a driver.CSR, in driver.Ptr, k int) (y, x []T, err error) {
	if k < 1 {
		return nil, nil, faultf("a block of %d vectors", k)
	}
	if overlap(out, a.Rows*k*sizeOf[T](), in, a.Cols*k*sizeOf[T]()) {
		return nil, nil, fault("the output overlaps the input")
	}
	y, yErr := view[T](r.heap, out, a.Rows*k)
	x, xErr := view[T](r.heap, in, a.Cols*k)
	return y, x, errors.Join(yErr, xErr)
}

// workspace takes memory and overwrites it, as a vendor's routine would.
func (r typed[T]) workspace(bytes int) (driver.Ptr, error) {
	p, err := r.alloc(bytes)
	if err != nil {
		return 0, err
	}
	b, err := r.heap.bytes(p, bytes)
	fill(b, poison)
	return p, err
}

// store copies a result into memory from the allocator.
func (r typed[T]) store(m matrix[T], cols int) (driver.CSR, error) {
	c := driver.CSR{Type: promote.Of[T](), Rows: len(m.ptr) - 1, Cols: cols, NNZ: len(m.idx)}
	var err error
	if c.Ptr, err = r.alloc(4 * len(m.ptr)); err != nil {
		return driver.CSR{}, err
	}
	if c.Idx, err = r.alloc(4 * c.NNZ); err != nil {
		return driver.CSR{}, err
	}
	if c.Val, err = r.alloc(sizeOf[T]() * c.NNZ); err != nil {
		return driver.CSR{}, err
	}
	stored, err := r.view(c)
	if err != nil {
		return driver.CSR{}, err
	}
	copy(stored.ptr, m.ptr)
	copy(stored.idx, m.idx)
	copy(stored.val, m.val)
	return c, nil
}
