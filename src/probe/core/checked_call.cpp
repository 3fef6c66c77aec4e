#include "probe/core/checked_call.h"

#include <cfenv>
#include <cstddef>
#include <cstring>

#include "probe/core/bits.h"
#include "probe/core/random.h"

namespace numport {
namespace {

using arch::CallFrame;
static_assert(offsetof(CallFrame, poison) == FRAME_POISON && offsetof(CallFrame, integer) == FRAME_INTEGER &&
                  offsetof(CallFrame, floating) == FRAME_FLOATING &&
                  offsetof(CallFrame, stack) == FRAME_STACK && offsetof(CallFrame, result) == FRAME_RESULT &&
                  offsetof(CallFrame, fill) == FRAME_FILL &&
                  offsetof(CallFrame, saved_in) == FRAME_SAVED_IN &&
                  offsetof(CallFrame, saved_out) == FRAME_SAVED_OUT &&
                  offsetof(CallFrame, stack_out) == FRAME_STACK_OUT &&
                  offsetof(CallFrame, has_modes) == FRAME_HAS_MODES &&
                  offsetof(CallFrame, modes_out) == FRAME_MODES_OUT,
              "call_frame.h is out of step with CallFrame");

constexpr uint64_t kStackCanary = 0x5AFE57AC5AFE57ACULL;
// Found before any worker is forked, since a virtual machine traps each CPUID.
const uint64_t kPoisonLevel = arch::poison_level();

}  // namespace

// The huge bits are near the largest double, and their lower half is the largest float.
uint64_t scratch_bits(Scratch scratch) {
  return scratch == Scratch::nans ? ~0ULL : scratch == Scratch::huge ? 0x7FEFFFFF7F7FFFFFULL : 0;
}

CheckedCall::CheckedCall() : frame_(), convention_(arch::convention()) {
  Random random(0);
  for (uint64_t& word : frame_.saved_in) word = random.next();
  for (uint64_t& word : frame_.stack) word = kStackCanary;
  frame_.has_modes = convention_.modes.size();
}

void CheckedCall::begin(void* function, Scratch scratch) {
  frame_.function = function;
  frame_.poison = scratch == Scratch::whatever ? POISON_NONE : kPoisonLevel;
  frame_.fill = scratch_bits(scratch);
  for (uint64_t& word : frame_.integer) word = frame_.fill;
  for (uint64_t& word : frame_.floating) word = frame_.fill;
  for (int i = 0; i < stack_words_; ++i) frame_.stack[i] = kStackCanary;
  watches_flags_ = false;
  integers_ = floats_ = stack_words_ = 0;
}

CheckedCall& CheckedCall::add(int64_t word) {
  if (integers_ < convention_.integer_registers) {
    last_argument_ = &frame_.integer[integers_++];
  } else {
    // A positional convention has a stack slot for every argument once any argument needs one.
    if (convention_.positional && stack_words_ == 0) stack_words_ = integers_;
    last_argument_ = &frame_.stack[stack_words_++];
  }
  *last_argument_ = static_cast<uint64_t>(word);
  return *this;
}

void CheckedCall::add_floating_bits(uint64_t bits) {
  if (convention_.positional) add(static_cast<int64_t>(bits));
  last_argument_ = &frame_.floating[floats_++];
  *last_argument_ = bits;
}

uint64_t CheckedCall::float_word(float value) const {
  if (convention_.floats_widened) return bit_cast<uint64_t>(static_cast<double>(value));
  return frame_.fill << 32 | bit_cast<uint32_t>(value);
}

CheckedCall& CheckedCall::add_float(float value) {
  add_floating_bits(float_word(value));
  return *this;
}

CheckedCall& CheckedCall::add_double(double value) {
  add_floating_bits(bit_cast<uint64_t>(value));
  return *this;
}

void CheckedCall::invoke() {
  float_control_ = arch::float_control();
  if (watches_flags_) feclearexcept(FE_ALL_EXCEPT);
  const uint64_t start = arch::ticks();
  arch::numport_checked_call(&frame_);
  ticks_taken_ = arch::ticks() - start;
  raised_flags_ = watches_flags_ ? fetestexcept(FE_INVALID | FE_DIVBYZERO | FE_OVERFLOW) : 0;
  restore_float_control();
}

std::complex<double> CheckedCall::double_result() const {
  return std::complex<double>(bit_cast<double>(frame_.result[1]), bit_cast<double>(frame_.result[2]));
}

std::complex<float> CheckedCall::float_result() const {
  if (convention_.floats_widened) return std::complex<float>(double_result());
  const uint64_t second = convention_.packs_float_pairs ? frame_.result[1] >> 32 : frame_.result[2];
  return std::complex<float>(bit_cast<float>(static_cast<uint32_t>(frame_.result[1])),
                             bit_cast<float>(static_cast<uint32_t>(second)));
}

std::vector<std::string> CheckedCall::changed_registers() const {
  std::vector<std::string> names;
  int word = 0;
  for (const arch::RegisterRun& run : convention_.saved) {
    for (int i = 0; i < run.count; ++i) {
      uint64_t difference = 0;
      for (int w = 0; w < run.words_each; ++w, ++word)
        difference |= frame_.saved_in[word] ^ frame_.saved_out[word];
      if ((difference & run.mask) == 0) continue;
      names.push_back(run.first < 0 ? run.prefix : run.prefix + std::to_string(run.first + i));
    }
  }
  return names;
}

std::vector<int> CheckedCall::changed_stack_words() const {
  std::vector<int> words;
  for (int i = stack_words_; i < FRAME_STACK_WORDS; ++i) {
    if (frame_.stack_out[i] != kStackCanary) words.push_back(i - stack_words_);
  }
  return words;
}

std::vector<std::string> CheckedCall::modes_left_on() const {
  std::vector<std::string> names;
  for (size_t bit = 0; bit < convention_.modes.size(); ++bit) {
    if ((frame_.modes_out >> bit & 1) != 0) names.push_back(convention_.modes[bit]);
  }
  return names;
}

}  // namespace numport
