package native

import (
	"fmt"
	"unsafe"

	"github.com/spargo-la/spargo/gpu/internal/driver"
	"github.com/spargo-la/spargo/internal/dl"
	"github.com/spargo-la/spargo/promote"
)

// Sparse is a sparse library whose handle can be released.
type Sparse interface {
	driver.Sparse
	Close() error
}

// Typed holds one V for each element type, indexed by promote.Type.
type Typed[V any] [promote.Complex128 + 1]V

// DeclareTyped declares the versions of a function for float32, float64,
// complex64 and complex128. Their names are format with one of the four letters.
func DeclareTyped[F any](t *dl.Table, format, letters string, funcs *Typed[F]) {
	for i, elem := range []promote.Type{promote.Float32, promote.Float64, promote.Complex64, promote.Complex128} {
		t.Func(fmt.Sprintf(format, letters[i]), &funcs[elem])
	}
}

// Descriptors is the part of cuSPARSE and rocSPARSE that is the same: the
// handle, and the descriptions of operands.
type Descriptors struct {
	CreateHandle  func(handle *dl.Handle) Status
	DestroyHandle func(handle dl.Handle) Status
	SetStream     func(handle, stream dl.Handle) Status

	CreateCSR func(matrix *dl.Handle, rows, cols, nnz int, ptr, idx, val driver.Ptr,
		ptrType, idxType, base, elem int32) Status
	DestroyCSR     func(matrix dl.Handle) Status
	CSRSize        func(matrix dl.Handle, rows, cols, nnz *int) Status
	SetCSRArrays   func(matrix dl.Handle, ptr, idx, val driver.Ptr) Status
	CreateBlock    func(block *dl.Handle, rows, cols, stride int, values driver.Ptr, elem, order int32) Status
	DestroyBlock   func(block dl.Handle) Status
	CreateGeneral  func(properties *dl.Handle) Status
	DestroyGeneral func(properties dl.Handle) Status

	Elem Typed[int32]

	Index32, ZeroBased, RowMajor, Plain, WithValues, Lower, Upper int32

	OutOfMemory Status
	Explain     func(Status) string
}

// Session is a sparse library's handle on a device's stream. A new handle takes
// its scalars from host memory, which is what the routines pass.
type Session struct {
	*Descriptors
	Device *Device
	Handle dl.Handle
}

// NewSession creates a handle on d, which must be current.
func NewSession(d *Device, api *Descriptors) (*Session, error) {
	s := &Session{Descriptors: api, Device: d}
	err := d.withRoom(func() error {
		return s.check("starting the sparse library", s.CreateHandle(&s.Handle))
	})
	if err != nil {
		return nil, err
	}
	if err := s.check("setting the sparse library's stream", s.SetStream(s.Handle, d.stream)); err != nil {
		s.DestroyHandle(s.Handle)
		return nil, err
	}
	return s, nil
}

// Close releases the handle.
func (s *Session) Close() error {
	return s.check("closing the sparse library", s.DestroyHandle(s.Handle))
}

func (s *Session) check(action string, status Status) error {
	if status == 0 {
		return nil
	}
	return failure(status == s.OutOfMemory, action, s.Explain(status), status)
}

// Scalar returns host memory that holds z in the element type t.
func Scalar(t promote.Type, z complex128) unsafe.Pointer {
	// The real part comes first, so a complex number also serves as a real one.
	if t.Real() == promote.Float32 {
		return unsafe.Pointer(new(complex64(z)))
	}
	return unsafe.Pointer(&z)
}

// ElemSize returns the bytes in one element of any type but float16.
func ElemSize(t promote.Type) int {
	return Typed[int]{promote.Float32: 4, promote.Float64: 8, promote.Complex64: 8, promote.Complex128: 16}[t]
}
