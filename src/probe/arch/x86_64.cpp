#include <cpuid.h>
#include <ucontext.h>
#include <x86intrin.h>

#include "probe/arch/machine.h"
#include "probe/arch/unwind.h"
#include "protocol/text.h"

namespace numport {
namespace arch {
namespace {

constexpr uint32_t kMxcsrFlags = 0x3F;

enum CpuidRegister { eax, ebx, ecx, edx };

bool cpuid_bit(unsigned leaf, unsigned subleaf, CpuidRegister which, int bit) {
  if (__get_cpuid_max(leaf & 0x80000000U, nullptr) < leaf) return false;
  unsigned value[4];
  __cpuid_count(leaf, subleaf, value[eax], value[ebx], value[ecx], value[edx]);
  return (value[which] >> bit & 1) != 0;
}

uint32_t state_enabled_by_system() {
  if (!cpuid_bit(1, 0, ecx, 27)) return 0;
  uint32_t low;
  uint32_t high;
  __asm__("xgetbv" : "=a"(low), "=d"(high) : "c"(0));
  return low;
}

}  // namespace

const Convention& convention() {
  static const uint64_t all = ~0ULL;
  static const Convention system_v = {6,
                                      false,
                                      false,
                                      true,
                                      {{"rbx", -1, 1, 1, all}, {"rbp", -1, 1, 1, all}, {"r", 12, 4, 1, all}},
                                      {"x87 or MMX state"}};
  return system_v;
}

Shim shim() {
  return {R"(.macro registers load, at
  .set n, 0
  .irp reg, rbx, rbp, r12, r13, r14, r15
  .if \load
  mov shim_data+\at+n(%rip), %\reg
  .else
  mov %\reg, shim_data+\at+n(%rip)
  .endif
  .set n, n+8
  .endr
.endm
.macro state at
  stmxcsr shim_data+\at+48(%rip)
  fnstcw shim_data+\at+52(%rip)
  stmxcsr shim_data+\at+56(%rip)
  fnstsw shim_data+\at+60(%rip)
  .irp n, 0, 8, 16, 24, 32, 40, 48, 56
  mov ARGUMENTS+\n(%rsp), %r11
  mov %r11, shim_data+\at+64+\n(%rip)
  .endr
  fxam
  fnstsw -8(%rsp)
  movzwl -8(%rsp), %r11d
  and $0x4500, %r11d
  xor $0x4100, %r11d
  mov %r11, shim_data+\at+128(%rip)
  emms
.endm
.pushsection .text
.globl shim
shim:
  popq shim_data+8(%rip)
  registers 0, 16
  registers 1, 784
  stmxcsr -8(%rsp)
  andl $~63, -8(%rsp)
  ldmxcsr -8(%rsp)
  fnclex
  state 784
  .if POISON
  .irp n, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15
  .if POISON > 1
  vmovdqu shim_data+2320(%rip), %ymm\n
  .else
  movdqu shim_data+2320(%rip), %xmm\n
  .endif
  .endr
  .endif
  call *shim_data(%rip)
  registers 0, 1552
  state 1552
  registers 1, 16
  jmp *shim_data+8(%rip)
.popsection)",
          0xFFFF0000FFC0, 0xD0000000DULL, "1"};
}

std::vector<std::string> cpu_features() {
  struct Feature {
    const char* name;
    unsigned leaf;
    unsigned subleaf;
    CpuidRegister which;
    int bit;
    uint32_t state;
  };
  const unsigned extended = 0x80000001U;
  const Feature features[] = {
      {"sse3", 1, 0, ecx, 0, 0},          {"ssse3", 1, 0, ecx, 9, 0},
      {"sse4.1", 1, 0, ecx, 19, 0},       {"sse4.2", 1, 0, ecx, 20, 0},
      {"avx", 1, 0, ecx, 28, 0x6},        {"fma", 1, 0, ecx, 12, 0x6},
      {"avx2", 7, 0, ebx, 5, 0x6},        {"avx512f", 7, 0, ebx, 16, 0xE6},
      {"avx512pf", 7, 0, ebx, 26, 0xE6},  {"avx512bw", 7, 0, ebx, 30, 0xE6},
      {"avx512bf16", 7, 1, eax, 5, 0xE6}, {"amx-bf16", 7, 0, edx, 22, 0x600E6},
      {"sse4a", extended, 0, ecx, 6, 0},  {"fma4", extended, 0, ecx, 16, 0x6},
      {"3dnow", extended, 0, edx, 31, 0},
  };
  const uint32_t state = state_enabled_by_system();
  std::vector<std::string> present;
  for (const Feature& feature : features) {
    if ((state & feature.state) == feature.state &&
        cpuid_bit(feature.leaf, feature.subleaf, feature.which, feature.bit)) {
      present.emplace_back(feature.name);
    }
  }
  return present;
}

uint64_t poison_level() {
  const std::vector<std::string> features = cpu_features();
  if (contains(features, "avx512f")) return POISON_WIDEST;
  return contains(features, "avx2") ? POISON_WIDE : POISON_BASE;
}

uint64_t ticks() { return __rdtsc(); }

// MXCSR in the low half, the x87 control word above it.
uint64_t float_control() {
  uint16_t x87;
  __asm__ volatile("fnstcw %0" : "=m"(x87));
  return static_cast<uint64_t>(x87) << 32 | (_mm_getcsr() & ~kMxcsrFlags);
}

void set_float_control(uint64_t control) {
  const auto x87 = static_cast<uint16_t>(control >> 32);
  __asm__ volatile("fnclex; fldcw %0" : : "m"(x87));
  _mm_setcsr(static_cast<uint32_t>(control));
}

uintptr_t program_counter(const void* signal_context) {
  return static_cast<uintptr_t>(static_cast<const ucontext_t*>(signal_context)->uc_mcontext.gregs[REG_RIP]);
}

uintptr_t return_address(const void* signal_context) {
  return *reinterpret_cast<const uintptr_t*>(
      static_cast<const ucontext_t*>(signal_context)->uc_mcontext.gregs[REG_RSP]);
}

size_t callers(const void* signal_context, uintptr_t* addresses, size_t most) {
  return unwind_from(program_counter(signal_context), addresses, most);
}

}  // namespace arch
}  // namespace numport
