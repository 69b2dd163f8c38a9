package main

import (
	"fmt"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// precision has the instructions that differ between float32 and float64.
type precision struct {
	size                   uint8
	mul, fma, addSub, swap func(...Op)
	broadcastPair, widen   func(from, to Op)
	realParts, imagParts   func(from, to Op)
}

var single = precision{
	size: 4, mul: VMULPS, fma: VFMADD231PS, addSub: VFMADDSUB231PS,
	swap:          func(o ...Op) { VPERMILPS(U8(0xb1), o[0], o[1]) },
	broadcastPair: func(from, to Op) { VBROADCASTSD(from, to) },
	widen:         func(from, to Op) { VCVTPS2PD(from, to) },
	realParts:     func(from, to Op) { VMOVSLDUP(from, to) },
	imagParts:     func(from, to Op) { VMOVSHDUP(from, to) },
}

var double = precision{
	size: 8, mul: VMULPD, fma: VFMADD231PD, addSub: VFMADDSUB231PD,
	swap:          func(o ...Op) { VPERMILPD(U8(5), o[0], o[1]) },
	broadcastPair: VBROADCASTF128,
	widen:         func(from, to Op) { VMOVUPD(from, to) },
	realParts:     func(from, to Op) { VMOVDDUP(from, to) },
	imagParts:     func(from, to Op) { VPERMILPD(U8(15), from, to) },
}

// loop is a loop over a multiple of 16 floats of y, x and z, which are complex if paired.
type loop struct {
	precision
	paired      bool
	label       string
	y, x, z, at reg.Register
	n           reg.Register
}

// versions writes a function with a loop for each precision, real and complex.
// It runs no vector instruction if n is 0.
func versions(name, more string, write func(l loop)) {
	TEXT(name+"AVX2", NOSPLIT, "func(y, x, z"+more+" *byte, n, version int)")
	l := loop{y: argument("y"), x: argument("x"), z: argument("z"), n: argument("n"), at: GP64()}
	version := argument("version")
	XORQ(l.at, l.at)
	TESTQ(l.n, l.n)
	JZ(LabelRef("not3"))
	for v := range 4 {
		CMPQ(version, U8(v))
		JNE(LabelRef(fmt.Sprint("not", v)))
		l.precision, l.paired, l.label = []precision{single, double}[v%2], v >= 2, fmt.Sprint("next", v)
		write(l)
		leave()
		Label(fmt.Sprint("not", v))
	}
	RET()
}

// each writes the loop, with a body for every run of the given number of floats.
func (l loop) each(floats int, body func(run int, y, x, z Mem)) {
	Label(l.label)
	for run := range 16 / floats {
		at := func(base reg.Register) Mem {
			return Mem{Base: base, Index: l.at, Scale: l.size, Disp: run * floats * int(l.size)}
		}
		body(run, at(l.y), at(l.x), at(l.z))
	}
	ADDQ(U8(16), l.at)
	CMPQ(l.at, l.n)
	JNE(LabelRef(l.label))
}

func writeCombine(l loop) {
	scalars, pairs := argument("scalars"), []reg.Register{YMM(), YMM(), YMM(), YMM()}
	for i, pair := range pairs {
		l.broadcastPair(Mem{Base: scalars, Disp: 2 * i * int(l.size)}, pair)
	}
	l.each(32/int(l.size), func(_ int, y, x, z Mem) {
		sum, swapped := YMM(), YMM()
		l.mul(x, pairs[0], sum)
		l.fma(z, pairs[1], sum)
		if l.paired {
			for i, v := range []Mem{x, z} {
				l.swap(v, swapped)
				l.fma(swapped, pairs[2+i], sum)
			}
		}
		VMOVUPS(sum, y)
	})
}

func writeMultiply(l loop) {
	l.each(32/int(l.size), func(_ int, y, x, z Mem) {
		product, part := YMM(), YMM()
		if l.paired {
			l.swap(z, product)
			l.imagParts(x, part)
			l.mul(part, product, product)
			l.realParts(x, part)
			l.addSub(z, part, product)
		} else {
			VMOVUPS(x, part)
			l.mul(z, part, product)
		}
		VMOVUPS(product, y)
	})
}

func writeDot(l loop) {
	var sums [2][4]reg.Register
	for i := range 8 {
		sums[i/4][i%4] = YMM()
		VPXOR(sums[i/4][i%4], sums[i/4][i%4], sums[i/4][i%4])
	}
	l.each(4, func(run int, _, x, z Mem) {
		u, v := YMM(), YMM()
		l.widen(x, u)
		l.widen(z, v)
		VFMADD231PD(u, v, sums[0][run])
		if l.paired {
			double.swap(v, v)
			VFMADD231PD(u, v, sums[1][run])
		}
	})
	for i, s := range sums {
		VADDPD(s[1], s[0], s[0])
		VADDPD(s[3], s[2], s[2])
		VADDPD(s[2], s[0], s[0])
		VMOVUPD(s[0], Mem{Base: l.y, Disp: 32 * i})
	}
}
