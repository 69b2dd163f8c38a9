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

#define SQUARE(LOAD, offset, sum) \
	LOAD   offset(SI), Y4; \
	VMULPD Y4, Y4, Y4;     \
	VADDPD Y4, sum, sum

// SQUARES reads four values of the given total size with each LOAD.
#define SQUARES(LOAD, size) \
	VZEROALL;                   \
next:                           \
	SQUARE(LOAD, 0, Y0);        \
	SQUARE(LOAD, size, Y1);     \
	SQUARE(LOAD, (2*size), Y2); \
	SQUARE(LOAD, (3*size), Y3); \
	ADDQ    $(4*size), SI;      \
	SUBQ    $16, CX;            \
	JNZ     next;               \
	VADDPD  Y1, Y0, Y0;         \
	VADDPD  Y3, Y2, Y2;         \
	VADDPD  Y2, Y0, Y0;         \
	VMOVUPD Y0, (DI);           \
	VZEROUPPER

TEXT ·squares32(SB), NOSPLIT, $0-24
	MOVQ sums+0(FP), DI
	MOVQ x+8(FP), SI
	MOVQ n+16(FP), CX
	SQUARES(VCVTPS2PD, 16)
	RET

TEXT ·squares64(SB), NOSPLIT, $0-24
	MOVQ sums+0(FP), DI
	MOVQ x+8(FP), SI
	MOVQ n+16(FP), CX
	SQUARES(VMOVUPD, 32)
	RET
