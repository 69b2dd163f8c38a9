package drivertest

import (
	"errors"
	"math"
	"math/cmplx"
	"slices"
	"testing"

	"github.com/spargo-la/spargo/gpu/internal/driver"
	"github.com/spargo-la/spargo/promote"
)

type number interface {
	float32 | float64 | complex64 | complex128
}

// table is a small matrix. Its zeros are absent from its sparse form.
type table [][]complex128

// stored stands for an entry that is stored and zero.
var stored = cmplx.Inf()

// fixture moves tables to and from a device. For real types it drops the
// imaginary parts; the tables are chosen so that this commutes with the routines.
type fixture[T number] struct {
	t     *testing.T
	d     driver.Device
	alloc driver.Allocator
}

func convert[T number](z complex128) (v T) {
	switch p := any(&v).(type) {
	case *float32:
		*p = float32(real(z))
	case *float64:
		*p = real(z)
	case *complex64:
		*p = complex64(z)
	case *complex128:
		*p = z
	}
	return v
}

func (m table) sparse() (ptr, idx []int32, val []complex128) {
	ptr = []int32{0}
	for _, row := range m {
		for j, z := range row {
			if z == stored {
				idx, val = append(idx, int32(j)), append(val, 0)
			} else if z != 0 {
				idx, val = append(idx, int32(j)), append(val, z)
			}
		}
		ptr = append(ptr, int32(len(idx)))
	}
	return ptr, idx, val
}

func (f fixture[T]) values(zs []complex128) []T {
	values := make([]T, len(zs))
	for i, z := range zs {
		values[i] = convert[T](z)
	}
	return values
}

func (f fixture[T]) block(m table) driver.Ptr {
	return upload(f.t, f.d, f.alloc, f.values(slices.Concat(m...)))
}

func (f fixture[T]) csr(m table) driver.CSR {
	ptr, idx, val := m.sparse()
	return driver.CSR{Type: promote.Of[T](), Rows: len(m), Cols: len(m[0]), NNZ: len(idx),
		Ptr: upload(f.t, f.d, f.alloc, ptr), Idx: upload(f.t, f.d, f.alloc, idx), Val: f.block(table{val})}
}

func (f fixture[T]) expectBlock(what string, p driver.Ptr, m table) {
	f.t.Helper()
	want := f.values(slices.Concat(m...))
	if got := download[T](f.t, f.d, p, len(want)); !slices.Equal(got, want) {
		f.t.Errorf("%s: got %v, want %v", what, got, want)
	}
}

func (f fixture[T]) expectCSR(what string, c driver.CSR, m table) {
	f.t.Helper()
	ptr, idx, val := m.sparse()
	if c.Type != promote.Of[T]() || c.Rows != len(m) || c.Cols != len(m[0]) || c.NNZ != len(idx) {
		f.t.Fatalf("%s: got %+v, want %d×%d with %d entries", what, c, len(m), len(m[0]), len(idx))
	}
	gotPtr, gotIdx := download[int32](f.t, f.d, c.Ptr, len(ptr)), download[int32](f.t, f.d, c.Idx, len(idx))
	if !slices.Equal(gotPtr, ptr) || !slices.Equal(gotIdx, idx) {
		f.t.Errorf("%s: got the pattern %v %v, want %v %v", what, gotPtr, gotIdx, ptr, idx)
	}
	f.expectBlock(what, c.Val, table{val})
}

// persist fails each of a routine's allocations in turn, and then lets it succeed.
func persist[R any](t *testing.T, alloc driver.Allocator, routine func(driver.Allocator) (R, error)) R {
	t.Helper()
	for allowed := 0; ; allowed++ {
		left := allowed
		result, err := routine(func(bytes int) (driver.Ptr, error) {
			if left--; left < 0 {
				return 0, driver.ErrOutOfMemory
			}
			return alloc(bytes)
		})
		if left >= 0 {
			must(t, err)
			return result
		}
		if !errors.Is(err, driver.ErrOutOfMemory) {
			t.Fatalf("with %d allocations: got %v, want ErrOutOfMemory", allowed, err)
		}
	}
}

