package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// cursor is a place in a row of sorted columns.
type cursor struct{ idx, at, end reg.Register }

func (c cursor) open(ptr string, row reg.Register) {
	offsets := Mem{Base: argument(ptr), Index: row, Scale: 8}
	MOVQ(offsets, c.at)
	MOVQ(offsets.Offset(8), c.end)
}

// block is up to eight columns with their mask, the last of them, and the position after it.
type block struct{ columns, mask, last, next reg.Register }

func (c cursor) load(masks reg.Register) block {
	b, minusCount := block{YMM(), YMM(), GP32(), GP64()}, GP64()
	LEAQ(Mem{Base: c.at, Disp: 8}, b.next)
	CMPQ(b.next, c.end)
	CMOVQGT(c.end, b.next)
	MOVQ(c.at, minusCount)
	SUBQ(b.next, minusCount)
	VMOVDQU(Mem{Base: masks, Index: minusCount, Scale: 4, Disp: 32}, b.mask)
	VPMASKMOVD(Mem{Base: c.idx, Index: c.at, Scale: 4}, b.mask, b.columns)
	MOVL(Mem{Base: c.idx, Index: b.next, Scale: 4, Disp: -4}, b.last)
	return b
}

// addMatches adds to count the columns of a that b has too.
func addMatches(count reg.Register, a, b block, ones reg.Register) {
	swapped, found, bits := YMM(), YMM(), GP64()
	VPXOR(ones, b.mask, b.mask)
	VPOR(b.mask, b.columns, b.columns) // −1 equals no column
	VPERM2I128(U8(1), b.columns, b.columns, swapped)
	VPXOR(found, found, found)
	for _, halves := range []reg.Register{b.columns, swapped} {
		for _, rotation := range []U8{0xe4, 0x39, 0x4e, 0x93} {
			equal := YMM()
			VPSHUFD(rotation, halves, equal)
			VPCMPEQD(equal, a.columns, equal)
			VPOR(equal, found, found)
		}
	}
	VPAND(a.mask, found, found)
	VMOVMSKPS(found, bits.As32())
	POPCNTQ(bits, bits)
	ADDQ(bits, count)
}

// common counts the columns that rows share. It merges blocks as Go merges single columns.
func common() {
	first := GLOBL("first", RODATA|NOPTR) // eight words from offset 32 − 4n on mask the first n
	for i := range 8 {
		DATA(8*i, I64(i/4-1))
	}
	TEXT("commonAVX2", NOSPLIT, "func(counts, aPtr, aIdx, bPtr, bIdx *byte, rows int)")
	a, b := cursor{argument("aIdx"), GP64(), GP64()}, cursor{argument("bIdx"), GP64(), GP64()}
	masks, row, count, ones := GP64(), GP64(), GP64(), YMM()
	LEAQ(first, masks)
	VPCMPEQD(ones, ones, ones)
	XORQ(row, row)

	Label("row")
	a.open("aPtr", row)
	b.open("bPtr", row)
	XORQ(count, count)
	JMP(LabelRef("more"))

	Label("blocks")
	x, y := a.load(masks), b.load(masks)
	CMPL(x.last, y.last)
	CMOVQLE(x.next, a.at)
	CMOVQGE(y.next, b.at)
	addMatches(count, x, y, ones)

	Label("more")
	aLeft, bLeft := GP64(), GP64()
	MOVQ(a.at, aLeft)
	SUBQ(a.end, aLeft)
	MOVQ(b.at, bLeft)
	SUBQ(b.end, bLeft)
	ANDQ(aLeft, bLeft)
	JMI(LabelRef("blocks")) // both rows have columns left

	MOVQ(count, Mem{Base: argument("counts"), Index: row, Scale: 8})
	INCQ(row)
	CMPQ(row, argument("rows"))
	JLT(LabelRef("row"))
	leave()
}
