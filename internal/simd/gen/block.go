package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// entries writes a loop over the entries of a few rows. It calls visit with each
// one's row, the address of its value, and that of the row of x that it
// multiplies, of which the given bytes will be read.
type entries func(x reg.Register, bytes int, visit func(row int, value, x Mem))

// blockRows writes the product of one or two rows with a block, and moves y past
// the first. It walks them once for each tile of columns that fits the registers.
func (k kernel) blockRows(height int, y, origin reg.Register, each entries) {
	x, left, next, end := copyOf(origin), copyOf(arg("width")), newLabel("tile"), newLabel("row")
	tile := func(whole int, tail bool) {
		sums := whole + pick(tail, 1, 0)
		clearSums(height * sums)
		each(x, sums*k.size, func(row int, value, x Mem) {
			k.broadcastValue(value)
			for i := range whole {
				k.addProductWith(vec(row*sums+i), x.Offset(i*k.size))
			}
			if tail {
				k.loadMasked(input, x.Offset(whole*k.size), tailMask)
				k.addProduct(vec(row*sums+whole), k.size)
			}
		})
		k.scale(height*sums, k.size)
		write := func(first vec, to Mem) {
			if whole > 0 {
				k.writeWhole(to, first, whole)
			}
			if tail {
				k.writeTail(to.Offset(whole*k.size), first+vec(whole))
			}
		}
		if write(0, at(y, 0)); height == 2 {
			CMPQ(arg("rows"), U8(1))
			unless(JEQ, func() { write(vec(sums), indexed(y, copyOf(arg("width")), 1)) })
		}
		if tail {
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
	for whole := mostSums / height; whole > 0; whole /= 2 {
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
