/* numport_checked_call for the System V AMD64 convention. */
#include "probe/arch/call_frame.h"

#define OWN (FRAME_STACK_WORDS * 8) /* our slots lie above the words that the callee can see */

	.text
	.globl numport_checked_call
	.hidden numport_checked_call
	.type numport_checked_call, @function
numport_checked_call:
	.cfi_startproc
	.cfi_undefined rip /* a stack trace ends here */
	.irp reg, rbx, rbp, r12, r13, r14, r15
	push %\reg
	.endr
	sub $OWN + 8, %rsp
	mov %rdi, OWN(%rsp)
	mov %rdi, %r11

	.set word, 0
	.rept FRAME_STACK_WORDS / 2
	movups FRAME_STACK + word(%r11), %xmm0
	movups %xmm0, word(%rsp)
	.set word, word + 16
	.endr

	mov FRAME_POISON(%r11), %r10
	cmp $POISON_BASE, %r10
	jb .Larguments
	.irp n, 8, 9, 10, 11, 12, 13, 14, 15
	movq FRAME_FILL(%r11), %xmm\n
	punpcklqdq %xmm\n, %xmm\n
	.endr
	cmp $POISON_WIDE, %r10
	jb .Lpoisoned
	.irp n, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15
	vbroadcastsd FRAME_FILL(%r11), %ymm\n
	.endr
	cmp $POISON_WIDEST, %r10
	jb .Lpoisoned
	/* As bytes, for assemblers older than AVX-512: vpbroadcastq %xmm0, %zmmN */
	.set n, 0
	.rept 32
	.byte 0x62, 0xf2 ^ ((n & 8) << 4) ^ (n & 16), 0xfd, 0x48, 0x59, 0xc0 | ((n & 7) << 3)
	.set n, n + 1
	.endr
	.irp n, 1, 2, 3, 4, 5, 6, 7
	.byte 0xc5, 0xfc, 0x46, 0xc0 | (\n << 3) /* kxnorw %k0, %k0, %kN */
	.endr
.Lpoisoned:
	mov FRAME_FILL(%r11), %r10

.Larguments:
	.irp n, 0, 1, 2, 3, 4, 5, 6, 7
	movsd FRAME_FLOATING + 8 * \n(%r11), %xmm\n
	movhps FRAME_FILL(%r11), %xmm\n
	.endr
	.set word, 0
	.irp reg, rbx, rbp, r12, r13, r14, r15
	mov FRAME_SAVED_IN + word(%r11), %\reg
	.set word, word + 8
	.endr
	.set word, 0
	.irp reg, rdi, rsi, rdx, rcx, r8, r9
	mov FRAME_INTEGER + word(%r11), %\reg
	.set word, word + 8
	.endr
	mov $8, %eax
	call *FRAME_FUNCTION(%r11)

	mov OWN(%rsp), %r11
	mov %rax, FRAME_RESULT(%r11)
	movq %xmm0, FRAME_RESULT + 8(%r11)
	movq %xmm1, FRAME_RESULT + 16(%r11)
	.set word, 0
	.irp reg, rbx, rbp, r12, r13, r14, r15
	mov %\reg, FRAME_SAVED_OUT + word(%r11)
	.set word, word + 8
	.endr
	/* Values that stay on the x87 stack would turn a later routine's long doubles into NaN. */
	fxam
	fnstsw %ax
	and $0x4500, %eax
	cmp $0x4100, %eax /* st(0) is empty */
	setne %al
	movzbl %al, %eax
	mov %rax, FRAME_MODES_OUT(%r11)
	emms
	cmpq $POISON_WIDE, FRAME_POISON(%r11)
	jb 1f
	vzeroupper
1:
	.set word, 0
	.rept FRAME_STACK_WORDS / 2
	movups word(%rsp), %xmm0
	movups %xmm0, FRAME_STACK_OUT + word(%r11)
	.set word, word + 16
	.endr

	cld
	add $OWN + 8, %rsp
	.irp reg, r15, r14, r13, r12, rbp, rbx
	pop %\reg
	.endr
	ret
	.cfi_endproc
	.size numport_checked_call, . - numport_checked_call

	.section .note.GNU-stack, "", @progbits
