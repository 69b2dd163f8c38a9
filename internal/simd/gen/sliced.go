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

	uprightBit = 31 // of a slot's value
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

// position returns where among its slice's values a slot's are, after those of the
// given rows, which is nil for none. The sign flag tells if the slot is upright.
func (k kernel) position(slot reg.Register, before reg.GPVirtual) reg.GPVirtual {
	i := GP64()
	if before == nil {
		MOVL(at(slot, slotValue), i.As32())
		TESTL(i.As32(), i.As32())
	} else {
		MOVL(at(slot, slotOwners), i.As32())
		ANDL(before.As32(), i.As32())
		POPCNTL(i.As32(), i.As32())
		ADDL(at(slot, slotValue), i.As32())
	}
	return i
}

// diagonalOf returns the address of x's row with the number of the first row
// computed. It may lie outside x.
func diagonalOf() reg.GPVirtual {
	x := copyOf(arg("first"))
	IMULQ(arg("stride"), x)
	ADDQ(arg("x"), x)
	return x
}

// slicedBlock takes two rows at a time, which share the cost of reading a slot.
func (k kernel) slicedBlock() {
	// Rows jump from slot to slot, so the processor does not see that values are read in order.
	const valuesAhead = 32 << 10
	k.setTail(arg("width"))
	y, origin, top := copyOf(arg("y")), diagonalOf(), newLabel("rows")
	before := copyOf(U32(0)) // a bit for each earlier row of the slice
	place(top)
	k.blockRows(2, y, origin, func(x reg.Register, _ int, visit func(row int, value, x Mem)) {
		slot, end, values := k.openSlice(copyOf(arg("starts")))
		bits := [2]reg.GPVirtual{GP64(), GP64()}
		LEAL(at(before, 1), bits[0].As32())
		LEAL(indexed(bits[0], bits[0], 1), bits[1].As32())
		while(slot, end, func() {
			from, below, placed := GP64(), GP64(), newLabel("placed")
			MOVLQSX(at(slot, slotOffset), from)
			IMULQ(arg("stride"), from)
			ADDQ(x, from)
			MOVQ(arg("stride"), below)
			i := k.position(slot, before)
			rarely(JS, placed, func() {
				BTRL(U8(uprightBit), i.As32())
				SUBQ(origin, from)
				ADDQ(arg("x"), from)
				XORL(below.As32(), below.As32())
			})
			place(placed)
			PREFETCHT1(indexed(values, i, k.value()).Offset(valuesAhead))
			TESTL(bits[0].As32(), at(slot, slotRows))
			unless(JEQ, func() {
				visit(0, indexed(values, i, k.value()), at(from, 0))
				CMPL(at(slot, slotOwners), U8(1))
				SBBQ(I8(-1), i) // adds 1 unless the value is shared
			})
			TESTL(bits[1].As32(), at(slot, slotRows))
			unless(JEQ, func() {
				ADDQ(below, from)
				visit(1, indexed(values, i, k.value()), at(from, 0))
			})
			ADDQ(U8(slotSize), slot)
		})
	})
	ADDQ(arg("width"), y)
	ADDQ(arg("stride"), origin)
	ADDQ(arg("stride"), origin)
	LEAL(Mem{Base: before, Index: before, Scale: 1, Disp: 1}, before.As32())
	LEAL(Mem{Base: before, Index: before, Scale: 1, Disp: 1}, before.As32())
	CMPL(before.As32(), I8(-1))
	unless(JNE, func() {
		XORL(before.As32(), before.As32())
		ADDQ(U8(headSize), arg("starts"))
	})
	SUBQ(U8(2), arg("rows"))
	JGT(top)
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
	room := AllocLocal(2 * k.size)
	place(top)
	for first := 0; first < sliceRows; first += passRows {
		clearSums(sums)
		slot, end, values := k.openSlice(head)
		while(slot, end, func() {
			l.addSlot(sums, first, slot, values, x, room)
			ADDQ(U8(slotSize), slot)
		})
		k.scale(sums, k.size)
		CMPQ(left, U32(bytes))
		JLT(short)
		k.writeWhole(at(y, 0), 0, sums)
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
			k.writeTail(at(y, int(sum)*k.size), sum)
			JMP(LabelRef("fence"))
		})
		k.write(at(y, int(sum)*k.size), sum, 1, k.size)
	}
	Label("fence")
	fence()
}

// repeat puts a register's worth of element j of x in room, and leaves its address in j.
func (k kernel) repeat(j reg.Register, room Mem) {
	switch from, to := indexed(copyOf(arg("x")), j, k.element()), input.sized(k.size); {
	case k.element() < 16:
		pick(k.element() == 4, VBROADCASTSS, VBROADCASTSD)(from, to)
	case k.size == 32:
		VBROADCASTF128(from, to)
	default:
		VBROADCASTF32X4(from, to)
	}
	LEAQ(room.Offset(k.size), j)
	ANDQ(I8(-k.size), j)
	input.store(at(j, 0), k.size)
}

// addSlot adds a slot's products to the sums, which start at the slice's row first.
func (l lanes) addSlot(sums, first int, slot, values, diagonal reg.Register, room Mem) {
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
	i, step := l.position(slot, before), l.size
	each := func(do func(sum vec, x Mem)) {
		for sum := range sums {
			do(vec(sum), at(x, sum*step))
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
	partial := func() {
		l.open()
		ifShared(func() {
			l.holdValue(at(value, 0))
			each(func(sum vec, x Mem) {
				l.set(sum)
				l.addShared(sum, x)
			})
		}, func() {
			each(func(sum vec, x Mem) {
				skip := l.set(sum)
				l.loadValues(at(value, 0), l.size)
				l.addSpread(sum, x)
				skip(value)
			})
		})
	}
	rarely(JS, end, func() {
		BTRL(U8(uprightBit), i.As32())
		LEAQ(indexed(values, i, l.value()), value)
		l.repeat(x, room)
		step = 0
		partial()
	})
	LEAQ(indexed(diagonal, x, l.element()), x)
	LEAQ(indexed(values, i, l.value()), value)
	CMPL(l.rows.As32(), U32(1<<(sums*perSum)-1))
	either(JEQ, whole, partial)
	place(end)
}
