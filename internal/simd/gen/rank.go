package main

import (
	"math"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
)

// rank writes the loop of simd.Ranking, which compares eight keys with eight at a time.
func rank() {
	const lanes = 8
	declarations.WriteString("\n//go:noescape\nfunc rankAVX2(keys, ranks *int32, n int) uint64\n")
	TEXT("rankAVX2", NOSPLIT, "func(keys, ranks *int32, n int) uint64")
	labels = 0
	keys, ranks, n := Load(Param("keys"), GP64()), Load(Param("ranks"), GP64()), Load(Param("n"), GP64())
	padding, one, taken, i := YMM(), YMM(), YMM(), copyOf(U32(0))
	VMOVDQU(table("padding", lanes, func(int) uint32 { return math.MaxInt32 }), padding)
	VMOVDQU(table("ones", lanes, func(i int) uint32 { return uint32(1 - i%2) }), one)
	VMOVDQU(padding, indexed(keys, n, 4))
	VPXOR(taken, taken, taken)
	while(i, n, func() {
		own, smaller, other, j := YMM(), YMM(), YMM(), copyOf(U32(0))
		VMOVDQU(indexed(keys, i, 4), own)
		VPXOR(smaller, smaller, smaller)
		while(j, n, func() {
			var below [lanes]Op // −1 where a key is below a lane's own
			for lane := range below {
				below[lane] = YMM()
				VPBROADCASTD(indexed(keys, j, 4).Offset(4*lane), below[lane])
				VPCMPGTD(below[lane], own, below[lane])
			}
			for half := lanes / 2; half > 0; half /= 2 {
				for lane := range half {
					VPADDD(below[lane+half], below[lane], below[lane])
				}
			}
			VPSUBD(below[0], smaller, smaller)
			ADDQ(U8(lanes), j)
		})
		VMOVDQU(smaller, indexed(ranks, i, 4))
		for half := range 2 {
			VPMOVZXDQ(smaller.AsX(), other)
			VPSLLVQ(other, one, other)
			VPOR(other, taken, taken)
			if half == 0 {
				VEXTRACTI128(U8(1), smaller, smaller.AsX())
			}
		}
		ADDQ(U8(lanes), i)
	})
	upper, bits := XMM(), GP64()
	VEXTRACTI128(U8(1), taken, upper)
	VPOR(upper, taken.AsX(), taken.AsX())
	VPSRLDQ(U8(8), taken.AsX(), upper)
	VPOR(upper, taken.AsX(), upper)
	VMOVQ(upper, bits)
	BZHIQ(n, bits, bits) // the padding has rank n
	Store(bits, ReturnIndex(0))
	VZEROUPPER()
	RET()
}
