package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
)

// ifSet writes code that runs if an argument is not zero.
func ifSet(name string, body func()) {
	CMPQ(arg(name), U8(0))
	unless(JEQ, body)
}

func (k kernel) scalar(name string) Mem { return arg(name + pick(k.real == 4, "32", "64")) }

// scale multiplies n sums by alpha.
func (k kernel) scale(n, bytes int) {
	multiply := pick(k.real == 4, VMULPS, VMULPD)
	k.broadcast(valueReal, k.scalar("alpha"), bytes)
	CMPQ(arg("turns"), U8(0))
	either(JEQ, func() {
		for sum := range vec(n) {
			multiply(valueReal.sized(bytes), sum.sized(bytes), sum.sized(bytes))
		}
	}, func() {
		k.broadcast(valueImag, k.scalar("alphaImag"), bytes)
		for sum := range vec(n) {
			k.swapParts(sum, bytes)
			multiply(valueImag.sized(bytes), spare.sized(bytes), spare.sized(bytes))
			pick(k.real == 4, VFMADDSUB213PS, VFMADDSUB213PD)(spare.sized(bytes), valueReal.sized(bytes), sum.sized(bytes))
		}
	})
}

// write sets y to n sums from first on, plus beta·y. Each has the given bytes.
func (k kernel) write(y Mem, first vec, n, bytes int) {
	ifSet("adds", func() {
		k.broadcast(valueReal, k.scalar("beta"), bytes)
		for i := range n {
			input.load(y.Offset(i*bytes), bytes)
			k.fma(input.sized(bytes), valueReal.sized(bytes), (first + vec(i)).sized(bytes))
		}
	})
	for i := range n {
		(first + vec(i)).store(y.Offset(i*bytes), bytes)
	}
}

// writeWhole is write for n whole registers, which may bypass the cache.
func (k kernel) writeWhole(y Mem, first vec, n int) {
	CMPQ(arg("stream"), U8(0))
	either(JEQ, func() { k.write(y, first, n, k.size) }, func() {
		for i := range n {
			VMOVNTPS((first + vec(i)).sized(k.size), y.Offset(i*k.size))
		}
	})
}

// writeTail is write for the part of one sum under tailMask.
func (k kernel) writeTail(to Mem, sum vec) {
	ifSet("adds", func() {
		k.broadcast(valueReal, k.scalar("beta"), k.size)
		k.loadMasked(input, to, tailMask)
		k.fma(input.sized(k.size), valueReal.sized(k.size), sum.sized(k.size))
	})
	k.storeMasked(sum, to, tailMask)
}

// fence makes stores that bypassed the cache visible to other cores.
func fence() { ifSet("stream", SFENCE) }
