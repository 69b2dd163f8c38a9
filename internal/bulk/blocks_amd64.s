//go:build !purego

#include "textflag.h"

// In each routine, n is a positive multiple of 16.

TEXT ·widen(SB), NOSPLIT, $0-24
	MOVQ y+0(FP), DI
	MOVQ x+8(FP), SI
	MOVQ n+16(FP), CX

next:
	VCVTPH2PS (SI), Y0
	VMOVUPS   Y0, (DI)
	ADDQ      $16, SI
	ADDQ      $32, DI
	SUBQ      $8, CX
	JNZ       next
	VZEROUPPER
	RET

TEXT ·round(SB), NOSPLIT, $0-24
	MOVQ y+0(FP), DI
	MOVQ x+8(FP), SI
	MOVQ n+16(FP), CX

next:
	VMOVUPS   (SI), Y0
	VCVTPS2PH $0, Y0, (DI) // to nearest, ties to even
	ADDQ      $32, SI
	ADDQ      $16, DI
	SUBQ      $8, CX
	JNZ       next
	VZEROUPPER
	RET

#define SQUARE VMULPD Y4, Y4, Y4
#define ADD(v, total) VADDPD v, total, total

// Magnitudes compare as integers, which puts NaN past them all.
#define MAGNITUDE VPAND Y6, Y4, Y4
#define LARGER(v, total) VPCMPGTQ total, v, Y5; VBLENDVPD Y5, v, total, total

// REDUCE reads four values of the given total size with each LOAD. It applies MAP
// to them in Y4, and COMBINEs the results. Y6 masks all bits but the sign.
#define REDUCE(LOAD, size, MAP, COMBINE) \
	VZEROALL;                                    \
	VPCMPEQD Y6, Y6, Y6;                         \
	VPSRLQ   $1, Y6, Y6;                         \
next:                                            \
	LOAD (SI), Y4; MAP; COMBINE(Y4, Y0);         \
	LOAD size(SI), Y4; MAP; COMBINE(Y4, Y1);     \
	LOAD (2*size)(SI), Y4; MAP; COMBINE(Y4, Y2); \
	LOAD (3*size)(SI), Y4; MAP; COMBINE(Y4, Y3); \
	ADDQ    $(4*size), SI;                       \
	SUBQ    $16, CX;                             \
	JNZ     next;                                \
	COMBINE(Y1, Y0);                             \
	COMBINE(Y3, Y2);                             \
	COMBINE(Y2, Y0);                             \
	VMOVUPD Y0, (DI);                            \
	VZEROUPPER

TEXT ·squares32(SB), NOSPLIT, $0-24
	MOVQ sums+0(FP), DI
	MOVQ x+8(FP), SI
	MOVQ n+16(FP), CX
	REDUCE(VCVTPS2PD, 16, SQUARE, ADD)
	RET

TEXT ·squares64(SB), NOSPLIT, $0-24
	MOVQ sums+0(FP), DI
	MOVQ x+8(FP), SI
	MOVQ n+16(FP), CX
	REDUCE(VMOVUPD, 32, SQUARE, ADD)
	RET

TEXT ·largest32(SB), NOSPLIT, $0-24
	MOVQ lanes+0(FP), DI
	MOVQ x+8(FP), SI
	MOVQ n+16(FP), CX
	REDUCE(VCVTPS2PD, 16, MAGNITUDE, LARGER)
	RET

TEXT ·largest64(SB), NOSPLIT, $0-24
	MOVQ lanes+0(FP), DI
	MOVQ x+8(FP), SI
	MOVQ n+16(FP), CX
	REDUCE(VMOVUPD, 32, MAGNITUDE, LARGER)
	RET
