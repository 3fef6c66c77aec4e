/* 23 independent chains, in registers that a callee may change. An A64FX needs 18. */
#include "probe/arch/peak_table.inc"

#define SUMS 0, 1, 2, 3, 4, 5, 6, 7, 16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30

	.text
	.p2align 4
peak_neon:
	ldr q31, [x2]
	.irp n, SUMS
	movi v\n\().2d, #0
	.endr
1:	.irp n, SUMS
	fmla v\n\().2d, v31.2d, v31.2d
	.endr
	subs x0, x0, #1
	b.ne 1b
	.irp n, SUMS
	str q\n, [x1], #16
	.endr
	ret

/* Old assemblers do not know SVE. */
peak_sve:
	.inst 0x25d8e3e0 /* ptrue p0.d */
	.inst 0x25f9ce1f /* fmov z31.d, #1.0 */
	.irp n, SUMS
	.inst 0x25f8c000 + \n /* mov zN.d, #0 */
	.endr
1:	.irp n, SUMS
	.inst 0x65ff03e0 + \n /* fmla zN.d, p0/m, z31.d, z31.d */
	.endr
	subs x0, x0, #1
	b.ne 1b
	.irp n, SUMS
	.inst 0xe5e0e020 + \n /* st1d zN.d, p0, [x1] */
	.inst 0x04215021 /* addvl x1, x1, #1 */
	.endr
	ret

	begin_peak_loops
	peak_loop neon
	peak_loop sve, sve
	end_peak_loops
