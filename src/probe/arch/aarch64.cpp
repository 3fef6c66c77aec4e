#include <sys/auxv.h>
#include <ucontext.h>

#include "probe/arch/machine.h"
#include "probe/arch/unwind.h"
#include "protocol/text.h"

namespace numport {
namespace arch {

const Convention& convention() {
  static const uint64_t all = ~0ULL;
  static const Convention aapcs64 = {8,
                                     false,
                                     false,
                                     false,
                                     {{"x", 19, 11, 1, all}, {"d", 8, 8, 1, all}},
                                     contains(cpu_features(), "sme")
                                         ? split("streaming mode,the ZA array", ',')
                                         : std::vector<std::string>()};
  return aapcs64;
}

Shim shim() {
  return {R"(.macro registers op, at
  .irp n, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29
  \op x\n, [x16, \at+8*(\n-19)]
  .endr
  .irp n, 8, 9, 10, 11, 12, 13, 14, 15
  \op d\n, [x16, \at+8*(\n+3)]
  .endr
.endm
.macro state at
  mrs x17, fpcr
  str x17, [x16, \at+152]
  mrs x17, fpsr
  str x17, [x16, \at+160]
  .irp n, 0, 8, 16, 24, 32, 40, 48, 56
  ldr x17, [sp, ARGUMENTS+\n]
  str x17, [x16, \at+168+\n]
  .endr
  ldr x17, [x16, 776]
  cbz x17, 1f
  mrs x17, s3_3_c4_c2_2 // svcr
1:
  str x17, [x16, \at+232]
.endm
.macro find_data
  adrp x16, shim_data
  add x16, x16, :lo12:shim_data
.endm
.pushsection .text
.balign 4
.globl shim
shim:
  find_data
  str x30, [x16, 8]
  registers str, 16
  registers ldr, 784
  msr fpsr, xzr
  state 784
  .if POISON
  .irp n, 2, 3, 4, 5, 6, 7, 16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31
  ldr q\n, [x16, 2320]
  .endr
  .endif
  ldr x17, [x16]
  blr x17
  find_data
  registers str, 1552
  state 1552
  cbz x17, 2f
  .inst 0xd503467f // smstop
2:
  registers ldr, 16
  ldr x30, [x16, 8]
  ret
.popsection)",
          ~0ULL, 0x7, "getauxval(26) >> 23 & 1"};
}

// glibc 2.17's headers name none of these bits.
std::vector<std::string> cpu_features() {
  const unsigned long hwcap2_key = 26;
  const unsigned long hwcap = getauxval(AT_HWCAP);
  const unsigned long hwcap2 = getauxval(hwcap2_key);
  std::vector<std::string> present;
  if (hwcap >> 8 & 1) present.emplace_back("atomics");
  if (hwcap >> 20 & 1) present.emplace_back("dotprod");
  if (hwcap >> 22 & 1) {
    register uint64_t bytes __asm__("x0");
    __asm__(".inst 0x04bf5020" : "=r"(bytes));  // rdvl x0, #1
    const uint64_t bits = bytes * 8;
    present.emplace_back("sve");
    present.push_back("sve" + std::to_string(bits));
  }
  if (hwcap2 >> 1 & 1) present.emplace_back("sve2");
  if (hwcap2 >> 14 & 1) present.emplace_back("bf16");
  if (hwcap2 >> 23 & 1) present.emplace_back("sme");
  return present;
}

uint64_t poison_level() { return contains(cpu_features(), "sve") ? POISON_WIDE : POISON_BASE; }

uint64_t ticks() {
  uint64_t count;
  __asm__ volatile("mrs %0, cntvct_el0" : "=r"(count));
  return count;
}

uint64_t float_control() {
  uint64_t control;
  __asm__ volatile("mrs %0, fpcr" : "=r"(control));
  return control;
}

void set_float_control(uint64_t control) { __asm__ volatile("msr fpcr, %0" : : "r"(control)); }

uintptr_t program_counter(const void* signal_context) {
  return static_cast<const ucontext_t*>(signal_context)->uc_mcontext.pc;
}

uintptr_t return_address(const void* signal_context) {
  return static_cast<const ucontext_t*>(signal_context)->uc_mcontext.regs[30];
}

size_t callers(const void* signal_context, uintptr_t* addresses, size_t most) {
  const size_t count = unwind_from(program_counter(signal_context), addresses, most);
  if (count > 0) return count;
  // Assembly kernels have no unwind tables, and seldom touch the link register.
  addresses[0] = return_address(signal_context);
  return 1;
}

}  // namespace arch
}  // namespace numport
