package main

import (
	"slices"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// vec is the number of a vector register. They are given out by hand, since
// AVX2 has only 16.
type vec int

// The registers below valueReal hold sums.
const (
	mostSums = 8

	valueReal vec = iota + mostSums - 1
	valueImag
	input
	spare
	laneMask
	tailMask
	zeros
	doubling
)

// sharedValue is the one value of a slot. It borrows a register that is set again before its next use.
const sharedValue = tailMask

// sized returns the narrowest form of v that holds the given bytes.
func (v vec) sized(bytes int) reg.Register {
	spec := pick(bytes <= 16, reg.S128, pick(bytes <= 32, reg.S256, reg.S512))
	return reg.Vector.Lookup(reg.Index(v), spec)
}

func (v vec) clear() { VXORPS(v.sized(16), v.sized(16), v.sized(16)) }

func clearSums(n int) {
	for sum := range vec(n) {
		sum.clear()
	}
}

// load reads exactly the given bytes, and zeroes the rest of v.
func (v vec) load(from Mem, bytes int) {
	switch to := v.sized(bytes); bytes {
	case 2:
		word := GP32()
		MOVWLZX(from, word)
		VMOVD(word, to)
	case 4:
		VMOVSS(from, to)
	case 8:
		VMOVSD(from, to)
	default:
		VMOVUPS(from, to)
	}
}

func (v vec) store(to Mem, bytes int) {
	pick(bytes == 4, VMOVSS, pick(bytes == 8, VMOVSD, VMOVUPS))(v.sized(bytes), to)
}

// loadReals reads n real numbers of the matrix, in the precision of the vectors.
func (k kernel) loadReals(v vec, from Mem, n int) {
	v.load(from, n*k.stored)
	if k.stored == 2 {
		VCVTPH2PS(v.sized(2*n), v.sized(4*n))
	}
	if k.stored < 8 && k.real == 8 {
		VCVTPS2PD(v.sized(4*n), v.sized(8*n))
	}
}

func (k kernel) broadcast(v vec, from Op, bytes int) {
	switch {
	case k.real == 4:
		VBROADCASTSS(from, v.sized(bytes))
	case bytes <= 16:
		VMOVDDUP(from, v.sized(bytes))
	default:
		VBROADCASTSD(from, v.sized(bytes))
	}
}

// broadcastValue puts one value of the matrix in every lane of valueReal and valueImag.
func (k kernel) broadcastValue(from Mem) {
	for part := range k.value() / k.stored {
		v, from := valueReal+vec(part), from.Offset(part*k.stored)
		if k.stored == k.real {
			k.broadcast(v, from, k.size)
		} else {
			k.loadReals(v, from, 1)
			k.broadcast(v, v.sized(16), k.size)
		}
	}
}

// prepareValues sets up the register that loadValues needs.
func (k kernel) prepareValues() {
	if k.pair && !k.complex {
		doubling.load(doublingTable(k.real), k.size)
	}
}

// loadValues puts in valueReal a value of the matrix for each element in the
// given bytes of a vector. A real value is repeated for both parts of an element.
func (k kernel) loadValues(from Mem, bytes int) {
	k.loadReals(valueReal, from, bytes/k.element()*k.value()/k.stored)
	if wide := max(bytes, 32); k.pair && !k.complex {
		VPERMPS(valueReal.sized(wide), doubling.sized(wide), valueReal.sized(wide))
	}
}

// splitValues spreads the complex values in valueReal over it and valueImag.
func (k kernel) splitValues(bytes int) {
	re, im := valueReal.sized(bytes), valueImag.sized(bytes)
	switch {
	case k.complex && k.real == 4:
		VMOVSHDUP(re, im)
		VMOVSLDUP(re, re)
	case k.complex:
		VUNPCKHPD(re, re, im)
		VMOVDDUP(re, re)
	}
}

// swapParts sets spare to v with its real and imaginary parts exchanged.
func (k kernel) swapParts(v vec, bytes int) {
	VSHUFPS(pick[U8](k.real == 4, 0b10_11_00_01, 0b01_00_11_10), v.sized(bytes), v.sized(bytes), spare.sized(bytes))
}

func (k kernel) fma(a, b, sum Op) { pick(k.real == 4, VFMADD231PS, VFMADD231PD)(a, b, sum) }

// addProduct adds the values times input to a sum, under a mask if one is given.
func (k kernel) addProduct(sum vec, bytes int, mask ...Op) {
	operands := func(a, b vec) []Op {
		return slices.Concat([]Op{a.sized(bytes), b.sized(bytes)}, mask, []Op{sum.sized(bytes)})
	}
	if !k.complex {
		pick(k.real == 4, VFMADD231PS, VFMADD231PD)(operands(input, valueReal)...)
		return
	}
	// Each step negates the real part of the sum, so the two restore it.
	step := pick(k.real == 4, VFMADDSUB231PS, VFMADDSUB231PD)
	k.swapParts(input, bytes)
	step(operands(spare, valueImag)...)
	step(operands(input, valueReal)...)
}

// addProductWith is addProduct for a whole register's worth of memory.
func (k kernel) addProductWith(sum vec, x Mem) {
	if k.complex {
		input.load(x, k.size)
		k.addProduct(sum, k.size)
	} else {
		k.fma(x, valueReal.sized(k.size), sum.sized(k.size))
	}
}
