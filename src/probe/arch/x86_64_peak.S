/* Each loop has more independent chains than latency times pipes on any core. */
#include "probe/arch/peak_table.inc"

#define SUMS_7 0, 1, 2, 3, 4, 5, 6
#define PRODUCTS_7 7, 8, 9, 10, 11, 12, 13
#define SUMS_14 SUMS_7, PRODUCTS_7
#define SUMS_24 SUMS_14, 14, 16, 17, 18, 19, 20, 21, 22, 23, 24

	.text
/* Without FMA, a multiplication runs beside each addition. */
peak_sse2:
	movupd (%rdx), %xmm15
	.irp n, SUMS_7
	xorpd %xmm\n, %xmm\n
	.endr
	.irp n, PRODUCTS_7
	movapd %xmm15, %xmm\n
	.endr
	.p2align 6
1:	.irp n, SUMS_7
	addpd %xmm15, %xmm\n
	.endr
	.irp n, PRODUCTS_7
	mulpd %xmm15, %xmm\n
	.endr
	dec %rdi
	jnz 1b
	.irp n, SUMS_7
	movupd %xmm\n, 16 * \n(%rsi)
	.endr
	ret

peak_avx:
	vzeroall
	vmovupd (%rdx), %ymm15
	.irp n, PRODUCTS_7
	vmovapd %ymm15, %ymm\n
	.endr
	.p2align 6
1:	.irp n, SUMS_7
	vaddpd %ymm15, %ymm\n, %ymm\n
	.endr
	.irp n, PRODUCTS_7
	vmulpd %ymm15, %ymm\n, %ymm\n
	.endr
	dec %rdi
	jnz 1b
	.irp n, SUMS_7
	vmovupd %ymm\n, 32 * \n(%rsi)
	.endr
	vzeroupper
	ret

	.macro fused vector, bytes, sums:vararg
	vmovupd (%rdx), %\vector\()15
	.irp n, \sums
	vsubpd %\vector\()15, %\vector\()15, %\vector\n
	.endr
	.p2align 6
1:	.irp n, \sums
	vfmadd231pd %\vector\()15, %\vector\()15, %\vector\n
	.endr
	dec %rdi
	jnz 1b
	.irp n, \sums
	vmovupd %\vector\n, \bytes * \n(%rsi)
	.endr
	vzeroupper
	ret
	.endm

peak_avx2:
	fused ymm, 32, SUMS_14
peak_avx512:
	fused zmm, 64, SUMS_24

	begin_peak_loops
	peak_loop sse2
	peak_loop avx, avx
	peak_loop avx2, fma
	peak_loop avx512, avx512f
	end_peak_loops
