// Every call into a library goes through this, so that a kernel that clobbers callee-saved
// registers or floating-point modes cannot corrupt the probe.
#pragma once

#include <complex>
#include <cstdint>
#include <string>
#include <vector>

#include "probe/arch/machine.h"

namespace numport {

// What the scratch registers hold when the callee starts.
enum class Scratch { whatever, zeros, nans, huge };

// What each 8 bytes of them hold.
uint64_t scratch_bits(Scratch scratch);

class CheckedCall {
 public:
  CheckedCall();

  // Starts a new argument list.
  void begin(void* function, Scratch scratch = Scratch::whatever);
  CheckedCall& add(int64_t word);
  CheckedCall& add(const void* pointer) { return add(reinterpret_cast<int64_t>(pointer)); }
  CheckedCall& add_float(float value);
  CheckedCall& add_double(double value);
  // Where the argument just added lies, so that it can be changed between calls.
  uint64_t* last_argument() const { return last_argument_; }
  // A float as a register holds it.
  uint64_t float_word(float value) const;
  void invoke();
  // After invoke(), while the floating-point control is as it was then. It does not read the clock.
  void invoke_again() {
    arch::numport_checked_call(&frame_);
    restore_float_control();
  }

  int64_t integer_result() const { return static_cast<int64_t>(frame_.result[0]); }
  std::complex<double> double_result() const;
  std::complex<float> float_result() const;
  uint64_t ticks_taken() const { return ticks_taken_; }

  // What the callee changed and should not have.
  std::vector<std::string> changed_registers() const;
  std::vector<int> changed_stack_words() const;  // counted from the last argument
  std::vector<std::string> modes_left_on() const;
  uint64_t changed_float_control() const { return changed_float_control_; }
  // Which of FE_INVALID, FE_DIVBYZERO and FE_OVERFLOW the callee raised, if watch_flags() came before
  // invoke().
  int raised_flags() const { return raised_flags_; }
  void watch_flags() { watches_flags_ = true; }
  int stack_arguments() const { return stack_words_; }

 private:
  void add_floating_bits(uint64_t bits);
  void restore_float_control() {
    changed_float_control_ = arch::float_control() ^ float_control_;
    if (changed_float_control_ != 0) arch::set_float_control(float_control_);
  }

  arch::CallFrame frame_;
  const arch::Convention& convention_;
  uint64_t* last_argument_ = nullptr;
  int integers_ = 0;
  int floats_ = 0;
  int stack_words_ = 0;
  uint64_t ticks_taken_ = 0;
  uint64_t float_control_ = 0;
  uint64_t changed_float_control_ = 0;
  bool watches_flags_ = false;
  int raised_flags_ = 0;
};

}  // namespace numport
