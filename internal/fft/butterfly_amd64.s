//go:build goexperiment.simd && !race

#include "textflag.h"

// An element is 64 bytes: four real parts, then four imaginary parts.

DATA constants<>+0(SB)/8, $0.70710678118654752440   // √½
DATA constants<>+8(SB)/8, $0.5
DATA constants<>+16(SB)/8, $0.86602540378443864676  // sin(2π/3)
DATA constants<>+24(SB)/8, $0.30901699437494742410  // cos(2π/5)
DATA constants<>+32(SB)/8, $-0.80901699437494742410 // cos(4π/5)
DATA constants<>+40(SB)/8, $0.95105651629515357212  // sin(2π/5)
DATA constants<>+48(SB)/8, $0.58778525229247312917  // sin(4π/5)
GLOBL constants<>(SB), RODATA|NOPTR, $56

// CROSS sets sum to a+b, and a to a-b.
#define CROSS(a, b, sum) \
	VADDPD b, a, sum; \
	VSUBPD b, a, a

// LOADCROSS sets sum and difference from the numbers at p and q.
#define LOADCROSS(p, q, sum, difference) \
	VMOVUPD p, difference; \
	VMOVUPD q, Y15; \
	CROSS(difference, Y15, sum)

// STORECROSS writes a+b at p and a-b at q.
#define STORECROSS(a, b, p, q) \
	CROSS(a, b, Y15); \
	VMOVUPD Y15, p; \
	VMOVUPD a, q

// STORESCALED writes a+kb at p and a-kb at q.
#define STORESCALED(a, k, b, p, q) \
	VMOVAPD a, Y15; \
	VFMADD231PD k, b, Y15; \
	VFNMADD231PD k, b, a; \
	VMOVUPD Y15, p; \
	VMOVUPD a, q

// TWIDDLE loads r and i from p and q, times the twiddle factor at byte w of AX.
#define TWIDDLE(p, q, w, r, i) \
	VMOVUPD p, r; \
	VMOVUPD q, i; \
	VBROADCASTSD (w+8)(AX), Y15; \
	VMULPD i, Y15, Y14; \
	VMULPD r, Y15, Y15; \
	VBROADCASTSD w(AX), Y13; \
	VFMSUB213PD Y14, Y13, r; \
	VFMADD213PD Y15, Y13, i

// A first pass reads at SI, with legs R8 and three legs R9 apart, and writes at DI.
#define FIRST \
	MOVQ buffer+0(FP), DX; \
	MOVQ to_base+8(FP), AX; \
	MOVQ to_len+16(FP), CX; \
	MOVQ src_first+32(FP), SI; \
	MOVQ src_stride+40(FP), BX; \
	MOVQ leg+48(FP), R8; \
	LEAQ (R8)(R8*2), R9; \
butterfly: \
	MOVQ (AX), DI; \
	ADDQ DX, DI

#define ENDFIRST \
	ADDQ $8, AX; \
	ADDQ BX, SI; \
	DECQ CX; \
	JNZ butterfly; \
	VZEROUPPER; \
	RET

// A later pass reads at SI, with legs R8 and three legs R9 apart, and writes at DI,
// with legs R10 and three legs R11 apart.
#define PASS \
	MOVQ dst_first+0(FP), DI; \
	MOVQ dst_stride+8(FP), BX; \
	MOVQ src+16(FP), SI; \
	MOVQ n+24(FP), DX; \
	MOVQ span+32(FP), R12; \
	MOVQ twiddles_base+40(FP), R13; \
	SHLQ $6, DX; \
	ADDQ SI, DX; \
	MOVQ R12, R8; \
	SHLQ $6, R8; \
	LEAQ (R8)(R8*2), R9; \
	MOVQ R12, R10; \
	IMULQ BX, R10; \
	LEAQ (R10)(R10*2), R11; \
block: \
	MOVQ R13, AX; \
	MOVQ R12, CX; \
butterfly:

// ENDPASS moves on to the next butterfly, and at the end of a span past its other legs.
#define ENDPASS(twiddleBytes, nextIn, nextOut) \
	ADDQ $twiddleBytes, AX; \
	ADDQ $64, SI; \
	ADDQ BX, DI; \
	DECQ CX; \
	JNZ butterfly; \
	LEAQ nextIn, SI; \
	LEAQ nextOut, DI; \
	CMPQ SI, DX; \
	JB block; \
	VZEROUPPER; \
	RET

