// Command bulk writes the assembly of package bulk, all for AVX2.
package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

func main() {
	ConstraintExpr("!purego")
	convert("widen", 16, 32, func(to, from Mem, v reg.Register) { VCVTPH2PS(from, v); VMOVUPS(v, to) })
	const nearestEven = U8(0)
	convert("round", 32, 16, func(to, from Mem, v reg.Register) { VMOVUPS(from, v); VCVTPS2PH(nearestEven, v, to) })
	for _, bits := range []string{"32", "64"} {
		reduce("squares", "sums", bits, func(v, _ reg.Register) { VMULPD(v, v, v) }, func(v, total reg.Register) { VADDPD(v, total, total) })
		reduce("largest", "lanes", bits, func(v, unsigned reg.Register) { VPAND(unsigned, v, v) }, keepLarger)
	}
	common()
	versions("combine", ", scalars", writeCombine)
	versions("multiply", "", writeMultiply)
	versions("dot", "", writeDot)
	Generate()
}

func argument(name string) reg.Register { return Load(Param(name), GP64()) }

func leave() {
	VZEROUPPER()
	RET()
}

// convert writes a loop over a positive multiple of eight values, which take the given bytes.
func convert(name string, read, written uint8, eight func(to, from Mem, v reg.Register)) {
	TEXT(name, NOSPLIT, "func(y, x *byte, n int)")
	y, x, n := argument("y"), argument("x"), argument("n")
	Label("next")
	eight(Mem{Base: y}, Mem{Base: x}, YMM())
	ADDQ(U8(read), x)
	ADDQ(U8(written), y)
	SUBQ(U8(8), n)
	JNZ(LabelRef("next"))
	leave()
}

// keepLarger compares magnitudes as integers, which puts NaN past them all.
func keepLarger(v, total reg.Register) {
	larger := YMM()
	VPCMPGTQ(total, v, larger)
	VBLENDVPD(larger, v, total, total)
}

// reduce writes a loop that maps and combines a positive multiple of 16 floats, in
// four lanes of double precision. apply also gets a mask of all bits but the sign.
func reduce(job, out, bits string, apply, combine func(a, b reg.Register)) {
	TEXT(job+bits, NOSPLIT, "func("+out+", x *byte, n int)")
	y, x, n := argument(out), argument("x"), argument("n")
	load, size := func(from, to Op) { VMOVUPD(from, to) }, 32
	if bits == "32" {
		load, size = func(from, to Op) { VCVTPS2PD(from, to) }, 16
	}
	totals, unsigned := []reg.Register{YMM(), YMM(), YMM(), YMM()}, YMM()
	for _, total := range totals {
		VPXOR(total, total, total)
	}
	VPCMPEQD(unsigned, unsigned, unsigned)
	VPSRLQ(U8(1), unsigned, unsigned)
	Label("next")
	for i, total := range totals {
		v := YMM()
		load(Mem{Base: x, Disp: i * size}, v)
		apply(v, unsigned)
		combine(v, total)
	}
	ADDQ(U32(4*size), x)
	SUBQ(U8(16), n)
	JNZ(LabelRef("next"))
	combine(totals[1], totals[0])
	combine(totals[3], totals[2])
	combine(totals[2], totals[0])
	VMOVUPD(totals[0], Mem{Base: y})
	leave()
}
