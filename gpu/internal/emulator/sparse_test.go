package emulator

import (
	"errors"
	"math"
	"reflect"
	"slices"
	"testing"

	"github.com/spargo-la/spargo/gpu/internal/driver"
	"github.com/spargo-la/spargo/internal/elem"
	"github.com/spargo-la/spargo/promote"
)

func (r *rig) sparse() driver.Sparse {
	r.t.Helper()
	s, err := r.Sparse()
	r.ok(err)
	return s
}

func uploadCSR[T elem.Number](r *rig, cols int, ptr, idx []int32, val ...T) driver.CSR {
	return driver.CSR{
		Type: promote.Of[T](), Rows: len(ptr) - 1, Cols: cols, NNZ: len(idx),
		Ptr: upload(r, ptr...), Idx: upload(r, idx...), Val: upload(r, val...),
	}
}

func wantCSR[T elem.Number](r *rig, c driver.CSR, cols int, ptr, idx []int32, val ...T) {
	r.t.Helper()
	got := matrix[T]{download[int32](r, c.Ptr, c.Rows+1), download[int32](r, c.Idx, c.NNZ), download[T](r, c.Val, c.NNZ)}
	if want := (matrix[T]{ptr, idx, val}); c.Cols != cols || c.Type != promote.Of[T]() || !reflect.DeepEqual(got, want) {
		r.t.Errorf("got %+v holding %v, want %d columns holding %v", c, got, cols, want)
	}
}

func wantValues[T elem.Number](r *rig, p driver.Ptr, want ...T) {
	r.t.Helper()
	if got := download[T](r, p, len(want)); !slices.Equal(got, want) {
		r.t.Errorf("got %v, want %v", got, want)
	}
}

func TestStandInResults(t *testing.T) {
	t.Run("float32", testStandIn[float32])
	t.Run("float64", testStandIn[float64])
	t.Run("complex64", testStandIn[complex64])
	t.Run("complex128", testStandIn[complex128])
}

func testStandIn[T elem.Number](t *testing.T) {
	r := open(t, Config{})
	s := r.sparse()
	a := uploadCSR[T](r, 3, []int32{0, 2, 3}, []int32{0, 2, 1}, 1, 2, 3)  // [1 . 2; . 3 .]
	b := uploadCSR[T](r, 3, []int32{0, 2, 2}, []int32{1, 2}, 4, -2)       // [. 4 -2; . . .]
	l := uploadCSR[T](r, 2, []int32{0, 1, 3}, []int32{0, 0, 1}, 2, -1, 4) // [2 .; -1 4]

	y := r.alloc(2 * sizeOf[T]()) // NaN, which beta = 0 must not read
	r.ok(s.MulVec(y, 2, a, upload[T](r, 1, 2, 3), 0, r.Alloc))
	wantValues[T](r, y, 14, 12)

	y = upload[T](r, 1, 2, 3, 4)
	r.ok(s.MulBlock(y, 1, a, upload[T](r, 1, 2, 3, 4, 5, 6), 10, 2, r.Alloc))
	wantValues[T](r, y, 21, 34, 39, 52)

	c, err := s.Add(a, b, r.Alloc)
	r.ok(err)
	wantCSR[T](r, c, 3, []int32{0, 3, 4}, []int32{0, 1, 2, 1}, 1, 4, 0, 3)

	c, err = s.Mul(l, c, r.Alloc)
	r.ok(err)
	wantCSR[T](r, c, 3, []int32{0, 3, 6}, []int32{0, 1, 2, 0, 1, 2}, 2, 8, 0, -1, 8, 0)

	c, err = s.Transpose(a, r.Alloc)
	r.ok(err)
	wantCSR[T](r, c, 2, []int32{0, 1, 2, 3}, []int32{0, 1, 0}, 1, 3, 2)

	lower, err := s.Triangular(l, true, 2, r.Alloc)
	r.ok(err)
	r.ok(lower.Solve(y, upload[T](r, 2, 4, 11, 14)))
	wantValues[T](r, y, 1, 2, 3, 4)

	u, err := s.Transpose(l, r.Alloc)
	r.ok(err)
	upper, err := s.Triangular(u, false, 1, r.Alloc)
	r.ok(err)
	r.ok(upper.Solve(y, upload[T](r, 4, 24)))
	wantValues[T](r, y, 5, 6)

	if got := r.Stats().VendorCalls; got != 10 {
		t.Errorf("counted %d vendor calls, want 10", got)
	}
}