TEXT ·first4(SB), NOSPLIT, $0-56
	FIRST
	LOADCROSS((SI), (SI)(R8*2), Y0, Y2)
	LOADCROSS(32(SI), 32(SI)(R8*2), Y1, Y3)
	LOADCROSS((SI)(R8*1), (SI)(R9*1), Y4, Y6)
	LOADCROSS(32(SI)(R8*1), 32(SI)(R9*1), Y5, Y7)
	STORECROSS(Y0, Y4, (DI), 128(DI))
	STORECROSS(Y1, Y5, 32(DI), 160(DI))
	STORECROSS(Y2, Y7, 64(DI), 192(DI))
	STORECROSS(Y3, Y6, 224(DI), 96(DI))
	ENDFIRST

TEXT ·first8(SB), NOSPLIT, $0-56
	FIRST
	LEAQ (SI)(R8*4), R10

	// The transform of the even inputs: (Y8, Y9), (Y4, Y3), (Y0, Y1), (Y2, Y5).
	LOADCROSS((SI), (R10), Y0, Y2)
	LOADCROSS(32(SI), 32(R10), Y1, Y3)
	LOADCROSS((SI)(R8*2), (R10)(R8*2), Y4, Y6)
	LOADCROSS(32(SI)(R8*2), 32(R10)(R8*2), Y5, Y7)
	CROSS(Y0, Y4, Y8)
	CROSS(Y1, Y5, Y9)
	CROSS(Y2, Y7, Y4)
	CROSS(Y3, Y6, Y5)

	// That of the odd inputs. Two real parts are stored early to free registers; in
	// place, they overwrite only even inputs.
	LOADCROSS((SI)(R8*1), (R10)(R8*1), Y6, Y10)
	LOADCROSS((SI)(R9*1), (R10)(R9*1), Y7, Y11)
	CROSS(Y6, Y7, Y12)
	STORECROSS(Y8, Y12, (DI), 256(DI))
	LOADCROSS(32(SI)(R8*1), 32(R10)(R8*1), Y7, Y13)
	LOADCROSS(32(SI)(R9*1), 32(R10)(R9*1), Y8, Y14)
	CROSS(Y7, Y8, Y12)
	STORECROSS(Y9, Y12, 32(DI), 288(DI))
	STORECROSS(Y0, Y7, 128(DI), 384(DI))
	STORECROSS(Y1, Y6, 416(DI), 160(DI))
	CROSS(Y10, Y14, Y8)
	CROSS(Y13, Y11, Y9)

	// Outputs 1 and 3 of the latter, (Y8, Y13) and (Y10, Y9), turn by eighths of a circle.
	VBROADCASTSD constants<>+0(SB), Y14
	CROSS(Y13, Y8, Y0)
	STORESCALED(Y4, Y14, Y0, 64(DI), 320(DI))
	STORESCALED(Y3, Y14, Y13, 96(DI), 352(DI))
	CROSS(Y9, Y10, Y1)
	STORESCALED(Y2, Y14, Y9, 192(DI), 448(DI))
	STORESCALED(Y5, Y14, Y1, 480(DI), 224(DI))
	ENDFIRST

TEXT ·radix3(SB), NOSPLIT, $0-64
	VBROADCASTSD constants<>+8(SB), Y11
	VBROADCASTSD constants<>+16(SB), Y12
	PASS
	TWIDDLE((SI)(R8*1), 32(SI)(R8*1), 0, Y2, Y3)
	TWIDDLE((SI)(R8*2), 32(SI)(R8*2), 16, Y4, Y5)
	VMOVUPD      (SI), Y0
	VMOVUPD      32(SI), Y1
	CROSS(Y2, Y4, Y6)
	CROSS(Y3, Y5, Y7)
	VADDPD       Y6, Y0, Y4
	VADDPD       Y7, Y1, Y5
	VMOVUPD      Y4, (DI)
	VMOVUPD      Y5, 32(DI)
	VFNMADD231PD Y11, Y6, Y0
	VFNMADD231PD Y11, Y7, Y1
	STORESCALED(Y0, Y12, Y3, (DI)(R10*1), (DI)(R10*2))
	STORESCALED(Y1, Y12, Y2, 32(DI)(R10*2), 32(DI)(R10*1))
	ENDPASS(32, (SI)(R8*2), (DI)(R10*2))

