//go:build !purego

#include "textflag.h"

// Eight words from offset 32 − 4n on mask the first n.
DATA first<>+0(SB)/8, $-1
DATA first<>+8(SB)/8, $-1
DATA first<>+16(SB)/8, $-1
DATA first<>+24(SB)/8, $-1
GLOBL first<>(SB), RODATA|NOPTR, $64

// BLOCK loads up to eight columns and their mask. It sets next to the position
// after them, and last to the last of them.
#define BLOCK(idx, at, end, next, last, mask, block) \
	LEAQ       8(at), next;           \
	CMPQ       next, end;             \
	CMOVQGT    end, next;             \
	MOVQ       at, last;              \
	SUBQ       next, last;            \
	VMOVDQU    32(CX)(last*4), mask; \
	VPMASKMOVD (idx)(at*4), mask, block; \
	MOVL       -4(idx)(next*4), last

// MATCH marks in Y6 the columns in Y0 that equal one of the same half of block.
#define MATCH(block) \
	VPCMPEQD block, Y0, Y4;   \
	VPOR     Y4, Y6, Y6;      \
	VPSHUFD  $0x39, block, Y4; \
	VPCMPEQD Y4, Y0, Y4;      \
	VPSHUFD  $0x4e, block, Y5; \
	VPCMPEQD Y5, Y0, Y5;      \
	VPOR     Y4, Y5, Y5;      \
	VPSHUFD  $0x93, block, Y4; \
	VPCMPEQD Y4, Y0, Y4;      \
	VPOR     Y4, Y5, Y5;      \
	VPOR     Y5, Y6, Y6

// It merges blocks as Go merges single columns, and compares all pairs in two blocks.
TEXT ·commonAVX2(SB), NOSPLIT, $0-48
	MOVQ     aIdx+16(FP), SI
	MOVQ     bIdx+32(FP), DI
	LEAQ     first<>(SB), CX
	VPCMPEQD Y7, Y7, Y7
	XORL     R14, R14

row:
	MOVQ aPtr+8(FP), AX
	MOVQ (AX)(R14*8), R8
	MOVQ 8(AX)(R14*8), R9
	MOVQ bPtr+24(FP), AX
	MOVQ (AX)(R14*8), R10
	MOVQ 8(AX)(R14*8), R11
	XORL DX, DX
	JMP  more

blocks:
	BLOCK(SI, R8, R9, R12, AX, Y2, Y0)
	BLOCK(DI, R10, R11, R13, BX, Y3, Y1)
	CMPL       AX, BX
	CMOVQLE    R12, R8
	CMOVQGE    R13, R10
	VPXOR      Y7, Y3, Y3
	VPOR       Y3, Y1, Y1        // −1 equals no column
	VPERM2I128 $1, Y1, Y1, Y3
	VPXOR      X6, X6, X6
	MATCH(Y1)
	MATCH(Y3)
	VPAND      Y2, Y6, Y6
	VMOVMSKPS  Y6, AX
	POPCNTL    AX, AX
	ADDQ       AX, DX

more:
	MOVQ R8, AX
	SUBQ R9, AX
	MOVQ R10, BX
	SUBQ R11, BX
	ANDQ AX, BX
	JMI  blocks // both rows have columns left

	MOVQ counts+0(FP), AX
	MOVQ DX, (AX)(R14*8)
	INCQ R14
	CMPQ R14, rows+40(FP)
	JLT  row
	VZEROUPPER
	RET
