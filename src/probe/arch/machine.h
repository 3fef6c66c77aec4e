// What each architecture supplies.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "probe/arch/call_frame.h"

namespace numport {
namespace arch {

struct alignas(16) CallFrame {
  void* function;
  uint64_t poison;
  uint64_t integer[8];
  uint64_t floating[8];
  uint64_t stack[FRAME_STACK_WORDS];  // arguments, then words that the callee must leave alone
  uint64_t result[3];                 // the integer result and two floating-point registers
  uint64_t fill;                      // for scratch registers; all ones is a NaN at every width
  uint64_t saved_in[FRAME_SAVED_WORDS];
  uint64_t saved_out[FRAME_SAVED_WORDS];
  uint64_t stack_out[FRAME_STACK_WORDS];
  uint64_t has_modes;  // whether the convention has any on this CPU
  uint64_t modes_out;  // a bit for each that the callee left on
};

// Calls frame->function with the callee-saved registers holding saved_in, stores what they hold
// afterwards in saved_out, and restores the caller's. It turns off the modes that were left on.
extern "C" void numport_checked_call(CallFrame* frame);

// A run of callee-saved registers, in the order of CallFrame::saved_in.
struct RegisterRun {
  const char* prefix;
  int first;  // negative: the prefix is the whole name
  int count;
  int words_each;
  uint64_t mask;  // the bits that are preserved
};

struct Convention {
  int integer_registers;
  bool positional;         // every argument takes an integer slot, floating-point ones too
  bool floats_widened;     // a register holds a float in double format
  bool packs_float_pairs;  // a float complex returns in one register
  std::vector<RegisterRun> saved;
  std::vector<std::string> modes;  // of this CPU, which a callee finds off and must leave off
};

// Assembly for emitted programs, which defines the function `shim`. Its slots are the callee-saved
// registers, the floating-point control, the flags, the stack words after the arguments, and the modes.
struct Shim {
  static constexpr int kStackWords = 8;

  const char* assembly;
  uint64_t control_mask;
  uint64_t flags_mask;
  const char* has_modes;  // a C expression, since the program may run on another CPU
};

const Convention& convention();
Shim shim();
std::vector<std::string> cpu_features();
uint64_t poison_level();

// A cheap clock with an arbitrary unit.
uint64_t ticks();

// Rounding, flushing and trapping modes, without the sticky flags.
uint64_t float_control();
void set_float_control(uint64_t control);

uintptr_t program_counter(const void* signal_context);
// Right only if the interrupted function has not begun, as after a call to a bad address.
uintptr_t return_address(const void* signal_context);
// The return addresses of the interrupted code, innermost first. May fault on a damaged stack.
size_t callers(const void* signal_context, uintptr_t* addresses, size_t most);

}  // namespace arch
}  // namespace numport