func checkSparse[T number](t *testing.T, d driver.Device) {
	s, err := d.Sparse()
	must(t, err)
	t.Logf("%+v", s.Name())
	alloc, free := allocator(t, d)
	defer free()
	f := fixture[T]{t, d, alloc}

	a := f.csr(table{{1, 0, 2 + 1i, 0}, {0, 0, 0, 0}, {0, 3, 1, -1}})
	b := f.csr(table{{-1, 5, 0, 0}, {0, 0, 0, 7}, {0, 1, 0, 0}})
	c := f.csr(table{{0, 1}, {2, 0}, {0, 4}, {0, 4}})
	f.expectCSR("Add", persist(t, alloc, func(alloc driver.Allocator) (driver.CSR, error) { return s.Add(a, b, alloc) }),
		table{{stored, 5, 2 + 1i, 0}, {0, 0, 0, 7}, {0, 4, 1, -1}})
	f.expectCSR("Mul", persist(t, alloc, func(alloc driver.Allocator) (driver.CSR, error) { return s.Mul(a, c, alloc) }),
		table{{0, 9 + 4i}, {0, 0}, {6, stored}})
	f.expectCSR("Transpose", persist(t, alloc, func(alloc driver.Allocator) (driver.CSR, error) { return s.Transpose(a, alloc) }),
		table{{1, 0, 0}, {0, 0, 3}, {2 + 1i, 0, 1}, {0, 0, -1}})
	f.checkProducts(s, a)
	f.checkSolves(s)
}

var nan = complex(math.NaN(), 0)

func (f fixture[T]) checkProducts(s driver.Sparse, a driver.CSR) {
	x, y := f.block(table{{1, 2, 3, 4}}), f.block(table{{nan, nan, nan}})
	must(f.t, s.MulVec(y, 2, a, x, 0, f.alloc))
	f.expectBlock("MulVec over NaN", y, table{{14 + 6i, 0, 10}})
	y = f.block(table{{1, 2, 3}})
	must(f.t, s.MulVec(y, 2, a, x, 3+1i, f.alloc))
	f.expectBlock("MulVec", y, table{{17 + 7i, 6 + 2i, 19 + 3i}})

	x, y = f.block(table{{1, 0}, {2, 1}, {3, 0}, {4, 1}}), f.block(table{{nan, nan}, {nan, nan}, {nan, nan}})
	must(f.t, s.MulBlock(y, 2, a, x, 0, 2, f.alloc))
	f.expectBlock("MulBlock over NaN", y, table{{14 + 6i, 0}, {0, 0}, {10, 4}})
	y = f.block(table{{1, 2}, {3, 4}, {5, 6}})
	must(f.t, s.MulBlock(y, 2, a, x, -1, 2, f.alloc))
	f.expectBlock("MulBlock", y, table{{13 + 6i, -2}, {-3, -4}, {5, -2}})
}

func (f fixture[T]) checkSolves(s driver.Sparse) {
	lower, upper := table{{2, 0, 0}, {1i + 1, 4, 0}, {0, 3, 1}}, table{{2, 1i + 1, 0}, {0, 4, 3}, {0, 0, 1}}
	for _, test := range []struct {
		a     table
		lower bool
		x, b  table
	}{
		{lower, true, table{{1}, {2}, {3}}, table{{2}, {9 + 1i}, {9}}},
		{upper, false, table{{1}, {2}, {3}}, table{{4 + 2i}, {17}, {3}}},
		{lower, true, table{{1, 0}, {2, 1}, {3, 5}}, table{{2, 0}, {9 + 1i, 4}, {9, 8}}},
		{upper, false, table{{1, 0}, {2, 1}, {3, 5}}, table{{4 + 2i, 1 + 1i}, {17, 19}, {3, 5}}},
	} {
		a, k := f.csr(test.a), len(test.x[0])
		solver := persist(f.t, f.alloc, func(alloc driver.Allocator) (driver.Solver, error) {
			return s.Triangular(a, test.lower, k, alloc)
		})
		for range 2 { // one analysis serves operands at new addresses
			x, b := f.block(table{slices.Repeat([]complex128{nan}, 3*k)}), f.block(test.b)
			must(f.t, solver.Solve(x, b))
			f.expectBlock("Solve", x, test.x)
			f.expectBlock("Solve's right-hand side", b, test.b)
		}
		must(f.t, solver.Close())
		if err := solver.Solve(0, 0); !errors.Is(err, driver.ErrDevice) {
			f.t.Errorf("a closed solver gives %v, want ErrDevice", err)
		}
	}
}