TEXT ·radix4(SB), NOSPLIT, $0-64
	PASS
	TWIDDLE((SI)(R8*2), 32(SI)(R8*2), 16, Y4, Y5)
	TWIDDLE((SI)(R8*1), 32(SI)(R8*1), 0, Y2, Y3)
	TWIDDLE((SI)(R9*1), 32(SI)(R9*1), 32, Y6, Y7)
	VMOVUPD (SI), Y0
	VMOVUPD 32(SI), Y1
	CROSS(Y0, Y4, Y8)
	CROSS(Y1, Y5, Y9)
	CROSS(Y2, Y6, Y10)
	CROSS(Y3, Y7, Y11)
	STORECROSS(Y8, Y10, (DI), (DI)(R10*2))
	STORECROSS(Y9, Y11, 32(DI), 32(DI)(R10*2))
	STORECROSS(Y0, Y3, (DI)(R10*1), (DI)(R11*1))
	STORECROSS(Y1, Y2, 32(DI)(R11*1), 32(DI)(R10*1))
	ENDPASS(48, (SI)(R9*1), (DI)(R11*1))

// MIX sets first to a + k1 b + k2 c, and a to a + k2 b + k1 c, with k1 and k2 in Y13 and Y14.
#define MIX(a, b, c, first) \
	VMOVAPD a, first; \
	VFMADD231PD Y13, b, first; \
	VFMADD231PD Y14, b, a; \
	VFMADD231PD Y14, c, first; \
	VFMADD231PD Y13, c, a

// TURN sets first to k1 b + k2 c, and b to k2 b - k1 c.
#define TURN(b, c, first) \
	VMULPD Y13, b, first; \
	VMULPD Y14, b, b; \
	VFMADD231PD Y14, c, first; \
	VFNMADD231PD Y13, c, b

TEXT ·radix5(SB), NOSPLIT, $0-64
	PASS
	TWIDDLE((SI)(R8*1), 32(SI)(R8*1), 0, Y2, Y3)
	TWIDDLE((SI)(R8*4), 32(SI)(R8*4), 48, Y0, Y1)
	CROSS(Y2, Y0, Y8)
	CROSS(Y3, Y1, Y9)
	TWIDDLE((SI)(R8*2), 32(SI)(R8*2), 16, Y4, Y5)
	TWIDDLE((SI)(R9*1), 32(SI)(R9*1), 32, Y0, Y1)
	CROSS(Y4, Y0, Y10)
	CROSS(Y5, Y1, Y11)
	VMOVUPD (SI), Y0
	VMOVUPD 32(SI), Y1
	VADDPD  Y8, Y0, Y6
	VADDPD  Y9, Y1, Y7
	VADDPD  Y10, Y6, Y6
	VADDPD  Y11, Y7, Y7
	VMOVUPD Y6, (DI)
	VMOVUPD Y7, 32(DI)

	// Outputs k and 5-k share a part in cosines, and differ by one in sines.
	VBROADCASTSD constants<>+24(SB), Y13
	VBROADCASTSD constants<>+32(SB), Y14
	MIX(Y0, Y8, Y10, Y6)
	MIX(Y1, Y9, Y11, Y7)
	VBROADCASTSD constants<>+40(SB), Y13
	VBROADCASTSD constants<>+48(SB), Y14
	TURN(Y2, Y4, Y8)
	TURN(Y3, Y5, Y9)
	STORECROSS(Y6, Y9, (DI)(R10*1), (DI)(R10*4))
	STORECROSS(Y7, Y8, 32(DI)(R10*4), 32(DI)(R10*1))
	STORECROSS(Y0, Y3, (DI)(R10*2), (DI)(R11*1))
	STORECROSS(Y1, Y2, 32(DI)(R11*1), 32(DI)(R10*2))
	ENDPASS(64, (SI)(R8*4), (DI)(R10*4))
