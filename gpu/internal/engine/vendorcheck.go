package engine

import (
	"math"
	"slices"

	"github.com/spargo-la/spargo/gpu/internal/driver"
	"github.com/spargo-la/spargo/internal/cpu"
	"github.com/spargo-la/spargo/internal/fault"
	"github.com/spargo-la/spargo/internal/step"
	"github.com/spargo-la/spargo/internal/store"
	"github.com/spargo-la/spargo/promote"
)

// routine is one of the vendor's routines.
type routine string

const (
	vendorMulVec    routine = "matrix-vector product"
	vendorMulBlock  routine = "block product"
	vendorAdd       routine = "sum"
	vendorMul       routine = "sparse product"
	vendorTranspose routine = "transposition"

	vendorSolve      routine = "triangular solve"
	vendorSolveBlock routine = "triangular block solve"
)

type vendorUse struct {
	routine routine
	t       promote.Type
}

// sparse returns the vendor's library. The first use of a routine in a type
// must match the CPU on a small problem whose arithmetic is exact.
func (k typed) sparse(r routine) driver.Sparse {
	library := fault.Must(k.drv.Sparse())
	use := vendorUse{r, k.t}
	if k.trusted[use] {
		return library
	}
	passed, mark, limits, vendor := false, k.Mark(), k.config, k.vendor
	k.trusted[use] = true // the check itself comes back here
	k.vendor, k.config.MemoryLimit, k.config.NarrowLimit = true, math.MaxInt, math.MaxInt32
	defer func() { k.trusted[use], k.vendor, k.config = passed, vendor, limits }()
	if passed = sameMatrix(k.download(trial(k.Call, r, k.t)), trial(cpu.Device{}, r, k.t)); !passed {
		fault.Raise(driver.ErrDevice, "%s computes a wrong %v %s, so it is refused", library.Name(), k.t, r)
	}
	k.Release(mark, nil)
	return library
}

// trial runs a routine on operands with an empty row, a stored zero and sums that cancel.
func trial(dev step.Device, r routine, t promote.Type) *store.Matrix {
	load := func(m *store.Matrix) *store.Matrix {
		narrow := cpu.Device{}.NewValues(m, t)
		cpu.Device{}.Convert(narrow, m, step.Whole)
		return dev.Load(narrow)
	}
	if r == vendorSolve || r == vendorSolveBlock {
		return trialSolve(dev, r, load)
	}
	sparse := func(ptr []int, idx []int32, v ...complex128) *store.Matrix {
		return load(fault.Must(cpu.NewCompressed(store.CSR, 3, 3, ptr, idx, v)))
	}
	a := sparse([]int{0, 2, 2, 5}, []int32{0, 2, 0, 1, 2}, 1+2i, 1+2i, 3, 0, 5-1i)
	b := sparse([]int{0, 2, 3, 4}, []int32{0, 1, 2, 1}, -1-2i, 7, 4i+2, -7)
	k := dev.Kernels(t)
	switch r {
	case vendorAdd:
		return k.Add(a, b)
	case vendorMul:
		return k.Mul(a, b)
	case vendorTranspose:
		return k.Transpose(a)
	}
	x := []complex128{1, 2 - 1i, 3, 4, 5i + 1, 6}
	if r == vendorMulVec {
		x = x[:3]
	}
	in := load(store.Block(3, len(x)/3, x))
	y := load(store.Block(3, len(x)/3, slices.Repeat([]complex128{complex(math.NaN(), math.NaN())}, len(x))))
	k.Apply(y, 2, a, in, 0)
	k.Apply(y, -1, b, in, 3)
	return y
}

func sameMatrix(a, b *store.Matrix) bool {
	values := func(m *store.Matrix) []complex128 {
		wide := cpu.Device{}.NewValues(m, promote.Complex128)
		cpu.Device{}.Convert(wide, m, step.Whole)
		return store.View[complex128](wide.Val)
	}
	return slices.Equal(store.View[int](a.Ptr), store.View[int](b.Ptr)) &&
		slices.Equal(store.View[int32](a.Idx), store.View[int32](b.Idx)) && slices.Equal(values(a), values(b))
}
