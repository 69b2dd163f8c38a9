package main

import (
	"fmt"
	"maps"
	"math/bits"
	"slices"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// Masks are all that AVX2 and AVX-512 do differently. Either has a bit or a
// sign for each 32-bit word, and never touches memory under a word that is off.
// Only AVX-512's laneMask has a bit for each real number, so as to mask arithmetic.

func (v vec) opmask() reg.Register { return pick(v == laneMask, reg.K1, reg.K2) }

// setTail makes tailMask cover what is left of the given bytes after whole registers.
func (k kernel) setTail(bytes Op) {
	left := copyOf(bytes)
	ANDQ(U8(k.size-1), left)
	if k.size == 64 {
		words := copyOf(I32(-1))
		SHRQ(U8(2), left)
		BZHIQ(left, words, words)
		KMOVW(words.As32(), tailMask.opmask())
		return
	}
	window := GP64()
	LEAQ(table("tail", 16, func(i int) uint32 { return pick(i < 8, ^uint32(0), 0) }), window)
	SUBQ(left, window)
	tailMask.load(at(window, 32), 32)
}

// lanes sets laneMask from a bit for each row, a register's worth of rows at a time.
type lanes struct {
	kernel
	rows, table reg.GPVirtual
}

func (k kernel) newLanes(rows reg.GPVirtual) lanes {
	l := lanes{k, rows, GP64()}
	words, n := k.element()/4, k.size/k.element()
	if k.size == 64 {
		MOVQ(U64(0x5555555555555555), l.table) // the real parts
		return l
	}
	// Beside its sign, a word says where it comes from when values are spread out.
	LEAQ(table(fmt.Sprint("lanes", n), 8<<n, func(i int) uint32 {
		rows, lane := uint(i/8), i%8/words
		return uint32(rows>>lane&1) * uint32(1<<31|bits.OnesCount(rows&(1<<lane-1))*words+i%words)
	}), l.table)
	return l
}

// open comes before a slot's calls of set.
func (l lanes) open() {
	if l.size == 64 && l.pair {
		PDEPQ(l.table, l.rows, l.rows)
		LEAQ(indexed(l.rows, l.rows, 2), l.rows)
	}
}

// set masks the rows of register v. It returns a function that moves an address
// past a value for each.
func (l lanes) set(v vec) (skip func(value reg.Register)) {
	const entryShift = 5
	n, chosen := l.size/l.element(), GP64()
	if l.size == 64 {
		n = l.size / l.real
		RORXQ(U8(int(v)*n), l.rows, chosen)
		KMOVW(chosen.As32(), laneMask.opmask())
	} else {
		RORXL(U8((int(v)*n-entryShift)&31), l.rows.As32(), chosen.As32())
		ANDL(U32((1<<n-1)<<entryShift), chosen.As32())
		laneMask.load(indexed(l.table, chosen, 1), 32)
	}
	return func(value reg.Register) {
		if l.size == 64 {
			ANDL(U32(1<<n-1), chosen.As32())
		}
		POPCNTL(chosen.As32(), chosen.As32())
		LEAQ(indexed(value, chosen, l.value()*l.size/l.element()/n), value)
	}
}

func (k kernel) loadMasked(v vec, from Mem, mask vec) {
	if k.size == 64 {
		VMOVUPS_Z(from, mask.opmask(), v.sized(64))
	} else {
		VMASKMOVPS(from, mask.sized(32), v.sized(32))
	}
}

func (k kernel) storeMasked(v vec, to Mem, mask vec) {
	if k.size == 64 {
		VMOVUPS(v.sized(64), mask.opmask(), to)
	} else {
		VMASKMOVPS(v.sized(32), mask.sized(32), to)
	}
}

// holdValue reads the one value of a slot, for addShared.
func (k kernel) holdValue(from Mem) {
	if k.broadcastValue(from); k.size == 32 {
		re, im := valueReal.sized(32), pick(k.complex, valueImag, valueReal).sized(32)
		pick(k.real == 4, VUNPCKLPS, VUNPCKLPD)(im, re, sharedValue.sized(32))
	}
}

// addShared adds the held value times x to a sum, under laneMask.
func (k kernel) addShared(sum vec, x Mem) {
	if k.size == 32 {
		k.keepLanes(sharedValue)
		k.splitValues(32)
	}
	k.addMasked(sum, x)
}

// addSpread is addShared for the first elements of valueReal, one for each lane that is on.
func (k kernel) addSpread(sum vec, x Mem) {
	if v := valueReal.sized(k.size); k.size == 64 {
		pick(k.real == 4, VEXPANDPS_Z, VEXPANDPD_Z)(v, laneMask.opmask(), v)
	} else {
		VPERMPS(v, laneMask.sized(32), v)
		k.keepLanes(valueReal)
	}
	k.splitValues(k.size)
	k.addMasked(sum, x)
}

// keepLanes sets valueReal to v under laneMask, and to zero elsewhere. AVX2 cannot
// mask arithmetic, so both factors are zero there: either alone could make a NaN.
func (k kernel) keepLanes(v vec) {
	VBLENDVPS(laneMask.sized(32), v.sized(32), zeros.sized(32), valueReal.sized(32))
}

func (k kernel) addMasked(sum vec, x Mem) {
	switch mask := laneMask.opmask(); {
	case k.size == 32:
		k.loadMasked(input, x, laneMask)
		k.addProduct(sum, 32)
	case k.complex:
		pick(k.real == 4, VMOVUPS_Z, VMOVUPD_Z)(x, mask, input.sized(64))
		k.addProduct(sum, 64, mask)
	default:
		pick(k.real == 4, VFMADD231PS, VFMADD231PD)(x, valueReal.sized(64), mask, sum.sized(64))
	}
}

// doublingTable is the permutation that repeats each real number of the given size.
func doublingTable(size int) Mem {
	words := size / 4
	return table(fmt.Sprint("doubling", 8*size), 16, func(i int) uint32 { return uint32(i/words/2*words + i%words) })
}

var tables = map[string][]uint32{}

// table returns the address of n constant words.
func table(name string, n int, word func(i int) uint32) Mem {
	tables[name] = make([]uint32, n)
	for i := range n {
		tables[name][i] = word(i)
	}
	return NewDataAddr(NewStaticSymbol(name), 0)
}

func writeTables() {
	for _, name := range slices.Sorted(maps.Keys(tables)) {
		GLOBL(name, RODATA|NOPTR)
		for i, words := 0, tables[name]; i < len(words); i += 2 {
			DATA(4*i, U64(uint64(words[i+1])<<32|uint64(words[i])))
		}
	}
}
