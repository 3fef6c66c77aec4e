/* 32 independent chains for VSX, and all eight accumulators for MMA. */
#include "probe/arch/peak_table.inc"

#define LOW 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13
#define SUMS LOW, 32, 33, 34, 35, 36, 37, 38, 39, 40, 41, 42, 43, 44, 45, 46, 47, 48, 49
#define SAVED 14, 15, 16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31
#define ACCUMULATORS 0, 1, 2, 3, 4, 5, 6, 7

	.macro store sums:vararg
	.irp n, \sums
	stxvd2x \n, 0, 4
	addi 4, 4, 16
	.endr
	.endm

	.abiversion 2
	.machine power8
	.text
	.p2align 4
peak_vsx:
	lxvd2x 51, 0, 5
	.irp n, SUMS
	xxlxor \n, \n, \n
	.endr
	mtctr 3
1:	.irp n, SUMS
	xvmaddadp \n, 51, 51
	.endr
	bdnz 1b
	store SUMS
	blr

/* Old assemblers do not know MMA. Its accumulators cover f14 to f31, which a callee must keep. */
peak_mma:
	.irp n, SAVED
	stfd \n, 8 * (\n - 32)(1)
	.endr
	.irp n, 32, 33, 34
	lxvd2x \n, 0, 5
	.endr
	.irp n, ACCUMULATORS
	.long 0x7c030162 + (\n << 23) /* xxsetaccz N */
	.endr
	mtctr 3
1:	.irp n, ACCUMULATORS
	.long 0xec0011d6 + (\n << 23) /* xvf64gerpp N, 32, 34 */
	.endr
	bdnz 1b
	.irp n, ACCUMULATORS
	.long 0x7c000162 + (\n << 23) /* xxmfacc N */
	.endr
	store LOW, SAVED
	.irp n, SAVED
	lfd \n, 8 * (\n - 32)(1)
	.endr
	blr

	begin_peak_loops
	peak_loop vsx
	peak_loop mma, mma
	end_peak_loops
