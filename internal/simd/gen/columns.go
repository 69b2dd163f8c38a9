package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
)

// cscVector adds each column of a CSC matrix, times its element of x, to y. It
// walks the arrays as those of the transpose, and y starts at row first.
func (k kernel) cscVector() {
	size, x, first := k.element(), copyOf(arg("x")), copyOf(arg("first"))
	k.size = 16
	eachRow(func(m csr) {
		input.load(at(x, 0), size)
		e := m.begin
		while(e, m.end, func() {
			ifSet("ahead", func() { PREFETCHT0(indexed(m.y, m.columnAhead(e), size)) })
			i := GP64()
			MOVL(indexed(m.idx, e, 4), i.As32())
			SUBQ(first, i)
			CMPQ(i, m.cols)
			JCC(LabelRef("broken"))
			y := indexed(m.y, i, size)
			k.broadcastValue(indexed(m.val, e, k.value()))
			vec(0).load(y, size)
			k.addProduct(0, size)
			vec(0).store(y, size)
			INCQ(e)
		})
		ADDQ(U8(size), x)
	})
}
