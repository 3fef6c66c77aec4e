/* For the assembler: lists the loops as arch/peak.h declares them. */

	.macro begin_peak_loops
	.section .data.rel.ro, "aw"
	.balign 8
	.globl numport_peak_loops
	.hidden numport_peak_loops
numport_peak_loops:
	.endm

	.macro peak_loop name, feature
	.quad .Lname_\name, .Lfeature_\name, peak_\name
	.pushsection .rodata
.Lname_\name: .asciz "\name"
.Lfeature_\name: .asciz "\feature"
	.popsection
	.endm

	.macro end_peak_loops
	.quad 0, 0, 0
	.section .note.GNU-stack, "", %progbits
	.endm
