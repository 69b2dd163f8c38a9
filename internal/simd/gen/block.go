package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// entries writes a loop over one row's entries. It calls visit with the
// address of each value, and of the row of x that it multiplies, of which the
// given bytes will be read.
type entries func(x reg.Register, bytes int, visit func(value, x Mem))

// blockRow writes the product of one row with a block, and moves y past the
// result. It walks the row once for each tile of columns that fits the registers.
func (k kernel) blockRow(y, origin reg.Register, each entries) {
	x, left, next, end := copyOf(origin), copyOf(arg("width")), newLabel("tile"), newLabel("row")
	tile := func(whole int, tail bool) {
		sums := whole + pick(tail, 1, 0)
		clearSums(sums)
		each(x, sums*k.size, func(value, x Mem) {
			k.broadcastValue(value)
			for sum := range vec(whole) {
				k.addProductWith(sum, x.Offset(int(sum)*k.size))
			}
			if tail {
				k.loadMasked(input, x.Offset(whole*k.size), tailMask)
				k.addProduct(vec(whole), k.size)
			}
		})
		k.scale(sums, k.size)
		if whole > 0 {
			k.writeWhole(y, whole)
		}
		if tail {
			k.writeTail(y, vec(whole))
			ADDQ(left, y)
		} else {
			ADDQ(U32(whole*k.size), x)
			ADDQ(U32(whole*k.size), y)
			SUBQ(U32(whole*k.size), left)
			JNE(next)
		}
		JMP(end)
	}
	place(next)
	for _, whole := range []int{mostSums, 4, 2, 1} {
		CMPQ(left, U32(whole*k.size))
		unless(JLT, func() {
			if whole <= 2 { // a short tail joins the tile before it
				beyond := GP64()
				LEAQ(at(left, -whole*k.size-1), beyond)
				CMPQ(beyond, U8(k.size-1))
				unless(JCC, func() { tile(whole, true) })
			}
			tile(whole, false)
		})
	}
	tile(0, true)
	place(end)
}
