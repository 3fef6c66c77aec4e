/* numport_checked_call for the 64-bit ELF v2 convention. */
#include "probe/arch/call_frame.h"

#define ARGUMENTS 32
#define OWN (ARGUMENTS + FRAME_STACK_WORDS * 8) /* our slots lie above the words that the callee can see */
#define OWN_SAVED (OWN + 16)
#define SIZE (OWN_SAVED + 480)
#define SAVED_CONDITION 480

	/* Loads or stores every callee-saved register but the condition fields. Uses r12. */
	.macro saved vector, integer, floating, base, offset
	.irp n, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31
	li 12, \offset + 16 * (\n - 20)
	\vector \n, \base, 12
	.endr
	.irp n, 14, 15, 16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31
	\integer \n, \offset + 192 + 8 * (\n - 14)(\base)
	\floating \n, \offset + 336 + 8 * (\n - 14)(\base)
	.endr
	.endm

	.macro copy_stack from, from_offset, to, to_offset
	.set word, 0
	.rept FRAME_STACK_WORDS
	ld 0, \from_offset + word(\from)
	std 0, \to_offset + word(\to)
	.set word, word + 8
	.endr
	.endm

	.abiversion 2
	.machine power8
	.text
	.align 2
	.globl numport_checked_call
	.hidden numport_checked_call
	.type numport_checked_call, @function
numport_checked_call:
	mflr 0
	std 0, 16(1)
	mfcr 0
	stw 0, 8(1)
	stdu 1, -SIZE(1)
	std 3, OWN(1)
	std 2, OWN + 8(1)
	std 2, 24(1)
	saved stvx, std, stfd, 1, OWN_SAVED
	mr 11, 3
	copy_stack 11, FRAME_STACK, 1, ARGUMENTS

	saved lvx, ld, lfd, 11, FRAME_SAVED_IN
	.irp n, 1, 2, 3, 4, 5, 6, 7, 8
	lfd \n, FRAME_FLOATING + 8 * (\n - 1)(11)
	ld \n + 2, FRAME_INTEGER + 8 * (\n - 1)(11)
	.endr

	ld 0, FRAME_POISON(11)
	cmpdi 0, 0
	beq .Lcall
	li 12, FRAME_FILL
	.irp n, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19
	lxvdsx \n + 32, 11, 12
	.endr
	.irp n, 0, 9, 10, 11, 12, 13
	xxlor \n, 32, 32
	.endr
	/* Of a floating-point register only the first doubleword is an argument or is preserved. */
	.irp n, 1, 2, 3, 4, 5, 6, 7, 8, 14, 15, 16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31
	xxpermdi \n, \n, 32, 1
	.endr

.Lcall:
	/* Each field comes from its own word, so that each can be named. */
	.irp n, 0, 1, 2
	ld 0, FRAME_SAVED_IN + SAVED_CONDITION + 8 * \n(11)
	mtcrf 0x20 >> \n, 0
	.endr
	ld 12, FRAME_FUNCTION(11)
	mtctr 12
	bctrl

	ld 11, OWN(1)
	ld 2, OWN + 8(1)
	std 3, FRAME_RESULT(11)
	stfd 1, FRAME_RESULT + 8(11)
	stfd 2, FRAME_RESULT + 16(11)
	saved stvx, std, stfd, 11, FRAME_SAVED_OUT
	mfcr 0
	.irp n, 0, 1, 2
	std 0, FRAME_SAVED_OUT + SAVED_CONDITION + 8 * \n(11)
	.endr
	copy_stack 1, ARGUMENTS, 11, FRAME_STACK_OUT

	saved lvx, ld, lfd, 1, OWN_SAVED
	addi 1, 1, SIZE
	lwz 0, 8(1)
	mtcrf 0x38, 0
	ld 0, 16(1)
	mtlr 0
	blr
	.size numport_checked_call, . - numport_checked_call

	.section .note.GNU-stack, "", @progbits
