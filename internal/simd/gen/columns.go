package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// cscVector adds each column of a CSC matrix, times its element of x, to y. It
// walks the arrays as those of the transpose, and y starts at row first.
func (k kernel) cscVector() {
	x, first := copyOf(arg("x")), copyOf(arg("first"))
	k.size = 16
	CMPQ(arg("ahead"), U8(0))
	either(JEQ, func() { k.addColumns(x, first, false) }, func() { k.addColumns(x, first, true) })
}

func (k kernel) addColumns(x, first reg.Register, prefetch bool) {
	size := k.element()
	eachRow(func(m csr) {
		input.load(at(x, 0), size)
		e := m.begin
		k.prefetchEntries(m, e)
		while(e, m.end, func() {
			if prefetch {
				PREFETCHT0(indexed(m.y, m.columnAhead(e), size))
			}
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
