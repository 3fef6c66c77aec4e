// Calls a C function whose arguments are all integers and pointers, with no need of its header.
#pragma once

#include <vector>

#include "probe/core/checked_call.h"

namespace numport {

struct Word {
  Word(int64_t number) : bits(number) {}
  template <typename T>
  Word(T* pointer) : bits(reinterpret_cast<int64_t>(pointer)) {}

  int64_t bits;
};

inline int64_t call_function(void* function, const std::vector<Word>& arguments) {
  CheckedCall checked;
  checked.begin(function);
  for (const Word argument : arguments) checked.add(argument.bits);
  checked.invoke();
  return checked.integer_result();
}

}  // namespace numport