func TestStandInPreconditions(t *testing.T) {
	r := open(t, Config{})
	s := r.sparse()
	good := uploadCSR(r, 2, []int32{0, 1, 3}, []int32{0, 0, 1}, 1.0, 2, 3)
	x, y := upload(r, 1.0, 2), upload(r, 1.0, 2)
	for says, spoil := range map[string]func(*driver.CSR){
		"empty operand":  func(a *driver.CSR) { a.NNZ = 0 },
		"beyond 32 bits": func(a *driver.CSR) { a.Cols = math.MaxInt },
		"float16":        func(a *driver.CSR) { a.Type = promote.Float16 },
		"mixed types":    func(a *driver.CSR) { a.Type = promote.Float32 },
		"unsorted":       func(a *driver.CSR) { a.Idx = upload[int32](r, 0, 1, 0) },
		"repeated":       func(a *driver.CSR) { a.Idx = upload[int32](r, 0, 1, 1) },
		"out of range":   func(a *driver.CSR) { a.Idx = upload[int32](r, 0, 1, 2) },
		"offsets run":    func(a *driver.CSR) { a.Ptr = upload[int64](r, 0, 1, 3) },
		"out of order":   func(a *driver.CSR) { a.Ptr = upload[int32](r, 0, 4, 3) },
		"do not fit":     func(a *driver.CSR) { a.Val = x },
		"not aligned":    func(a *driver.CSR) { a.Val = r.alloc(64) + 4 },
		"cannot add":     func(a *driver.CSR) { a.Cols = 3 },
	} {
		bad := good
		spoil(&bad)
		_, err := s.Add(bad, good, r.Alloc)
		r.wantFault(err, says)
	}
	r.wantFault(s.MulVec(x, 1, good, x, 0, r.Alloc), "overlaps")
	r.wantFault(s.MulVec(y, 1i, good, x, 0, r.Alloc), "complex scalars")
	r.wantFault(s.MulBlock(y, 1, good, x, 0, 0, r.Alloc), "0 vectors")

	nilpotent := uploadCSR(r, 2, []int32{0, 1, 1}, []int32{1}, 1.0)
	_, err := s.Mul(nilpotent, nilpotent, r.Alloc)
	r.wantFault(err, "0 multiplications")
	_, err = s.Triangular(good, false, 1, r.Alloc)
	r.wantFault(err, "row 1 leaves the triangle")
	_, err = s.Triangular(uploadCSR(r, 1, []int32{0, 1}, []int32{0}, 0.0), true, 1, r.Alloc)
	r.wantFault(err, "absent or zero")
}

func TestSolverNeedsItsWorkspace(t *testing.T) {
	r := open(t, Config{})
	var workspace driver.Ptr
	solver, err := r.sparse().Triangular(uploadCSR(r, 1, []int32{0, 1}, []int32{0}, 2.0), true, 1,
		func(bytes int) (driver.Ptr, error) {
			workspace = r.alloc(bytes)
			return workspace, nil
		})
	r.ok(err)
	x, b := r.alloc(8), upload(r, 1.0)
	r.ok(r.Free(workspace))
	r.wantFault(solver.Solve(x, b), "workspace was freed")
	r.ok(solver.Close())
	r.wantFault(solver.Solve(x, b), "closed")
}

func TestStandInPassesOnAllocationFailures(t *testing.T) {
	r := open(t, Config{})
	a := uploadCSR(r, 1, []int32{0, 1}, []int32{0}, 2.0)
	for n := 1; n <= 4; n++ { // the workspace and three arrays
		r.FailAlloc(n)
		if _, err := r.sparse().Mul(a, a, r.Alloc); !errors.Is(err, driver.ErrOutOfMemory) {
			t.Errorf("allocation %d: got %v", n, err)
		}
	}
}
