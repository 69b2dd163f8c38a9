package engine

import (
	"math"
	"sort"

	"github.com/spargo-la/spargo/gpu/internal/driver"
	"github.com/spargo-la/spargo/gpu/internal/kernels"
	"github.com/spargo-la/spargo/internal/elem"
	"github.com/spargo-la/spargo/internal/fault"
	"github.com/spargo-la/spargo/internal/store"
)

// vendorTakes reports whether the vendor's routines are safe for these
// operands. They have given wrong results for empty matrices and mixed
// precision, and take no 64-bit offsets with 32-bit columns.
func (k typed) vendorTakes(ms ...*store.Matrix) bool {
	for _, m := range ms {
		if m.Kind != store.CSR || m.Type != k.t || m.Len == 0 || (offsets{m.Ptr}).wide() {
			return false
		}
	}
	return true
}

// vendorTransposes reports whether to use the vendor for the one job that it
// does faster than our kernels, once it is large.
func (k typed) vendorTransposes(m *store.Matrix) bool {
	return (k.vendor || m.Len >= 1<<21) && k.vendorTakes(m)
}

func (k typed) vendorApplies(a *store.Matrix) bool { return k.vendor && k.vendorTakes(a) }

func vendorCSR(m *store.Matrix) driver.CSR {
	return driver.CSR{Type: m.Type, Rows: m.Rows, Cols: m.Cols, NNZ: m.Len, Ptr: address(m.Ptr), Idx: address(m.Idx), Val: address(m.Val)}
}

// allocForVendor returns errors, so that a routine can free its descriptors.
func (c *Call) allocForVendor(bytes int) (p driver.Ptr, err error) {
	defer fault.Catch(&err)
	return address(c.alloc(max(bytes, 1))), nil
}

// fromVendor returns a routine's result, which lies in buffers of this call.
func (c *Call) fromVendor(m driver.CSR, err error) *store.Matrix {
	fault.Check(err)
	array := func(p driver.Ptr) store.Array {
		for i := len(c.allocated) - 1; i >= 0; i-- {
			if c.allocated[i].ptr == p {
				return store.Array{Device: c.allocated[i]}
			}
		}
		return store.Array{}
	}
	result := &store.Matrix{Kind: store.CSR, Type: m.Type, Rows: m.Rows, Cols: m.Cols, Len: m.NNZ, Ptr: array(m.Ptr), Idx: array(m.Idx), Val: array(m.Val)}
	result.CheckSize(c.Limit())
	return result
}

// vendorApply relies on every array starting its own buffer, since the block
// product has been wrong for pointers that are not aligned to 16 bytes.
func (k typed) vendorApply(y *store.Matrix, alpha complex128, a, x *store.Matrix, beta complex128) {
	if x.Cols == 1 {
		fault.Check(k.sparse(vendorMulVec).MulVec(address(y.Val), alpha, vendorCSR(a), address(x.Val), beta, k.allocForVendor))
		return
	}
	fault.Check(k.sparse(vendorMulBlock).MulBlock(address(y.Val), alpha, vendorCSR(a), address(x.Val), beta, x.Cols, k.allocForVendor))
}

func (k typed) vendorAdd(a, b *store.Matrix) *store.Matrix {
	return k.fromVendor(k.sparse(vendorAdd).Add(vendorCSR(a), vendorCSR(b), k.allocForVendor))
}

// vendorTranspose returns nil if the result does not name each of m's rows as often as it
// has entries. cuSPARSE 12.6 gives the last entries of some matrices a row past the end.
func (k typed) vendorTranspose(m *store.Matrix) *store.Matrix {
	(&store.Matrix{Kind: store.CSC, Type: k.t, Rows: m.Rows, Cols: m.Cols, Len: m.Len}).CheckSize(k.Limit())
	mark := k.Mark()
	t, balance := k.fromVendor(k.sparse(vendorTranspose).Transpose(vendorCSR(m), k.allocForVendor)), k.zeroed(8)
	k.launch(untyped(kernels.Pattern, "balance_rows"), min(blocksFor(max(m.Rows, m.Len), 8), k.residentBlocks()), balance, m, t)
	if read[int](k.Call, balance, 1)[0] != 0 {
		t = nil
	}
	k.Release(mark, t)
	return t
}

// vendorMul fills the columns and values of c, whose offsets are known, and
// reports whether it could. The vendor's workspace grows with the number of
// multiplications, and past 2³¹ of them it returns nothing and no error. So it
// gets a few rows at a time, and its answers are held against our count.
func (k typed) vendorMul(c *store.Matrix, p product) bool {
	budget := k.config.VendorTerms
	if budget == 0 {
		budget = min(max(1<<21, p.a.Len+p.b.Len+c.Len), 1<<30)
	}
	cuts := []int{0, c.Rows}
	if p.terms > budget {
		before := k.readOffsets(k.scan(p.work, c.Rows, p.terms), 0, c.Rows+1)
		for cuts = cuts[:1]; cuts[len(cuts)-1] < c.Rows; {
			lo := cuts[len(cuts)-1]
			hi := max(lo+1, sort.SearchInts(before, before[lo]+budget+1)-1)
			if before[hi]-before[lo] > math.MaxInt32 {
				return false
			}
			cuts = append(cuts, hi)
		}
	}
	for i, hi := range cuts[1:] {
		mark := k.Mark()
		first, end := k.entryRange(c, cuts[i], hi)
		if end > first {
			part := k.fromVendor(k.sparse(vendorMul).Mul(vendorCSR(k.rowRange(p.a, cuts[i], hi)), vendorCSR(p.b), k.allocForVendor))
			if part.Len != end-first {
				fault.Raise(driver.ErrDevice, "the vendor's product has %d entries in rows %d to %d, where there are %d", part.Len, cuts[i], hi, end-first)
			}
			k.copyItems(c.Idx, first, part.Idx, 0, part.Len, 4)
			k.copyItems(c.Val, first, part.Val, 0, part.Len, elem.Size(k.t))
		}
		k.Release(mark, nil)
	}
	return true
}
