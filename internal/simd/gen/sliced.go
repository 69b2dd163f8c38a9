package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// The layout of simd's head and slot.
const (
	sliceRows = 32

	headFirst, headEnd, headValues, headSize              = 0, 4, 8, 16
	slotOffset, slotRows, slotOwners, slotValue, slotSize = 0, 4, 8, 12, 16
)

// openSlice returns the addresses of a slice's slots, their end, and its values.
func (k kernel) openSlice(head reg.Register) (slot, end, values reg.GPVirtual) {
	slotAt := func(field int) reg.GPVirtual {
		r := GP64()
		MOVL(at(head, field), r.As32())
		SHLQ(U8(4), r)
		ADDQ(arg("index"), r)
		return r
	}
	values = copyOf(arg("val"))
	LEAQ(indexed(values, copyOf(at(head, headValues)), k.value()), values)
	return slotAt(headFirst), slotAt(headEnd), values
}

// valueAt returns the address of a slot's first value after those of the given
// rows, which is nil for none.
func (k kernel) valueAt(values, slot reg.Register, before reg.GPVirtual) Mem {
	i := GP64()
	if before == nil {
		MOVL(at(slot, slotValue), i.As32())
	} else {
		MOVL(at(slot, slotOwners), i.As32())
		ANDL(before.As32(), i.As32())
		POPCNTL(i.As32(), i.As32())
		ADDL(at(slot, slotValue), i.As32())
	}
	return indexed(values, i, k.value())
}

// diagonalOf returns the address of x's row with the number of the first row
// computed. It may lie outside x.
func diagonalOf() reg.GPVirtual {
	x := copyOf(arg("first"))
	IMULQ(arg("stride"), x)
	ADDQ(arg("x"), x)
	return x
}

func (k kernel) slicedBlock() {
	k.setTail(arg("width"))
	y, origin, head, bit, top := copyOf(arg("y")), diagonalOf(), copyOf(arg("starts")), copyOf(U32(1)), newLabel("rows")
	place(top)
	k.blockRow(y, origin, func(x reg.Register, bytes int, visit func(value, x Mem)) {
		slot, end, values := k.openSlice(head)
		before := GP64()
		LEAQ(at(bit, -1), before)
		while(slot, end, func() {
			TESTL(bit.As32(), at(slot, slotRows))
			unless(JEQ, func() {
				row := GP64()
				MOVLQSX(at(slot, slotOffset), row)
				IMULQ(arg("stride"), row)
				ADDQ(x, row)
				value := k.valueAt(values, slot, before)
				PREFETCHT1(value.Offset(32 << 10)) // a row jumps from slot to slot, which the processor does not foresee
				for line := 0; line < bytes; line += 64 {
					PREFETCHT0(at(row, line+1024))
				}
				visit(value, at(row, 0))
			})
			ADDQ(U8(slotSize), slot)
		})
	})
	ADDQ(arg("stride"), origin)
	ROLL(U8(1), bit.As32())
	unless(JCC, func() { ADDQ(U8(headSize), head) })
	DECQ(arg("rows"))
	JNE(top)
	fence()
}

// slicedVector gives each row a lane. It takes a slice in as many passes as
// its sums need to fit the registers.
func (k kernel) slicedVector() {
	sums := min(mostSums, sliceRows*k.element()/k.size)
	bytes, passRows := sums*k.size, sums*k.size/k.element()
	y, x, head, left := copyOf(arg("y")), diagonalOf(), copyOf(arg("starts")), copyOf(arg("rows"))
	IMULQ(arg("width"), left)
	k.prepareValues()
	zeros.clear()
	l, top, short := k.newLanes(GP64()), newLabel("slices"), newLabel("short")
	place(top)
	for first := 0; first < sliceRows; first += passRows {
		clearSums(sums)
		slot, end, values := k.openSlice(head)
		while(slot, end, func() {
			l.addSlot(sums, first, slot, values, x)
			ADDQ(U8(slotSize), slot)
		})
		k.scale(sums, k.size)
		CMPQ(left, U32(bytes))
		JLT(short)
		k.writeWhole(y, sums)
		ADDQ(U32(bytes), x)
		ADDQ(U32(bytes), y)
		SUBQ(U32(bytes), left)
		JEQ(LabelRef("fence"))
	}
	ADDQ(U8(headSize), head)
	JMP(top)

	place(short)
	k.setTail(left)
	for sum := range vec(sums) {
		SUBQ(U8(k.size), left)
		unless(JGE, func() {
			k.writeTail(y, sum)
			JMP(LabelRef("fence"))
		})
		k.write(y, sum, sum+1, k.size)
	}
	Label("fence")
	fence()
}

// addSlot adds a slot's products to the sums, which start at the slice's row first.
func (l lanes) addSlot(sums, first int, slot, values, diagonal reg.Register) {
	perSum, end := l.size/l.element(), newLabel("slot")
	var before reg.GPVirtual
	if sums*perSum == sliceRows {
		MOVL(at(slot, slotRows), l.rows.As32())
	} else {
		MOVWLZX(at(slot, slotRows+first/8), l.rows.As32())
		TESTL(l.rows.As32(), l.rows.As32())
		JEQ(end)
		if first > 0 {
			before = copyOf(U32(1<<first - 1))
		}
	}
	x, value := GP64(), GP64()
	MOVLQSX(at(slot, slotOffset), x)
	LEAQ(indexed(diagonal, x, l.element()), x)
	LEAQ(l.valueAt(values, slot, before), value)
	each := func(do func(sum vec, x Mem)) {
		for sum := range sums {
			do(vec(sum), at(x, sum*l.size))
		}
	}
	ifShared := func(shared, own func()) {
		CMPL(at(slot, slotOwners), U8(0))
		either(JEQ, shared, own)
	}
	whole := func() {
		ifShared(func() {
			l.broadcastValue(at(value, 0))
			each(l.addProductWith)
		}, func() {
			each(func(sum vec, x Mem) {
				l.loadValues(at(value, int(sum)*perSum*l.value()), l.size)
				l.splitValues(l.size)
				l.addProductWith(sum, x)
			})
		})
	}
	// Where a row has no entry, both factors are zero: either alone could make a NaN.
	addMasked := func(sum vec, x Mem) {
		l.splitValues(l.size)
		l.loadMasked(input, x, laneMask)
		l.addProduct(sum, l.size)
	}
	partial := func() {
		ifShared(func() {
			l.broadcastElement(sharedValue, at(value, 0))
			each(func(sum vec, x Mem) {
				l.set(sum)
				l.keepLanes(sharedValue)
				addMasked(sum, x)
			})
		}, func() {
			each(func(sum vec, x Mem) {
				taken := l.set(sum)
				l.loadValues(at(value, 0), l.size)
				l.spreadValues()
				addMasked(sum, x)
				POPCNTL(taken.As32(), taken.As32())
				LEAQ(indexed(value, taken, l.value()), value)
			})
		})
	}
	CMPL(l.rows.As32(), U32(1<<(sums*perSum)-1))
	either(JEQ, whole, partial)
	place(end)
}

// broadcastElement puts one value in every element of v, as loadValues would.
func (k kernel) broadcastElement(v vec, from Mem) {
	k.broadcastValue(from)
	re, im := valueReal.sized(k.size), pick(k.complex, valueImag, valueReal).sized(k.size)
	pick(k.real == 4, VUNPCKLPS, VUNPCKLPD)(im, re, v.sized(k.size))
}
