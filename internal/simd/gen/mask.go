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
		MOVQ(U32(0xffff/(1<<words-1)), l.table) // the first word of each element
		return l
	}
	// Beside its sign, a word says where it comes from when values are spread out.
	LEAQ(table(fmt.Sprint("lanes", n), 8<<n, func(i int) uint32 {
		rows, lane := uint(i/8), i%8/words
		return uint32(rows>>lane&1) * uint32(1<<31|bits.OnesCount(rows&(1<<lane-1))*words+i%words)
	}), l.table)
	return l
}

// set masks the rows of register v, and returns a number with a bit for each.
func (l lanes) set(v vec) reg.GPVirtual {
	const entryShift = 5
	n, chosen := l.size/l.element(), GP64()
	shift := int(v)*n - pick(l.size == 64, 0, entryShift)
	RORXL(U8(shift&31), l.rows.As32(), chosen.As32())
	ANDL(U32((1<<n-1)<<(int(v)*n-shift)), chosen.As32())
	if l.size == 32 {
		laneMask.load(indexed(l.table, chosen, 1), 32)
		return chosen
	}
	words := GP32()
	PDEPL(l.table.As32(), chosen.As32(), words)
	IMUL3L(U8(1<<(l.element()/4)-1), words, words)
	KMOVW(words, laneMask.opmask())
	return chosen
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

// keepLanes sets valueReal to v under laneMask, and to zero elsewhere.
func (k kernel) keepLanes(v vec) {
	if k.size == 64 {
		VMOVAPS_Z(v.sized(64), laneMask.opmask(), valueReal.sized(64))
	} else {
		VBLENDVPS(laneMask.sized(32), v.sized(32), zeros.sized(32), valueReal.sized(32))
	}
}

// spreadValues moves the first elements of valueReal to those under laneMask,
// and zeroes the others.
func (k kernel) spreadValues() {
	v := valueReal.sized(k.size)
	if k.size == 64 {
		VEXPANDPS_Z(v, laneMask.opmask(), v)
		return
	}
	VPERMPS(v, laneMask.sized(32), v)
	k.keepLanes(valueReal)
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
