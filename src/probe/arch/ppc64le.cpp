#include <sys/auxv.h>
#include <ucontext.h>

#include <cstring>

#include "probe/arch/machine.h"

namespace numport {
namespace arch {
namespace {

constexpr uint64_t kFpscrControl = 0xFF;  // exception enables, non-IEEE mode, rounding

enum ContextRegister { stack_pointer = 1, next_instruction = 32, link_register = 36 };

uintptr_t context_register(const void* signal_context, ContextRegister which) {
  return static_cast<const ucontext_t*>(signal_context)->uc_mcontext.gp_regs[which];
}

}  // namespace

const Convention& convention() {
  static const uint64_t all = ~0ULL;
  static const Convention elf_v2 = {8,
                                    true,
                                    true,
                                    false,
                                    {{"v", 20, 12, 2, all},
                                     {"r", 14, 18, 1, all},
                                     {"f", 14, 18, 1, all},
                                     {"cr2", -1, 1, 1, 0xF00000},
                                     {"cr3", -1, 1, 1, 0xF0000},
                                     {"cr4", -1, 1, 1, 0xF000}},
                                    {}};
  return elf_v2;
}

Shim shim() {
  return {R"(.macro registers vector, integer, floating, at
  .irp n, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31
  li 12, \at+16*(\n-20)
  \vector \n, 11, 12
  .endr
  .irp n, 14, 15, 16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31
  \integer \n, \at+192+8*(\n-14)(11)
  \floating \n, \at+336+8*(\n-14)(11)
  .endr
.endm
.macro state at
  mfcr 0
  mffs 0
  .irp n, 480, 488, 496
  std 0, \at+\n(11)
  .endr
  stfd 0, \at+504(11)
  stfd 0, \at+512(11)
  .irp n, 0, 8, 16, 24, 32, 40, 48, 56
  ld 0, 32+ARGUMENTS+\n(1)
  std 0, \at+520+\n(11)
  .endr
.endm
.macro find_data
  addis 11, 2, shim_data@toc@ha
  addi 11, 11, shim_data@toc@l
.endm
.pushsection .text
.balign 4
.globl shim
shim:
  find_data
  mflr 0
  std 0, 8(11)
  registers stvx, std, stfd, 16
  state 16
  registers lvx, ld, lfd, 784
  ld 0, 784+480(11)
  mtcrf 0x38, 0
  .irp n, 0, 1, 2, 3, 5
  mtfsfi \n, 0
  .endr
  state 784
  .if POISON
  li 0, 2320
  .irp n, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19
  lvx \n, 11, 0
  .endr
  .irp n, 0, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13
  xxlor \n, 32, 32
  .endr
  .endif
  ld 12, 0(11)
  mtctr 12
  bctrl
  ld 2, 24(1)
  find_data
  registers stvx, std, stfd, 1552
  state 1552
  registers lvx, ld, lfd, 16
  ld 0, 16+480(11)
  mtcrf 0x38, 0
  ld 0, 8(11)
  mtlr 0
  blr
.popsection)",
          kFpscrControl, 0x34000000, "0"};
}

// glibc 2.17's headers name none of these bits.
std::vector<std::string> cpu_features() {
  const unsigned long hwcap2_key = 26;
  const unsigned long hwcap2 = getauxval(hwcap2_key);
  std::vector<std::string> present;
  if (hwcap2 & 0x80000000) present.emplace_back("power8");
  if (hwcap2 & 0x00800000) present.emplace_back("power9");
  if (hwcap2 & 0x00040000) present.emplace_back("power10");
  if (hwcap2 & 0x00020000) present.emplace_back("mma");
  return present;
}

uint64_t poison_level() { return POISON_BASE; }

uint64_t ticks() {
  uint64_t count;
  __asm__ volatile("mfspr %0, 268" : "=r"(count));
  return count;
}

uint64_t float_control() {
  double fpscr;
  __asm__ volatile("mffs %0" : "=d"(fpscr));
  uint64_t bits;
  memcpy(&bits, &fpscr, sizeof bits);
  return bits & kFpscrControl;
}

void set_float_control(uint64_t control) {
  double fpscr;
  memcpy(&fpscr, &control, sizeof fpscr);
  __asm__ volatile("mtfsf 0xff, %0" : : "d"(fpscr));
}

uintptr_t program_counter(const void* signal_context) {
  return context_register(signal_context, next_instruction);
}

uintptr_t return_address(const void* signal_context) {
  return context_register(signal_context, link_register);
}

// Follows the back chain, since the unwinder crashes in a signal handler under QEMU 7.2.
size_t callers(const void* signal_context, uintptr_t* addresses, size_t most) {
  const uintptr_t largest_frame = 64 << 20;
  size_t count = 0;
  addresses[count++] = return_address(signal_context);
  for (uintptr_t frame = context_register(signal_context, stack_pointer); count < most;) {
    const uintptr_t outer = reinterpret_cast<const uintptr_t*>(frame)[0];
    if (outer <= frame || outer - frame > largest_frame) break;
    const uintptr_t address = reinterpret_cast<const uintptr_t*>(outer)[2];
    if (address != addresses[count - 1]) addresses[count++] = address;
    frame = outer;
  }
  return count;
}

}  // namespace arch
}  // namespace numport
