#include "driver/triage/call_arguments.h"

#include <cmath>
#include <cstring>

#include "driver/triage/core_memory.h"

namespace numport {
namespace {

// A value that takes the same path through a library, and that a case can have.
std::string scalar_like(double real, double imaginary) {
  if (imaginary != 0) return real == 0 ? "0+1i" : "1+1i";
  if (real == 0 || std::abs(real) == 1) return std::to_string(static_cast<int>(real));
  return std::abs(real) < 1 ? "0.5" : "2";
}

double real_in(const std::string& bytes, size_t index, size_t size) {
  const uint64_t bits = number_in_bytes(bytes, index * size, size);
  double wide = 0;
  float narrow = 0;
  memcpy(&wide, &bits, sizeof wide);
  memcpy(&narrow, &bits, sizeof narrow);
  return size == sizeof wide ? wide : narrow;
}

std::string letter_of_cblas(int32_t flag) {
  static const std::map<int32_t, const char*> letters = {{101, "R"}, {102, "C"}, {111, "N"}, {112, "T"},
                                                         {113, "C"}, {114, "R"}, {121, "U"}, {122, "L"},
                                                         {131, "N"}, {132, "U"}, {141, "L"}, {142, "R"}};
  return letters.count(flag) > 0 ? letters.at(flag) : "?";
}

// The low half of an integer is the same at either width.
std::string value_of(const Parameter& parameter, pid_t thread, uint64_t word) {
  const size_t size = parameter.bytes;
  if (parameter.type == Parameter::real || parameter.type == Parameter::complex) {
    const std::string bytes = read_memory(thread, word, parameter.type == Parameter::real ? size : 2 * size);
    return scalar_like(real_in(bytes, 0, size), real_in(bytes, 1, size));
  }
  const size_t width = parameter.type == Parameter::letter ? 1 : 4;
  const auto number = static_cast<int32_t>(
      parameter.by_value ? word : number_in_bytes(read_memory(thread, word, width), 0, width));
  if (parameter.type == Parameter::integer) return std::to_string(number);
  if (parameter.type == Parameter::cblas_flag) return letter_of_cblas(number);
  const char letter[] = {static_cast<char>(toupper(number & 0x7F)), 0};
  return isalnum(letter[0]) != 0 ? letter : "?";
}

}  // namespace

void read_arguments(pid_t thread, TrappedThread& trapped, const std::vector<Parameter>& signature,
                    RecordedCall& call) {
  for (const Parameter& parameter : signature) {
    if (parameter.type == Parameter::real && parameter.by_value) {
      const std::string value = scalar_like(trapped.next_real(parameter.bytes), 0);
      if (!parameter.name.empty()) call.parameters.emplace_back(parameter.name, value);
      continue;
    }
    const uint64_t word = trapped.next_word();
    if (parameter.type == Parameter::array && word == 0 && call.null_array.empty())
      call.null_array = parameter.name;
    if (parameter.type != Parameter::array && parameter.type != Parameter::other)
      call.parameters.emplace_back(parameter.name, value_of(parameter, thread, word));
  }
}

}  // namespace numport
