package native

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/spargo-la/spargo/gpu/internal/driver"
	"github.com/spargo-la/spargo/internal/dl"
	"github.com/spargo-la/spargo/promote"
)

// Routine is one use of a sparse library: a series of steps and the descriptors
// they need. After a step fails the later ones do nothing, so a routine reads
// straight through and has its one error checked by End.
type Routine struct {
	session *Session
	name    string
	elem    promote.Type
	alloc   driver.Allocator
	owned   []descriptor
	status  Status
	err     error
}

type descriptor struct {
	handle  dl.Handle
	destroy func(dl.Handle) Status
}

// Begin starts a routine on elements of one type. End must follow.
func (s *Session) Begin(name string, elem promote.Type, alloc driver.Allocator) *Routine {
	r := &Routine{session: s, name: name, elem: elem, alloc: alloc}
	if ElemSize(elem) == 0 {
		r.Fail(fmt.Sprintf("%v is not supported", elem))
	}
	return r
}

// End destroys the descriptors and returns the first failure.
func (r *Routine) End() error {
	for _, d := range slices.Backward(r.owned) {
		if status := d.destroy(d.handle); r.err == nil && status != 0 {
			r.err = r.session.check(r.name+": destroying a descriptor", status)
		}
	}
	r.owned = nil
	return r.err
}

// Result ends a routine that made c.
func (r *Routine) Result(c driver.CSR) (driver.CSR, error) {
	if err := r.End(); err != nil {
		return driver.CSR{}, err
	}
	return c, nil
}

// Status returns the library's status from the step that failed, or zero.
func (r *Routine) Status() Status { return r.status }

// Fail fails the routine, unless it has failed already.
func (r *Routine) Fail(why string) {
	if r.err == nil {
		r.err = fmt.Errorf("%w: %s: %s", driver.ErrDevice, r.name, why)
	}
}

// Do runs a step.
func (r *Routine) Do(step string, call func() Status) {
	if r.err != nil {
		return
	}
	if r.status = call(); r.status != 0 {
		r.err = r.session.check(r.name+": "+step, r.status)
	}
}

// Alloc returns device memory. It is never null, even for zero bytes, because
// the libraries take a null workspace for a question about its size.
func (r *Routine) Alloc(bytes int) (p driver.Ptr) {
	if bytes < 0 {
		r.Fail("the library asks for an impossible amount of memory")
	}
	if r.err == nil {
		p, r.err = r.alloc(max(bytes, 16))
	}
	return p
}

// Workspace runs a step that reports a size, and allocates that much.
func (r *Routine) Workspace(size func(bytes *int) Status) driver.Ptr {
	var bytes int
	r.Do("sizing the workspace", func() Status { return size(&bytes) })
	return r.Alloc(bytes)
}

// Own creates a descriptor that lasts until End.
func (r *Routine) Own(create func(*dl.Handle) Status, destroy func(dl.Handle) Status) dl.Handle {
	var handle dl.Handle
	r.Do("creating a descriptor", func() Status { return create(&handle) })
	if r.err == nil {
		r.owned = append(r.owned, descriptor{handle, destroy})
	}
	return handle
}

// CSR describes a matrix.
func (r *Routine) CSR(a driver.CSR) dl.Handle {
	s := r.session
	return r.Own(func(h *dl.Handle) Status {
		return s.CreateCSR(h, a.Rows, a.Cols, a.NNZ, a.Ptr, a.Idx, a.Val, s.Index32, s.Index32, s.ZeroBased, s.Elem[r.elem])
	}, s.DestroyCSR)
}

// Block describes a row-major block of k vectors.
func (r *Routine) Block(rows, k int, values driver.Ptr) dl.Handle {
	s := r.session
	return r.Own(func(h *dl.Handle) Status {
		return s.CreateBlock(h, rows, k, k, values, s.Elem[r.elem], s.RowMajor)
	}, s.DestroyBlock)
}

// General describes a general matrix with indices from zero, for the routines
// that take its arrays one by one.
func (r *Routine) General() dl.Handle {
	return r.Own(r.session.CreateGeneral, r.session.DestroyGeneral)
}

// NewResult returns a matrix with room for its offsets and no entries yet.
func (r *Routine) NewResult(rows, cols int) driver.CSR {
	return driver.CSR{Type: r.elem, Rows: rows, Cols: cols, Ptr: r.Alloc(4 * (rows + 1))}
}

// AllocEntries gives a result room for its entries.
func (r *Routine) AllocEntries(c *driver.CSR, nnz int) {
	// Every routine's operands imply an entry, but a library whose counters
	// overflow can report none and call that success.
	if nnz <= 0 {
		r.Fail(fmt.Sprintf("the library counts %d entries in a result that has some", nnz))
	}
	c.NNZ, c.Idx, c.Val = nnz, r.Alloc(4*nnz), r.Alloc(ElemSize(r.elem)*nnz)
}

// AllocCounted is AllocEntries for a result whose descriptor holds the count.
func (r *Routine) AllocCounted(c *driver.CSR, matrix dl.Handle) {
	var rows, cols, nnz int
	r.Do("reading the result's size", func() Status { return r.session.CSRSize(matrix, &rows, &cols, &nnz) })
	r.AllocEntries(c, nnz)
	r.Do("attaching the result", func() Status { return r.session.SetCSRArrays(matrix, c.Ptr, c.Idx, c.Val) })
}

// Fill returns the library's name for a triangle.
func (s *Session) Fill(lower bool) int32 {
	if lower {
		return s.Lower
	}
	return s.Upper
}

// Solver turns a routine that analysed a matrix into a solver, which ends the
// routine when it is closed.
func (r *Routine) Solver(prepare func(x, b driver.Ptr) error, solve func(x, b driver.Ptr) Status) (driver.Solver, error) {
	if r.err != nil {
		return nil, r.End()
	}
	r.alloc = nil // it points at the caller, which a kept solver must not keep from being collected
	return &solver{r, prepare, solve}, nil
}

type solver struct {
	analysis *Routine
	prepare  func(x, b driver.Ptr) error
	solve    func(x, b driver.Ptr) Status
}

func (s *solver) Solve(x, b driver.Ptr) error {
	r := s.analysis
	if r.owned == nil {
		return fmt.Errorf("%w: %s: the solver is closed", driver.ErrDevice, r.name)
	}
	if err := s.prepare(x, b); err != nil {
		return err
	}
	if status := s.solve(x, b); status != 0 {
		return r.session.check(r.name+": solving", status)
	}
	return nil
}

// Close waits first, because a queued solve may use what the descriptors own.
func (s *solver) Close() error {
	if s.analysis.owned == nil {
		return nil
	}
	return cmp.Or(s.analysis.session.Device.Sync(), s.analysis.End())
}
